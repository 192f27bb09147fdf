// SPDX-License-Identifier: GPL-2.0-only
/* The linked timer queue and the plain one, against a sorted array. */
#include <limits.h>

#include <violation.h>

#include "../queue/queue_driver.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct choices choices = choices_from_bytes(data, size);
	const struct env_violation *found;

	drive_queues(&choices, QUEUE_DRIVER_MAX_TIMERS >> choose(&choices, 10), UINT_MAX);
	found = env_first_violation();
	if (found)
		fuzz_fail(found->invariant, found->detail);
	return 0;
}
