// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/param.h>

#include "sketch.h"

#define SHOWN_PROCESSES 6
#define FULL_HEIGHT	4

/* A bar is as high as the share of its time that was covered, and never invisible. */
static int height_of(const struct sketch *sketch, const struct cell *cell)
{
	float share = cell->covered_ns / (float)(INT64_C(1) << sketch->shift);

	return MIN(MAX((int)(share * FULL_HEIGHT + 0.5F), 1), FULL_HEIGHT);
}

/*
 * A bar is cells in a row with one owner and height. Each is "OWNER COLUMN WIDTH HEIGHT", and
 * all are one text, which takes a small part of the memory that lists would.
 */
static void add_row(struct json_object *rows, const struct sketch *sketch, const struct cell *cells)
{
	char *text = NULL;
	size_t length;
	FILE *out = need(open_memstream(&text, &length));

	for (int start = 0, end; cells && start < SKETCH_COLUMNS; start = end) {
		uint32_t owner = cells[start].owner;
		int height = height_of(sketch, &cells[start]);

		for (end = start + 1; end < SKETCH_COLUMNS; end++) {
			if (cells[end].owner != owner || height_of(sketch, &cells[end]) != height)
				break;
		}
		if (owner)
			fprintf(out, "%u %d %d %d ", owner, start, end - start, height);
	}
	fclose(out);
	add_text(rows, NULL, need(text));
	free(text);
}

static void add_chart(struct json_object *json, const struct sketch *sketch,
		      const struct chart *chart)
{
	struct json_object *rows = add_list(json, "rows");

	add_count(json, "all_rows", chart->nr_rows);
	for (uint32_t row = 0; row < MIN(chart->nr_rows, SKETCH_ROWS); row++)
		add_row(rows, sketch, chart->rows[row]);
}

static void add_columns(struct json_object *list, const int64_t *counts)
{
	for (int column = 0; column < SKETCH_COLUMNS; column++)
		add_count(list, NULL, counts[column]);
}

static void add_who(struct json_object *json, const struct who *who)
{
	add_count(json, "id", who->id);
	add_text(json, "name", who->is_cpu ? NULL : who->name);
}

static void add_process(struct json_object *json, const struct sketch *sketch,
			const struct sketched_process *process)
{
	struct json_object *ids = add_list(json, "ids");

	add_who(add_object(json, "leader"), &process->leader);
	add_count(json, "most_threads", process->most_threads);
	add_flag(json, "late", process->late);
	for (int v = 0; v < NR_REPLAY_VARIANTS; v++)
		add_chart(add_object(ids, NULL), sketch, &process->ids[v]);
	add_chart(add_object(json, "mode"), sketch, &process->mode);
	add_columns(add_list(json, "mode_changes"), process->mode_changes);
}

static int compare_processes(const void *left, const void *right)
{
	const struct sketched_process *a = left, *b = right;

	if (a->rank != b->rank)
		return a->rank > b->rank ? -1 : 1;
	if (a->nr_spans != b->nr_spans)
		return a->nr_spans > b->nr_spans ? -1 : 1;
	return (a->serial > b->serial) - (a->serial < b->serial);
}

void sketch_describe(struct json_object *json, struct sketch *sketch)
{
	struct json_object *owners = add_list(json, "owners");
	struct json_object *writes = add_list(json, "writes");
	struct json_object *processes = add_list(json, "processes");

	add_count(json, "column_ns", UINT64_C(1) << sketch->shift);
	add_count(json, "columns", (sketch->end >> sketch->shift) + 1);
	add_count(json, "most_rows", SKETCH_ROWS);
	add_count(json, "full_height", FULL_HEIGHT);
	add_count(json, "all_processes", sketch->nr_processes);
	add_chart(add_object(json, "cpus"), sketch, &sketch->cpus);
	for (uint32_t number = 1; number <= sketch->owners.nr_records; number++) {
		const struct sketched_owner *owner = table_at(&sketch->owners, number);

		add_who(add_object(owners, NULL), &owner->who);
	}
	for (int v = 0; v < NR_REPLAY_VARIANTS; v++)
		add_columns(add_list(writes, NULL), sketch->writes[v]);

	qsort(sketch->processes, SKETCH_PROCESSES, sizeof(*sketch->processes), compare_processes);
	for (int i = 0; i < SHOWN_PROCESSES && sketch->processes[i].serial; i++)
		add_process(add_object(processes, NULL), sketch, &sketch->processes[i]);
}
