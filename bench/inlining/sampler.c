// SPDX-License-Identifier: GPL-2.0-only
#include "sampler.h"

struct sampler sampler;

static struct plan {
	struct sample *samples;
	unsigned int count, batch;
	void (*prepare)(void);
	unsigned int begun; /* samples, with the one that is dropped */
	bool done;
} plan;

void sampler_begin(struct sample *samples, unsigned int count, unsigned int batch,
		   void (*prepare)(void))
{
	plan = (struct plan){
		.samples = samples, .count = count, .batch = batch, .prepare = prepare
	};
	sampler = (struct sampler){};
}

unsigned long sampler_operations(void)
{
	return (unsigned long)plan.begun * plan.batch;
}

bool sampler_next(u64 now)
{
	if (plan.done)
		return false;
	if (plan.begun > 1)
		plan.samples[plan.begun - 2] = (struct sample){ now - sampler.started,
								sampler.tail };
	if (plan.begun > plan.count) {
		plan.done = true;
		return false;
	}

	plan.begun++;
	if (plan.prepare)
		plan.prepare();
	sampler.left = plan.batch;
	sampler.tail = 0;
	return true;
}
