/* SPDX-License-Identifier: GPL-2.0-only */
/* The benchmarks, and the modules that are their arms. */
#ifndef SCHEDLAB_BENCH_CATALOG_H
#define SCHEDLAB_BENCH_CATALOG_H

#include <stddef.h>

#include "loop.h"

#define MAX_PEERS 4

struct peer {
	const char *name; /* "against" in the results */
	const char *module;
};

struct family {
	const char *module;
	struct peer peers[MAX_PEERS]; /* unused entries have no name */
	const char *note; /* what a reader must know to judge the figures */
};

struct benchmark {
	const char *name;
	const struct family *family;
	const char *loop;
	unsigned int size; /* timers, or threads per process */
};

/* The last entry has no name. */
extern const struct benchmark benchmarks[];

/*
 * Load a module, or its second @copy, from beside this program and find @loop in
 * it. Returns NULL after reporting an error.
 */
const struct bench_loop *catalog_load(const char *module, bool copy, const char *loop);

#endif /* SCHEDLAB_BENCH_CATALOG_H */
