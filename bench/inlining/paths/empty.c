// SPDX-License-Identifier: GPL-2.0-only
/* No operation at all: what the counter reads and the loop add to every other time. */
#include "annotations.h"

static void run_empty(uint64_t operations)
{
	sampler_begin(operations);
	while (sampler_step()) {
		tail_begin();
		barrier();
		tail_end();
	}
}

static const char *check_empty(uint64_t operations, struct bench_outcome *outcome)
{
	return sampler_end(outcome, PROBED) > operations ? NULL : "it stopped early";
}

static const struct bench_loop loops[] = {
	PATH_LOOPS("empty", run_empty, check_empty),
	{},
};

BENCH_MODULE(.loops = loops, .times_itself = true);
