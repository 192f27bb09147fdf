/* SPDX-License-Identifier: GPL-2.0-only */
/* What the project aims for. A miss is reported, and is no error. */
#ifndef SCHEDLAB_BENCH_TARGETS_H
#define SCHEDLAB_BENCH_TARGETS_H

#include <stdbool.h>

#include "stats.h"

struct target {
	const char *prefix; /* of a benchmark's name */
	const char *against;
	const char *name;
	double speedup;
	bool tie_will_do;
};

/* NULL if there is none. */
const struct target *target_for(const char *benchmark, const char *against);

/* "met", "missed", or "unclear" if the interval leaves both open. */
const char *target_outcome(const struct target *target, struct estimate speedup,
			   enum verdict verdict);

#endif /* SCHEDLAB_BENCH_TARGETS_H */
