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

#define RUN_TIMES_PER_PAGE 256

struct run_time {
	int64_t ns;
	bool seen;
	char comm[23]; /* at its last switch; cut if some tool wrote more */
};

struct run_times {
	const struct filter *filter; /* other tasks and times are left out */
	/* By thread id. Small records that outlive their tasks would fragment the heap. */
	struct run_time *pages[TRACE_MAX_TID / RUN_TIMES_PER_PAGE + 1];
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

/* Step *@tid, which starts as 0, to the next task. Returns NULL after the last. */
const struct run_time *run_times_next(const struct run_times *times, int32_t *tid);

#endif /* SCHEDLAB_RUN_TIMES_H */
