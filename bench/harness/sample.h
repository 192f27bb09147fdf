/* SPDX-License-Identifier: GPL-2.0-only */
/* One sample: a new setup, a warm-up, one batch of operations, and a check of their result. */
#ifndef SCHEDLAB_BENCH_SAMPLE_H
#define SCHEDLAB_BENCH_SAMPLE_H

#include <stdio.h>

#include "harness.h"

#define NO_CPU	      (-1)
#define STACK_OFFSETS 4096
#define EXIT_USAGE    2

struct sample {
	const struct bench_module *module;
	const struct bench_loop *loop;
	unsigned int layout;
	unsigned int stack_offset;
	uint64_t operations;
};

/*
 * Read a line of a plan: LOOP ARM LAYOUT STACK_OFFSET OPERATIONS. Returns false at the
 * end, and exits if the line is wrong.
 */
bool sample_read(struct sample *sample, FILE *plan, const struct modules *modules);

/* Pin the caller to @cpu, and each later ->serve to @partner, which may be NO_CPU. */
void sample_pin(int cpu, int partner);

/* Between the other two, which return an error or NULL, run all of the sample's operations. */
const char *sample_begin(const struct sample *sample);
void sample_run(const struct sample *sample, uint64_t operations);
const char *sample_end(const struct sample *sample, struct bench_outcome *outcome);

/* All that the check covers: the batch and its warm-up. */
uint64_t sample_total_operations(const struct sample *sample);

#endif /* SCHEDLAB_BENCH_SAMPLE_H */
