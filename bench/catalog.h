/* SPDX-License-Identifier: GPL-2.0-only */
/* The benchmarks, and the modules that are their arms. */
#ifndef SCHEDLAB_BENCH_CATALOG_H
#define SCHEDLAB_BENCH_CATALOG_H

#include <stdbool.h>

#define BASELINE "linux-6.12"

#define MAX_PEERS 4

struct peer {
	const char *name; /* "against" in the results */
	const char *module;
};

struct family {
	const char *module;
	struct peer peers[MAX_PEERS]; /* unused entries have no name */
	const char *note; /* what a reader must know to judge the figures */
	bool needs_partner; /* its loops have a ->serve */
};

struct benchmark {
	const char *name;
	const struct family *family;
	const char *loop;
	unsigned int size; /* timers, threads per process, or CPUs */
};

/* The last entry has no name. */
extern const struct benchmark benchmarks[];

/* The few that --quick runs, as a value for --filter. */
extern const char headline_filter[];

#endif /* SCHEDLAB_BENCH_CATALOG_H */
