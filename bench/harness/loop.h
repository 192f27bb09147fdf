/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a module offers the harness. A module is one arm: the timed loops, compiled
 * together with the code that they time, so that what a kernel would inline is
 * inlined. Its symbols are all local, and a program has one copy of it for each code
 * layout. No kernel names here.
 */
#ifndef SCHEDLAB_BENCH_LOOP_H
#define SCHEDLAB_BENCH_LOOP_H

#ifdef LINUX_TREE
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

/* A cold loop runs no more operations than this between two calls of ->cool. */
#define COLD_BATCH 128

struct bench_outcome {
	uint64_t digest; /* of the final state: arms that did the same work agree on it */
	uint64_t in_place; /* operations that moved no timer, where the loop can tell */
	double ticks, ns; /* for one operation, from a loop that times itself */
};

/* Only ->run is timed. Errors are static strings, and NULL is success. */
struct bench_loop {
	const char *name;
	unsigned int size;
	const char *(*setup)(unsigned int size);
	void (*run)(uint64_t operations);
	/* Check that the work was done. @operations is the total since ->setup. */
	const char *(*check)(uint64_t operations, struct bench_outcome *outcome);
	/* If set, a second pinned thread runs this from after ->setup until *@stop. */
	void (*serve)(const bool *stop);
	/* If set, it evicts the loop's data from the caches. It is not timed. */
	void (*cool)(void);
};

struct bench_module {
	const char *arm;
	const struct bench_loop *loops; /* the last has no name */
	/* If set, it follows each ->setup, even one that failed. */
	void (*teardown)(void);
	/* The loops time what no caller can bracket, and see to their own warm-up. */
	bool times_itself;
};

/* The arguments are the fields from ->loops on. The build defines BENCH_ARM. */
#define BENCH_MODULE(...)                                                            \
	static const struct bench_module module = { .arm = BENCH_ARM, __VA_ARGS__ }; \
	static const struct bench_module *const module_entry                         \
		__attribute__((section("bench_modules"), used)) = &module

#endif /* SCHEDLAB_BENCH_LOOP_H */
