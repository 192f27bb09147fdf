/* SPDX-License-Identifier: GPL-2.0-only */
/* A finished run, reduced to ratios and to what a reader must know about them. */
#ifndef SCHEDLAB_BENCH_SUMMARY_H
#define SCHEDLAB_BENCH_SUMMARY_H

#include "run.h"
#include "targets.h"

/* An arm's medians, per operation. */
struct cost {
	double ns;
	double counts[NR_COUNTERS]; /* NAN where too few samples have one */
	double in_place_share;
};

struct comparison {
	const struct contest *contest;
	const char *against;
	struct cost ours, theirs;
	struct estimate speedup, control;
	enum verdict verdict;
	const struct target *target;
	const char *outcome; /* of that target */
};

struct summary {
	struct comparison *comparisons;
	size_t nr_comparisons;
	char **notes;
	size_t nr_notes;
};

void summarize(struct summary *summary, const struct run *run);
void summary_free(struct summary *summary);

/* In notes.c: the warnings first, then the caveats. */
void summary_add_notes(struct summary *summary, const struct run *run);

#endif /* SCHEDLAB_BENCH_SUMMARY_H */
