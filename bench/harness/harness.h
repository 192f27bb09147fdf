/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SCHEDLAB_BENCH_HARNESS_H
#define SCHEDLAB_BENCH_HARNESS_H

#include "loop.h"

/* A program's modules. The copies of one arm are its layouts, numbered in this order. */
struct modules {
	const struct bench_module *const *first, *const *end;
	/* Where a function that schedlab inlining has built to do so counts its calls. */
	const unsigned long *calls;
};

/* In harness.cc, or for an emulator in untimed.c. Returns the exit code. */
__attribute__((visibility("default"))) int bench_main(int argc, char **argv,
						      const struct modules *modules);

#endif /* SCHEDLAB_BENCH_HARNESS_H */
