// SPDX-License-Identifier: GPL-2.0-only
/*
 * hackbench -p -s8: in each group, every sender writes to every receiver's pipe
 * in turn. A pipe is its receiver's inbox. A task's @peer is the first of the
 * other side, and a receiver's @parameter has a bit for each sender that waits
 * for room.
 */
#include "world.h"

/* hackbench's defaults, whose ten groups are scaled from the published machine's 112 CPUs. */
#define PIPES	       20
#define GROUPS	       10
#define PUBLISHED_CPUS 112

/* Ten times the default, at which a sender would finish within its first slice. */
#define LOOPS	 1000
#define MESSAGES (PIPES * LOOPS)

#define MESSAGE_BYTES	  8
#define MESSAGES_PER_PAGE (4096 / MESSAGE_BYTES)
#define PIPE_CAPACITY	  (16 * MESSAGES_PER_PAGE)

/* A write in the pipe-counted-time capture. A read is taken to cost the same. */
#define MESSAGE_NS 850

static uint32_t nr_groups(uint32_t cpus)
{
	return howmany(cpus * GROUPS, PUBLISHED_CPUS);
}

static uint32_t max_tasks(uint32_t cpus)
{
	return 1 + nr_groups(cpus) * 2 * PIPES;
}

static void finish_message(struct world *world, struct task *self, step_fn again)
{
	int64_t ns = world_random(world, MESSAGE_NS - MESSAGE_NS / 5, MESSAGE_NS + MESSAGE_NS / 5);

	task_compute(world, ns, ++self->round < MESSAGES ? again : task_exit);
}

static void write_message(struct world *world, struct task *self)
{
	struct task *receiver = self->peer + self->round % PIPES;

	if (receiver->inbox == PIPE_CAPACITY) {
		receiver->parameter |= INT64_C(1) << (self - receiver->peer);
		task_receive(world, write_message);
		return;
	}
	task_send(world, receiver);
	finish_message(world, self, write_message);
}

static void await_message(struct world *world, struct task *self);

static void read_message(struct world *world, struct task *self)
{
	if (self->parameter && self->inbox <= PIPE_CAPACITY - MESSAGES_PER_PAGE) {
		task_send(world, self->peer + __builtin_ctzll(self->parameter));
		self->parameter &= self->parameter - 1;
	}
	finish_message(world, self, await_message);
}

static void await_message(struct world *world, struct task *self)
{
	task_receive(world, read_message);
}

static struct task *fork_side(struct world *world, step_fn step)
{
	struct task *first = task_fork(world, OP_FORK_PROCESS, step);

	for (int i = 1; i < PIPES; i++)
		task_fork(world, OP_FORK_PROCESS, step);
	return first;
}

static void start(struct world *world, struct task *self)
{
	for (uint32_t group = 0; group < nr_groups(world->nr_cpus); group++) {
		struct task *receivers = fork_side(world, await_message);
		struct task *senders = fork_side(world, write_message);

		for (int i = 0; i < PIPES; i++) {
			receivers[i].peer = senders;
			senders[i].peer = receivers;
		}
	}
	task_run_children(world);
}

const struct workload hackbench_workload = {
	.name = "hackbench",
	.summary = "groups of processes that write to each other's pipes",
	.assumption = "A write or a read takes 0.85 us, a wakeup 6 and a switch 7.15, as in a "
		      "capture from QEMU with tracing on. Pipes have no lock to contend for.",
	.max_tasks = max_tasks,
	.main = start,
};
