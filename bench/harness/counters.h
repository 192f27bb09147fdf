/* SPDX-License-Identifier: GPL-2.0-only */
/* The hardware's event counts for the calling thread, in user mode. */
#ifndef SCHEDLAB_BENCH_COUNTERS_H
#define SCHEDLAB_BENCH_COUNTERS_H

enum counter {
	COUNTER_CYCLES,
	COUNTER_INSTRUCTIONS,
	COUNTER_BRANCH_MISSES,
	COUNTER_CACHE_MISSES,
	NR_COUNTERS,
};

extern const char *const counter_names[NR_COUNTERS];

/*
 * Open those that exist. Returns why none does, or NULL. They stay open until exit.
 * @pmu is 0, or where each kind of core has a PMU, the perf type of the caller's.
 */
const char *counters_open(unsigned int pmu);

void counters_start(void);

/* A count is NAN if there is no such counter, or if it was not counting all the while. */
void counters_stop(double counts[NR_COUNTERS]);

#endif /* SCHEDLAB_BENCH_COUNTERS_H */
