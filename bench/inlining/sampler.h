/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Timing from inside a copy. A switch begins on one stack and ends on another,
 * so no caller can bracket it: whichever task runs calls sampler_step().
 */
#ifndef INLINING_SAMPLER_H
#define INLINING_SAMPLER_H

#include "../harness/loop.h"
#include "ticks.h"

/* Operations between two reads of the counter. A cold batch has one. */
#define WARM_BATCH 256

struct sampler {
	unsigned int left; /* operations until this batch ends */
	u64 started;
	u64 tail_started, tail;
};

extern struct sampler sampler;

/* These choose what precedes each batch, outside the timed region. */
const char *sampler_setup_warm(unsigned int batch);
const char *sampler_setup_ibpb(unsigned int batch);
const char *sampler_setup_thrash(unsigned int batch);

/*
 * Ask for @operations, in whole batches. One more batch comes first and is
 * dropped, since it pays for page faults and for starting a task.
 */
void sampler_begin(uint64_t operations);

/* Report the time of the @tail or of the whole. Returns how many operations ran, even if dropped. */
unsigned long sampler_end(struct bench_outcome *outcome, bool tail);

bool sampler_next(u64 now);

/* Returns false, and goes on doing so, once the last batch is done. */
static __always_inline bool sampler_step(void)
{
	if (!sampler.left) {
		if (!sampler_next(read_counter()))
			return false;
		sampler.started = read_counter();
	}
	sampler.left--;
	return true;
}

#endif /* INLINING_SAMPLER_H */
