/* SPDX-License-Identifier: GPL-2.0-only */
/* Running one benchmark's arms in turn, and reducing their times to ratios. */
#ifndef SCHEDLAB_BENCH_MEASURE_H
#define SCHEDLAB_BENCH_MEASURE_H

#include "catalog.h"
#include "host.h"
#include "stats.h"

struct effort {
	unsigned int rounds; /* MIN_SAMPLES to MAX_SAMPLES */
	double sample_ns;
};

struct comparison {
	const char *against;
	double ns; /* the peer's median time per operation */
	struct estimate speedup;
	enum verdict verdict;
};

struct result {
	const struct benchmark *benchmark;
	const char *skipped; /* why; nothing below is then set */
	uint64_t operations; /* in each sample */
	double ns;
	double in_place_share; /* 0 also where the loop cannot tell */
	struct estimate control;
	struct comparison comparisons[MAX_PEERS];
	unsigned int nr_comparisons;
};

/* Fill in @result, which names its benchmark. Returns an exit code, after reporting any error. */
int measure(struct result *result, const struct host *host, struct effort effort);

#endif /* SCHEDLAB_BENCH_MEASURE_H */
