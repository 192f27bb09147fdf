// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "run_times.h"

struct run_times *run_times_new(const struct filter *filter)
{
	struct run_times *times = calloc(1, sizeof(*times));

	if (times)
		times->filter = filter;
	return times;
}

void run_times_free(struct run_times *times)
{
	for (size_t i = 0; times && i < sizeof(times->pages) / sizeof(times->pages[0]); i++)
		free(times->pages[i]);
	free(times);
}

static bool charge(struct run_times *times, const struct trace_task *task, int32_t tgid, int64_t ns)
{
	struct run_time **page = &times->pages[task->tid / RUN_TIMES_PER_PAGE];
	struct run_time *record;
	size_t length;

	if (!task->tid || !(filter_has_id(times->filter, task->tid, tgid) ||
			    filter_has_comm(times->filter, task->comm)))
		return true;
	if (!*page)
		*page = calloc(RUN_TIMES_PER_PAGE, sizeof(**page));
	if (!*page)
		return false;

	record = &(*page)[task->tid % RUN_TIMES_PER_PAGE];
	record->seen = true;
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

const struct run_time *run_times_next(const struct run_times *times, int32_t *tid)
{
	while (++*tid <= TRACE_MAX_TID) {
		const struct run_time *page = times->pages[*tid / RUN_TIMES_PER_PAGE];

		if (!page)
			*tid |= RUN_TIMES_PER_PAGE - 1;
		else if (page[*tid % RUN_TIMES_PER_PAGE].seen)
			return &page[*tid % RUN_TIMES_PER_PAGE];
	}
	return NULL;
}
