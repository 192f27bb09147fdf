/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What an arm's module offers the runner. The timed loop is compiled inside the
 * module, so that what a kernel would inline is inlined. No kernel names here.
 */
#ifndef SCHEDLAB_BENCH_LOOP_H
#define SCHEDLAB_BENCH_LOOP_H

#include <stdbool.h>
#include <stdint.h>

struct bench_outcome {
	uint64_t digest; /* of the final state: arms that did the same work agree on it */
	uint64_t in_place; /* operations that moved no timer, where the loop can tell */
};

/* Only ->run is timed. Errors are static strings, and NULL is success. */
struct bench_loop {
	const char *name;
	const char *(*setup)(unsigned int size);
	void (*run)(uint64_t operations);
	/* If set, a second pinned thread runs this from after ->setup until *@stop. */
	void (*serve)(const bool *stop);
	/* Check that the work was done. @operations is the total since ->setup. */
	const char *(*check)(uint64_t operations, struct bench_outcome *outcome);
	/* Also follows a failed ->setup. */
	void (*teardown)(void);
};

/* A module's one export. The last entry has no name. */
extern const struct bench_loop schedlab_bench_loops[] __attribute__((visibility("default")));

#endif /* SCHEDLAB_BENCH_LOOP_H */
