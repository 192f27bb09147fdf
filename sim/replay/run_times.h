/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * How long each task of a trace ran: from a switch to it until that CPU's next
 * switch, if that is from it and no loss lies between. Memory grows with the
 * distinct task ids.
 */
#ifndef SCHEDLAB_RUN_TIMES_H
#define SCHEDLAB_RUN_TIMES_H

#include <trace_event.h>

#include "filter.h"
#include "table.h"

struct run_time {
	struct table_entry entry; /* keyed by thread id */
	int64_t ns;
	char comm[32]; /* at its last switch; cut if some tool wrote more */
};

struct run_times {
	const struct filter *filter; /* other tasks and times are left out */
	struct table tasks;
	struct {
		int32_t tid; /* 0 if idle or unknown */
		int64_t since;
	} cpus[TRACE_MAX_CPUS];
};

/* Returns NULL if out of memory. */
struct run_times *run_times_new(const struct filter *filter);
void run_times_free(struct run_times *times);

/* Returns false if out of memory. */
bool run_times_note(struct run_times *times, const struct trace_event *event,
		    struct time_range range);

/* Put @times->tasks.records in order of id. No event may follow. */
void run_times_sort(struct run_times *times);

#endif /* SCHEDLAB_RUN_TIMES_H */
