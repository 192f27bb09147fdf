// SPDX-License-Identifier: GPL-2.0-only
/* No operation at all: what the counter reads and the loop add to every other time. */
#include "arm.h"

static void run_empty(void)
{
	while (sampler_step()) {
		tail_begin();
		barrier();
		tail_end();
	}
}

static const char *check_empty(unsigned long operations)
{
	return sampler.left ? "it stopped in the middle of a sample" : NULL;
}

DEFINE_COPY("empty", run_empty, check_empty);
