// SPDX-License-Identifier: GPL-2.0-only
/*
 * A database with a process for each connection, under a load generator with a
 * thread for each. A client and its backend take turns.
 */
#include "world.h"

#define CONNECTIONS_PER_CPU 2
#define QUERIES		    200
#define STORAGE_ONE_IN	    8

static uint32_t max_tasks(uint32_t cpus)
{
	return 1 + 2 * CONNECTIONS_PER_CPU * cpus;
}

static void execute_query(struct world *world, struct task *self);
static void prepare_query(struct world *world, struct task *self);

static void await_query(struct world *world, struct task *self)
{
	task_receive(world, execute_query);
}

static void reply(struct world *world, struct task *self)
{
	task_send(world, self->peer);
	task_compute(world, 0, ++self->round < QUERIES ? await_query : task_exit);
}

static void read_storage(struct world *world, struct task *self)
{
	task_sleep(world, world->now + world_random(world, 100 * USEC, 400 * USEC), 0, reply);
}

static void execute_query(struct world *world, struct task *self)
{
	step_fn next = world_random(world, 1, STORAGE_ONE_IN) == 1 ? read_storage : reply;

	task_compute(world, world_random(world, 20 * USEC, 200 * USEC), next);
}

static void await_reply(struct world *world, struct task *self)
{
	task_receive(world, ++self->round < QUERIES ? prepare_query : task_exit);
}

static void send_query(struct world *world, struct task *self)
{
	task_send(world, self->peer);
	task_compute(world, 0, await_reply);
}

static void prepare_query(struct world *world, struct task *self)
{
	task_compute(world, world_random(world, 5 * USEC, 20 * USEC), send_query);
}

static void start(struct world *world, struct task *self)
{
	for (uint32_t i = 0; i < CONNECTIONS_PER_CPU * world->nr_cpus; i++) {
		struct task *backend = task_fork(world, OP_FORK_PROCESS, await_query);

		backend->peer = task_fork(world, OP_FORK_THREAD, prepare_query);
		backend->peer->peer = backend;
	}
	task_run_children(world);
}

const struct workload database_workload = {
	.name = "database",
	.summary = "a process for each connection, and a threaded client",
	.assumption = "A query computes for 20 to 200 us, and one in 8 then waits for storage, "
		      "which a timer stands for. These times are chosen, not measured.",
	.max_tasks = max_tasks,
	.main = start,
};
