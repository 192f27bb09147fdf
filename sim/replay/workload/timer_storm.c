// SPDX-License-Identifier: GPL-2.0-only
/* Threads that live by timers, in three kinds. */
#include "world.h"

#define THREADS_PER_CPU 6
#define ROUNDS		100
#define TIMEOUT_NS	(50 * MSEC)

static uint32_t max_tasks(uint32_t cpus)
{
	return 1 + THREADS_PER_CPU * cpus;
}

static int64_t some_delay(struct world *world)
{
	return world_random(world, 100 * USEC, 2 * MSEC);
}

static void work(struct world *world, struct task *self, step_fn wait)
{
	task_compute(world, world_random(world, 5 * USEC, 50 * USEC),
		     ++self->round < ROUNDS ? wait : task_exit);
}

static void sleeper(struct world *world, struct task *self);
static void periodic(struct world *world, struct task *self);
static void server(struct world *world, struct task *self);

static void sleep_with_slack(struct world *world, struct task *self)
{
	static const int64_t slacks[] = { 1, 50 * USEC, MSEC };
	int64_t slack = slacks[world_random(world, 0, 2)];

	task_sleep(world, world->now + some_delay(world), slack, sleeper);
}

static void sleeper(struct world *world, struct task *self)
{
	work(world, self, sleep_with_slack);
}

/* @parameter is the period. Periods that were missed are skipped. */
static void await_period(struct world *world, struct task *self)
{
	task_sleep(world, (world->now / self->parameter + 1) * self->parameter, 0, periodic);
}

static void periodic(struct world *world, struct task *self)
{
	if (!self->parameter)
		self->parameter = some_delay(world);
	work(world, self, await_period);
}

static void push_timeout_back(struct world *world, struct task *self)
{
	timer_start(world, &self->timeout, world->now + TIMEOUT_NS, 0);
	task_sleep(world, world->now + some_delay(world), 50 * USEC, server);
}

static void server(struct world *world, struct task *self)
{
	work(world, self, push_timeout_back);
}

static void start(struct world *world, struct task *self)
{
	static const step_fn kinds[] = { sleeper, periodic, server };

	for (uint32_t i = 0; i < THREADS_PER_CPU * world->nr_cpus; i++)
		task_fork(world, OP_FORK_THREAD, kinds[i % 3]);
	task_run_children(world);
}

const struct workload timers_workload = {
	.name = "timers",
	.summary = "sleeps, periodic timers, and timeouts that get pushed back",
	.assumption = "Threads compute for 5 to 50 us and sleep for 0.1 to 2 ms. These times are "
		      "chosen, not measured.",
	.max_tasks = max_tasks,
	.main = start,
};
