/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Timing from inside a copy. A switch begins on one stack and ends on another,
 * so no caller can bracket it: whichever task runs calls sampler_step().
 */
#ifndef INLINING_SAMPLER_H
#define INLINING_SAMPLER_H

#include "counter.h"

struct sample {
	u64 whole; /* ticks for the batch */
	u64 tail; /* ticks between the probes, in a copy that has them */
};

struct sampler {
	unsigned int left; /* operations until this sample ends */
	u64 started;
	u64 tail_started, tail;
};

extern struct sampler sampler;

/*
 * Have the next copy take @count samples of @batch operations. @prepare runs
 * before each, outside the timed region. One more sample comes first and is
 * dropped, since it pays for page faults and for starting a task.
 */
void sampler_begin(struct sample *samples, unsigned int count, unsigned int batch,
		   void (*prepare)(void));

/* How many operations the sampler has asked for since sampler_begin(). */
unsigned long sampler_operations(void);

bool sampler_next(u64 now);

/* Returns false, and goes on doing so, once the last sample is taken. */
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
