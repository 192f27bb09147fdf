// SPDX-License-Identifier: GPL-2.0-only
/*
 * One process whose thread pools come and go. Every other pool has more threads
 * than there are CPUs, which hands the concurrency IDs to the CPUs; as it drains
 * they go back to the tasks. The main thread's @parameter is how many workers it
 * has yet to create, or DRAINING.
 */
#include "world.h"

#define POOLS	  8
#define CREATE_NS (30 * USEC)
#define LIFE_NS	  (20 * MSEC)
#define SLACK_NS  (50 * USEC)
#define DRAINING  (-1)

static uint32_t max_tasks(uint32_t cpus)
{
	return 1 + 2 * cpus;
}

static void work(struct world *world, struct task *self);
static void open_pool(struct world *world, struct task *self);

static void rest(struct world *world, struct task *self)
{
	task_sleep(world, world->now + world_random(world, 200 * USEC, 2 * MSEC), SLACK_NS, work);
}

static void work(struct world *world, struct task *self)
{
	if (self->parent->parameter == DRAINING)
		task_exit(world, self);
	else
		task_compute(world, world_random(world, 100 * USEC, MSEC), rest);
}

static void drain_pool(struct world *world, struct task *self)
{
	self->parameter = DRAINING;
	task_join(world, ++self->round < POOLS ? open_pool : task_exit);
}

static void create_worker(struct world *world, struct task *self)
{
	task_start(world, task_fork(world, OP_FORK_THREAD, work));
	if (--self->parameter)
		task_compute(world, CREATE_NS, create_worker);
	else
		task_sleep(world, world->now + LIFE_NS, SLACK_NS, drain_pool);
}

static void open_pool(struct world *world, struct task *self)
{
	int64_t cpus = world->nr_cpus;

	if (self->round % 2)
		self->parameter = world_random(world, cpus + 1, 2 * cpus);
	else
		self->parameter = world_random(world, 1, howmany(cpus, 2));
	task_compute(world, CREATE_NS, create_worker);
}

const struct workload pools_workload = {
	.name = "pools",
	.summary = "thread pools that come and go, across both CID thresholds",
	.assumption = "Workers compute for 0.1 to 1 ms and sleep for 0.2 to 2 ms. These times are "
		      "chosen, not measured.",
	.max_tasks = max_tasks,
	.main = open_pool,
};
