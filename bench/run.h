/* SPDX-License-Identifier: GPL-2.0-only */
/* One invocation: the chosen benchmarks, and the conditions that they ran under. */
#ifndef SCHEDLAB_BENCH_RUN_H
#define SCHEDLAB_BENCH_RUN_H

#include "conditions.h"
#include "contest.h"
#include "options.h"

struct run {
	struct options options;
	struct host host;
	struct conditions conditions;
	const char *no_counters; /* why */
	struct contest *contests;
	unsigned int rounds;
};

#define for_each_contest(contest, run) \
	for (struct contest *contest = (run)->contests; contest; contest = contest->next)

/* The steps, in order. Each returns an exit code, after reporting any error. */
int run_select(struct run *run);
int run_add_arms(struct run *run);
int run_measure(struct run *run);

void run_free(struct run *run);

/* What the first arm is: "new code", or with --patch or --against something else. */
const char *run_subject(const struct run *run);

#endif /* SCHEDLAB_BENCH_RUN_H */
