// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "run_times.h"

struct run_times *run_times_new(const struct filter *filter)
{
	struct run_times *times = calloc(1, sizeof(*times));

	if (!times)
		return NULL;
	times->filter = filter;
	times->tasks.record_size = sizeof(struct run_time);
	return times;
}

void run_times_free(struct run_times *times)
{
	if (times)
		table_clear(&times->tasks);
	free(times);
}

static bool charge(struct run_times *times, const struct trace_task *task, int32_t tgid, int64_t ns)
{
	struct run_time *record;
	size_t length;

	if (!task->tid || !(filter_has_id(times->filter, task->tid, tgid) ||
			    filter_has_comm(times->filter, task->comm)))
		return true;
	record = table_find(&times->tasks, task->tid) ?: table_add(&times->tasks, task->tid);
	if (!record)
		return false;
	if (__builtin_add_overflow(record->ns, ns, &record->ns))
		record->ns = INT64_MAX;
	length = strnlen(task->comm, sizeof(record->comm) - 1);
	memcpy(record->comm, task->comm, length);
	record->comm[length] = '\0';
	return true;
}

bool run_times_note(struct run_times *times, const struct trace_event *event,
		    struct time_range range)
{
	const struct trace_switch *sw = &event->sched_switch;
	typeof(times->cpus[0]) *cpu = &times->cpus[event->cpu];
	int64_t ns = 0;

	if (event->type == TRACE_LOSS)
		cpu->tid = 0;
	if (event->type != TRACE_SCHED_SWITCH)
		return true;

	if (cpu->tid == sw->prev.tid)
		ns = MAX(MIN(event->time_ns, range.to) - MAX(cpu->since, range.from), 0);
	cpu->tid = sw->next.tid;
	cpu->since = event->time_ns;
	if (!ns && (event->time_ns < range.from || event->time_ns > range.to))
		return true;
	return charge(times, &sw->prev, event->tgid, ns) &&
	       (event->time_ns > range.to || charge(times, &sw->next, TRACE_UNKNOWN, 0));
}

static int compare_ids(const void *a, const void *b)
{
	const struct table_entry *const *left = a, *const *right = b;

	return (int)((*left)->key - (*right)->key);
}

void run_times_sort(struct run_times *times)
{
	if (times->tasks.nr_records)
		qsort(times->tasks.records, times->tasks.nr_records, sizeof(struct table_entry *),
		      compare_ids);
}
