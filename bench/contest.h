/* SPDX-License-Identifier: GPL-2.0-only */
/* One benchmark's arms, and the samples that they have given. */
#ifndef SCHEDLAB_BENCH_CONTEST_H
#define SCHEDLAB_BENCH_CONTEST_H

#include "catalog.h"
#include "host.h"
#include "loop.h"
#include "stopwatch.h"

#define MAX_ROUNDS 201

enum {
	ARM_OURS,
	ARM_CONTROL, /* ours once more */
	ARM_FIRST_PEER,
	MAX_ARMS = ARM_FIRST_PEER + MAX_PEERS,
};

struct arm {
	const char *name;
	char *module_stem;
	struct bench_outcome outcome; /* of the latest sample */
	struct sample samples[MAX_ROUNDS];
};

struct contest {
	struct contest *next;
	char *name;
	const struct benchmark *benchmark;
	const struct partner *partner; /* if the family needs one */
	const char *skipped; /* why; it then has no arms */
	uint64_t operations; /* in each sample */
	struct arm arms[MAX_ARMS];
	unsigned int nr_arms;
};

/* These two return an exit code, after reporting any error. */

/* Size the samples so that an arm's takes @sample_ns on average. */
int contest_calibrate(struct contest *contest, const struct host *host, double sample_ns);
int contest_round(struct contest *contest, const struct host *host, unsigned int round);

/* The share of @arm's operations that moved no timer; 0 where its loop cannot tell. */
double contest_in_place_share(const struct contest *contest, const struct arm *arm);

#endif /* SCHEDLAB_BENCH_CONTEST_H */
