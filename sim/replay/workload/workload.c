// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>

#include "world.h"

extern const struct workload hackbench_workload, pools_workload, database_workload, munmap_workload,
	timers_workload;

const struct workload *const workloads[] = {
	&hackbench_workload, &pools_workload,  &database_workload,
	&munmap_workload,    &timers_workload, NULL,
};

const char workload_scheduler_assumption[] =
	"The schedule comes from a small model of 6.12's fair class, with the hrtick on, HZ=250 "
	"and no tick in idle. It is the same for both variants: no saving feeds back into it.";

bool workload_generate(struct machines *machines, void *context)
{
	const struct workload_run *run = context;
	struct world world;
	bool have_memory = world_init(&world, machines, run, run->workload->max_tasks(run->cpus));

	if (have_memory) {
		task_start(&world, task_fork_named(&world, OP_FORK_PROCESS, run->workload->main,
						   run->workload->name));
		while (world_advance(&world))
			;
		assert(!world.nr_tasks || world.stopped);
	}
	world_destroy(&world);
	return have_memory;
}
