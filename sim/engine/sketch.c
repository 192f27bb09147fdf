// SPDX-License-Identifier: GPL-2.0-only
#include "sketch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define FNV_PRIME UINT64_C(0x100000001b3)

struct sketch *sketch_new(void)
{
	struct sketch *sketch = need(calloc(1, sizeof(*sketch)));

	sketch->owners.record_size = sizeof(struct sketched_owner);
	return sketch;
}

static void for_each_row(struct chart *chart, void (*visit)(void *row))
{
	for (size_t row = 0; row < SKETCH_ROWS; row++) {
		if (chart->rows[row])
			visit(chart->rows[row]);
	}
}

static void for_each_process_row(struct sketched_process *process, void (*visit)(void *row))
{
	for (int v = 0; v < NR_REPLAY_VARIANTS; v++)
		for_each_row(&process->ids[v], visit);
	for_each_row(&process->mode, visit);
}

void sketch_free(struct sketch *sketch)
{
	if (!sketch)
		return;
	for (size_t i = 0; i < SKETCH_PROCESSES; i++)
		for_each_process_row(&sketch->processes[i], free);
	for_each_row(&sketch->cpus, free);
	table_clear(&sketch->owners);
	free(sketch);
}

static void add_to_cell(struct cell *cell, struct cell more)
{
	if (more.owner && more.longest_ns >= cell->longest_ns) {
		cell->owner = more.owner;
		cell->longest_ns = more.longest_ns;
	}
	cell->covered_ns += more.covered_ns;
}

static void halve_row(void *row)
{
	struct cell *cells = row;

	for (size_t i = 0; i < SKETCH_COLUMNS; i++) {
		struct cell cell = cells[i];

		cells[i] = (struct cell){ 0 };
		add_to_cell(&cells[i / 2], cell);
	}
}

static void halve_counts(int64_t *counts)
{
	for (size_t i = 1; i < SKETCH_COLUMNS; i++) {
		counts[i / 2] += counts[i];
		counts[i] = 0;
	}
}

static size_t column_of(struct sketch *sketch, int64_t time)
{
	sketch->end = MAX(sketch->end, time);
	for (; time >> sketch->shift >= SKETCH_COLUMNS; sketch->shift++) {
		for_each_row(&sketch->cpus, halve_row);
		for (int v = 0; v < NR_REPLAY_VARIANTS; v++)
			halve_counts(sketch->writes[v]);
		for (size_t i = 0; i < SKETCH_PROCESSES; i++) {
			for_each_process_row(&sketch->processes[i], halve_row);
			halve_counts(sketch->processes[i].mode_changes);
		}
	}
	return time >> sketch->shift;
}

static uint32_t owner_number(struct sketch *sketch, const struct who *who)
{
	uint64_t hash = ((uint64_t)who->id << 1 | who->is_cpu) * FNV_PRIME;
	struct sketched_owner *owner;

	for (const char *c = who->name; *c; c++)
		hash = (hash ^ (unsigned char)*c) * FNV_PRIME;
	owner = table_find(&sketch->owners, hash);
	if (!owner && sketch->owners.nr_records == SKETCH_OWNERS)
		return OTHER_OWNERS;
	if (!owner) {
		owner = need(table_add(&sketch->owners, hash));
		owner->who = *who;
	}
	return owner->entry.number;
}

static void draw(struct sketch *sketch, struct chart *chart, const struct span *span)
{
	size_t last = column_of(sketch, span->end);
	uint32_t owner;

	chart->nr_rows = MAX(chart->nr_rows, span->row + 1);
	if (span->row >= SKETCH_ROWS)
		return;
	if (!chart->rows[span->row])
		chart->rows[span->row] = need(calloc(SKETCH_COLUMNS, sizeof(struct cell)));
	owner = owner_number(sketch, span->who);
	for (size_t column = column_of(sketch, span->start); column <= last; column++) {
		int64_t from = MAX(span->start, (int64_t)column << sketch->shift);
		int64_t to = MIN(span->end, (int64_t)(column + 1) << sketch->shift);
		float ns = (float)(to - from);

		add_to_cell(&chart->rows[span->row][column], (struct cell){ owner, ns, ns });
	}
}

/* Returns NULL if the sketch is full of processes that have more to show. */
static struct sketched_process *place_of(struct sketch *sketch, struct timeline_process *process)
{
	uint64_t rank = process->most_threads + process->ids[REPLAY_BASELINE].count +
			process->ids[REPLAY_NEW].count + process->mode_changes;
	struct sketched_process *lowest = sketch->processes;

	for (size_t i = 0; i < SKETCH_PROCESSES; i++) {
		struct sketched_process *place = &sketch->processes[i];

		if (place->serial == process->serial) {
			place->rank = rank;
			return place;
		}
		if (place->rank < lowest->rank)
			lowest = place;
	}
	if (rank > lowest->rank) {
		for_each_process_row(lowest, free);
		memset(lowest, 0, sizeof(*lowest));
		lowest->serial = process->serial;
		lowest->rank = rank;
		lowest->late = process->sketch_has_seen;
	}
	process->sketch_has_seen = true;
	return lowest->serial == process->serial ? lowest : NULL;
}

void sketch_span(struct sketch *sketch, const struct span *span)
{
	struct sketched_process *place;

	if (span->kind == SPAN_RUN) {
		draw(sketch, &sketch->cpus, span);
		return;
	}
	place = place_of(sketch, span->process);
	if (!place)
		return;
	place->nr_spans++;
	draw(sketch, span->kind == SPAN_ID ? &place->ids[span->variant] : &place->mode, span);
}

void sketch_writes(struct sketch *sketch, enum replay_variant variant, int64_t time, int64_t count)
{
	size_t column = column_of(sketch, time);

	sketch->writes[variant][column] += count;
}

void sketch_mode_change(struct sketch *sketch, struct timeline_process *process, int64_t time)
{
	struct sketched_process *place = place_of(sketch, process);
	size_t column = column_of(sketch, time);

	if (place)
		place->mode_changes[column]++;
}

void sketch_process_ends(struct sketch *sketch, struct timeline_process *process)
{
	sketch->nr_processes++;
	for (size_t i = 0; i < SKETCH_PROCESSES; i++) {
		struct sketched_process *place = &sketch->processes[i];

		if (place->serial == process->serial) {
			place->leader = process->leader;
			place->most_threads = process->most_threads;
		}
	}
}
