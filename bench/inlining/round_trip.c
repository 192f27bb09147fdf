// SPDX-License-Identifier: GPL-2.0-only
/*
 * A round trip to the partner process, with and without the IBPB. A kernel or a
 * hypervisor may accept the request and flush nothing, but a flush takes time.
 */
#include <string.h>

#include "../harness/loop.h"
#include "cold.h"

static const char *setup_partner(unsigned int isolated)
{
	int error = partner_setup(isolated);

	return error ? strerror(error) : NULL;
}

static void run_visits(uint64_t operations)
{
	while (operations--)
		partner_visit();
}

/* A visit that gets no reply ends the program. */
static const char *check_visits(uint64_t operations, struct bench_outcome *outcome)
{
	return NULL;
}

static const struct bench_loop loops[] = {
	{ "round-trip/plain", false, setup_partner, run_visits, check_visits },
	{ "round-trip/isolated", true, setup_partner, run_visits, check_visits },
	{},
};

BENCH_MODULE(.loops = loops);
