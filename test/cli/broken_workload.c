// SPDX-License-Identifier: GPL-2.0-only
/* Takes the place of the workloads, since no input should lead the real command to a violation. */
#include <workload.h>

static const struct workload twice = { .name = "twice", .assumption = "A task can be anywhere." };

const struct workload *const workloads[] = { &twice, NULL };
const char workload_scheduler_assumption[] = "There is no scheduler.";

bool workload_generate(struct machines *machines, void *context)
{
	static const struct op ops[] = {
		{ .type = OP_FORK, .fork.child = 1 },
		{ .type = OP_SCHEDULE, .cpu = 0, .schedule.next = 1 },
		{ .type = OP_SCHEDULE, .cpu = 1, .schedule.next = 1 },
	};

	for (size_t i = 0; i < sizeof(ops) / sizeof(ops[0]); i++) {
		if (!machines_execute(machines, &ops[i]))
			break;
	}
	return true;
}
