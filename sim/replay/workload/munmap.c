// SPDX-License-Identifier: GPL-2.0-only
/* One process with a thread for each CPU. Each maps pages, touches them and unmaps them. */
#include "world.h"

/* Shared among the threads, since one flush can interrupt all the others. */
#define FLUSHES		   4096
#define FAULT_NS	   (2 * USEC)
#define FREE_TABLES_ONE_IN 8
#define SLEEP_ONE_IN	   4
#define SLACK_NS	   (50 * USEC)

static uint32_t max_tasks(uint32_t cpus)
{
	return 1 + cpus;
}

static void map(struct world *world, struct task *self);

/* A sleeper's CPU goes lazy, which spares it the flushes that free no page table. */
static void unmap(struct world *world, struct task *self)
{
	task_flush(world, self->parameter, world_random(world, 1, FREE_TABLES_ONE_IN) == 1);
	if (++self->round == FLUSHES / world->nr_cpus)
		task_exit(world, self);
	else if (world_random(world, 1, SLEEP_ONE_IN) == 1)
		task_sleep(world, world->now + world_random(world, 100 * USEC, 500 * USEC),
			   SLACK_NS, map);
	else
		task_compute(world, 0, map);
}

static void map(struct world *world, struct task *self)
{
	/* Above 33 pages, x86 flushes everything. */
	static const int64_t sizes[] = { 1, 4, 16, 33, 34, 64 };
	int64_t last = sizeof(sizes) / sizeof(sizes[0]) - 1;

	self->parameter = sizes[world_random(world, 0, last)];
	task_compute(world, self->parameter * FAULT_NS + world_random(world, 20 * USEC, 60 * USEC),
		     unmap);
}

static void start(struct world *world, struct task *self)
{
	for (uint32_t i = 0; i < world->nr_cpus; i++)
		task_fork(world, OP_FORK_THREAD, map);
	task_run_children(world);
}

const struct workload munmap_workload = {
	.name = "munmap",
	.summary = "threads that all map and unmap memory",
	.assumption =
		"A mapping has 1 to 64 pages and lasts 20 to 60 us, plus 2 us a page. A flush "
		"takes no time, and there is no mmap lock. These times are chosen, not measured.",
	.max_tasks = max_tasks,
	.main = start,
};
