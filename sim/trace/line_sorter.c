// SPDX-License-Identifier: GPL-2.0-only
/*
 * Joining the files per_cpu/cpuN/trace gives all lines of one CPU before those
 * of the next. A pipe cannot be read twice and a replay cannot be taken back, so
 * lines are held for as long as the input may be of that kind, and are then
 * merged by time. An ordinary trace soon shows that its CPUs take turns in time
 * order. It is held only for its first lines, which fit in memory.
 *
 * A CPU's own lines always keep their order. Where its own time steps far back
 * or the unit changes, another recording begins, and the two are not mixed.
 */
#include "line_sorter.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "ftrace_context.h"
#include "merge_heap.h"
#include "spool.h"
#include "trace_fail.h"

#define MAX_RUNS	65536
#define MIN_HELD_EVENTS 4096
#define MAX_JITTER_RUNS 16 /* among those */

/* Bounds the copy of a trace that has only one CPU, or otherwise needs no sorting. */
#define MAX_HELD_IN_ORDER (UINT64_C(1) << 30)

enum sorter_state {
	SORTER_HOLDING,
	SORTER_MERGING,
	SORTER_PASSING, /* for good */
};

/* In the spool, before the line's text. */
struct held_line {
	int64_t time_ns;
	uint64_t number;
	uint32_t length;
	bool has_newline;
};

/* A stretch of the spool in which time only rises. */
struct run {
	uint64_t offset, end; /* of what has not been read */
	FILE *stream; /* while the merge is inside the run */
	struct held_line next;
};

/* What the lines that are held have shown. */
struct held_order {
	uint64_t events;
	uint64_t after_event; /* the offset that follows the last one */
	uint32_t cpu; /* of the last one */
	bool interleaved; /* a CPU has come back after another */
	bool far_back; /* time has stepped back by more than jitter */
	bool has_cpu[TRACE_MAX_CPUS];
	int64_t times[TRACE_MAX_CPUS]; /* the latest of each */
};

struct line_sorter {
	line_source *read;
	void *context;
	struct trace_error *error;
	struct trace_summary *summary;

	enum sorter_state state, after_merge;
	int spool_errno; /* why the holding ended early, or 0 */
	struct text_line waiting; /* read, but not held; or with a NULL start */
	struct column_form form;
	struct held_order held;
	size_t nr_runs;
	struct spool spool;

	/* From the spool's memory on, pages that a trace does not need stay untouched. */
	struct run runs[MAX_RUNS];
	struct merge_entry heap[MAX_RUNS];
	char text[TRACE_MAX_LINE + 1];
};

struct line_sorter *line_sorter_create(line_source *read, void *context, struct trace_error *error,
				       struct trace_summary *summary)
{
	struct line_sorter *sorter = malloc(sizeof(*sorter));

	if (!sorter)
		return NULL;
	memset(sorter, 0, offsetof(struct line_sorter, spool.memory));
	sorter->read = read;
	sorter->context = context;
	sorter->error = error;
	sorter->summary = summary;
	return sorter;
}

static bool is_out_of_order(const struct line_sorter *sorter)
{
	return sorter->held.far_back || sorter->nr_runs > MAX_JITTER_RUNS;
}

static bool is_worth_holding(const struct line_sorter *sorter)
{
	if (sorter->nr_runs == MAX_RUNS)
		return false;
	if (is_out_of_order(sorter))
		return true;
	return sorter->spool.size < MAX_HELD_IN_ORDER &&
	       (sorter->held.events < MIN_HELD_EVENTS || !sorter->held.interleaved);
}

static bool find_cpu_and_time(struct line_sorter *sorter, const struct text_line *line,
			      struct trace_event *event)
{
	struct scan scan = { .pos = line->start, .end = line->end };

	return ftrace_scan_context(&scan, event, &sorter->form) && !scan.fault;
}

static bool store(struct line_sorter *sorter, const struct text_line *line, int64_t time_ns)
{
	struct held_line header = { 0 };
	size_t length = line->end - line->start;
	char *room = spool_append(&sorter->spool, sizeof(header) + length);

	if (!room) {
		sorter->spool_errno = errno;
		return false;
	}
	header.time_ns = time_ns;
	header.number = line->number;
	header.length = length;
	header.has_newline = line->has_newline;
	memcpy(mempcpy(room, &header, sizeof(header)), line->start, length);
	return true;
}

static bool hold_event(struct line_sorter *sorter, const struct text_line *line, uint32_t cpu,
		       int64_t time_ns)
{
	struct held_order *held = &sorter->held;
	int64_t previous_ns = held->times[held->cpu];
	char *first;

	time_ns = MAX(time_ns, held->times[cpu]);
	if (!store(sorter, line, time_ns))
		return false;
	/* Lines without a time, such as a loss marker, wait for the event that follows them. */
	first = spool_in_memory(&sorter->spool, held->after_event);
	if (first)
		memcpy(first + offsetof(struct held_line, time_ns), &time_ns, sizeof(time_ns));

	if (!held->events++ || time_ns < previous_ns) {
		sorter->heap[sorter->nr_runs] = (struct merge_entry){ time_ns, sorter->nr_runs };
		sorter->runs[sorter->nr_runs++] = (struct run){ .offset = held->after_event };
	}
	held->far_back |= previous_ns - time_ns >= TRACE_REWIND_NS;
	held->interleaved |= held->has_cpu[cpu] && cpu != held->cpu;
	held->after_event = sorter->spool.size;
	held->cpu = cpu;
	held->has_cpu[cpu] = true;
	held->times[cpu] = time_ns;
	return true;
}

static void start_merge(struct line_sorter *sorter, enum sorter_state after)
{
	for (size_t i = 0; i < sorter->nr_runs; i++)
		sorter->runs[i].end = i + 1 < sorter->nr_runs ? sorter->runs[i + 1].offset :
								sorter->spool.size;
	sorter->summary->reordered |= sorter->nr_runs > 1;
	merge_build(sorter->heap, sorter->nr_runs);
	sorter->state = SORTER_MERGING;
	sorter->after_merge = after;
}

/* Returns false if @line is to be passed on: at once, or after a merge that this starts. */
static bool hold(struct line_sorter *sorter, const struct text_line *line)
{
	bool had_integer_time = sorter->form.integer_time;
	struct trace_event event;
	bool is_event = !line->fault && find_cpu_and_time(sorter, line, &event);

	/* The header is parsed first, and may show that there is nothing to merge. */
	if (!sorter->nr_runs && (!is_event || sorter->summary->declared_cpus == 1)) {
		if (is_event)
			sorter->state = SORTER_PASSING;
		return false;
	}
	if (is_event && sorter->nr_runs &&
	    (sorter->held.times[event.cpu] - event.time_ns >= TRACE_REWIND_NS ||
	     sorter->form.integer_time != had_integer_time)) {
		start_merge(sorter, SORTER_HOLDING);
		return false;
	}
	if (!line->fault && is_worth_holding(sorter) &&
	    (is_event ? hold_event(sorter, line, event.cpu, event.time_ns) :
			store(sorter, line, 0)))
		return true;
	start_merge(sorter, SORTER_PASSING);
	return false;
}

static bool read_run(struct line_sorter *sorter, struct run *run, void *out, size_t size)
{
	if (!run->stream)
		run->stream = spool_open(&sorter->spool, run->offset);
	run->offset += size;
	return (run->stream && fread_unlocked(out, 1, size, run->stream) == size) ||
	       trace_fail(sorter->error, 0, HINT_MEMORY, "cannot read a temporary copy back: %s",
			  strerror(errno));
}

static bool take_earliest(struct line_sorter *sorter, struct text_line *line)
{
	struct merge_entry *top = &sorter->heap[0];
	struct run *run = &sorter->runs[top->stream];

	if ((!run->stream && !read_run(sorter, run, &run->next, sizeof(run->next))) ||
	    !read_run(sorter, run, sorter->text, run->next.length))
		return false;
	*line = (struct text_line){
		.start = sorter->text,
		.end = sorter->text + run->next.length,
		.number = run->next.number,
		.has_newline = run->next.has_newline,
	};
	*line->end = '\0';

	if (run->offset == run->end) {
		fclose(run->stream);
		*top = sorter->heap[--sorter->nr_runs];
	} else if (read_run(sorter, run, &run->next, sizeof(run->next))) {
		top->time = run->next.time_ns;
	} else {
		return false;
	}
	merge_sift_down(sorter->heap, sorter->nr_runs, 0);
	return true;
}

static void end_merge(struct line_sorter *sorter)
{
	spool_clear(&sorter->spool);
	sorter->state = sorter->after_merge;
	if (sorter->state == SORTER_HOLDING)
		memset(&sorter->held, 0, sizeof(sorter->held));
}

static bool read_line(struct line_sorter *sorter, struct text_line *line)
{
	if (!sorter->waiting.start)
		return sorter->read(sorter->context, line);
	*line = sorter->waiting;
	sorter->waiting.start = NULL;
	return true;
}

bool line_sorter_next(struct line_sorter *sorter, struct text_line *line)
{
	while (sorter->state != SORTER_PASSING) {
		if (sorter->state == SORTER_MERGING) {
			if (sorter->nr_runs)
				return take_earliest(sorter, line);
			end_merge(sorter);
		} else if (!read_line(sorter, line)) {
			if (trace_failed(sorter->error))
				return false;
			start_merge(sorter, SORTER_PASSING);
		} else if (!hold(sorter, line)) {
			if (sorter->state != SORTER_MERGING)
				return true;
			sorter->waiting = *line;
		}
	}
	return read_line(sorter, line);
}

bool line_sorter_holds_events(const struct line_sorter *sorter)
{
	return sorter->nr_runs;
}

int line_sorter_errno(const struct line_sorter *sorter)
{
	return sorter->spool_errno;
}

void line_sorter_destroy(struct line_sorter *sorter)
{
	for (size_t i = 0; i < sorter->nr_runs; i++) {
		FILE *stream = sorter->runs[sorter->heap[i].stream].stream;

		if (stream)
			fclose(stream);
	}
	spool_clear(&sorter->spool);
	free(sorter);
}
