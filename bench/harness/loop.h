/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a module offers the harness. A module is one arm: the timed loops, compiled
 * together with the code that they time, so that what a kernel would inline is
 * inlined. Its symbols are all local, and a program has one copy of it for each code
 * layout. No kernel names here.
 */
#ifndef SCHEDLAB_BENCH_LOOP_H
#define SCHEDLAB_BENCH_LOOP_H

#include <stdbool.h>
#include <stdint.h>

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
};

struct bench_module {
	const char *arm;
	const struct bench_loop *loops; /* the last has no name */
	/* If set, it follows each ->setup, even one that failed. */
	void (*teardown)(void);
	/* If set, a second pinned thread runs this from after ->setup until *@stop. */
	void (*serve)(const bool *stop);
	/* The loops time what no caller can bracket, and see to their own warm-up. */
	bool times_itself;
};

/* The arguments are the fields from ->loops on. The build defines BENCH_ARM. */
#define BENCH_MODULE(...)                                                            \
	static const struct bench_module module = { .arm = BENCH_ARM, __VA_ARGS__ }; \
	static const struct bench_module *const module_entry                         \
		__attribute__((section("bench_modules"), used)) = &module

#endif /* SCHEDLAB_BENCH_LOOP_H */
