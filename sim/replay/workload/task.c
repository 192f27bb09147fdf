// SPDX-License-Identifier: GPL-2.0-only
/* The system calls of a workload's programs. */
#include <assert.h>

#include "world.h"

static struct task *running(const struct world *world)
{
	return world->this_cpu->curr;
}

static void wake(struct world *world, struct task *task, bool sync)
{
	if (task->delayed) {
		task->state = TASK_RUNNABLE;
		fair_requeue_delayed(world, task);
		return;
	}
	balance_place(world, task, sync);
	task->deadline = task->state == TASK_NEW ? world->slice_ns / 2 : world->slice_ns;
	task->state = TASK_RUNNABLE;
	fair_enqueue(world, task);
}

static void wake_sleeper(struct world *world, struct timer *timer)
{
	wake(world, timer->task, false);
}

static void end_step(struct world *world, enum task_state state, step_fn next)
{
	running(world)->state = state;
	running(world)->step = next;
	running(world)->spin_until = 0;
}

void task_compute(struct world *world, int64_t ns, step_fn next)
{
	running(world)->work_ns += ns;
	end_step(world, TASK_RUNNABLE, next);
}

void task_spin(struct world *world, int64_t until, step_fn next)
{
	task_compute(world, until - world->now, next);
	running(world)->spin_until = until;
}

void task_block(struct world *world, step_fn next)
{
	end_step(world, TASK_BLOCKED, next);
}

void task_wake(struct world *world, struct task *blocked)
{
	task_add_overhead(running(world), WAKEUP_NS);
	wake(world, blocked, false);
}

void task_set_affinity(struct world *world, const uint64_t *allowed, step_fn next)
{
	struct task *self = running(world);
	struct op_affinity affinity = { self->id, howmany(world->nr_cpus, 64), allowed };

	self->allowed = allowed;
	self->pinned = balance_is_pinned(world, self);
	world_emit(world, (struct op){ .type = OP_AFFINITY, .affinity = affinity });
	end_step(world, task_may_run_on(self, self->cpu) ? TASK_RUNNABLE : TASK_MOVING, next);
}

void task_sleep(struct world *world, int64_t until, int64_t slack, step_fn next)
{
	timer_start(world, &running(world)->sleep, until, slack);
	end_step(world, TASK_SLEEPING, next);
}

void task_receive(struct world *world, step_fn next)
{
	struct task *self = running(world);

	end_step(world, self->inbox ? TASK_RUNNABLE : TASK_RECEIVING, next);
	if (self->inbox)
		self->inbox--;
}

void task_send(struct world *world, struct task *to)
{
	if (to->state != TASK_RECEIVING) {
		to->inbox++;
		return;
	}
	task_add_overhead(running(world), WAKEUP_NS);
	wake(world, to, true);
}

void task_flush(struct world *world, int64_t pages, bool freed_tables)
{
	world_emit(world, (struct op){ .type = OP_FLUSH, .flush = { pages, freed_tables } });
}

struct task *task_fork_named(struct world *world, enum op_fork_kind kind, step_fn first,
			     const char *name)
{
	struct task *parent = running(world), *child = SLIST_FIRST(&world->unused);
	uint32_t index, first_timer;

	assert(child);
	SLIST_REMOVE_HEAD(&world->unused, unused_link);
	index = child - world->tasks;
	first_timer = 1 + world->nr_cpus + 2 * index; /* after the ticks */
	*child = (struct task){
		.id = 1 + index,
		.state = TASK_NEW,
		.cpu = world->this_cpu,
		.parent = parent,
		.step = first,
		.allowed = parent ? parent->allowed : NULL,
		.pinned = parent && parent->pinned,
		.sleep = { .op.id = first_timer, .expire = wake_sleeper, .task = child },
		.timeout = { .op.id = first_timer + 1 },
	};
	world->nr_tasks++;
	if (parent)
		parent->nr_children++;

	/* The parent's pages have become copy-on-write. */
	if (parent && kind == OP_FORK_PROCESS)
		task_flush(world, OP_FLUSH_ALL, false);
	world_emit(world,
		   (struct op){
			   .type = OP_FORK,
			   .fork = { child->id, parent ? parent->id : OP_IDLE_TASK, kind, name },
		   });
	return child;
}

struct task *task_fork(struct world *world, enum op_fork_kind kind, step_fn first)
{
	return task_fork_named(world, kind, first, NULL);
}

void task_hand_to_parent(struct world *world, struct task *child)
{
	running(world)->nr_children--;
	child->parent = running(world)->parent;
	child->parent->nr_children++;
}

void task_start(struct world *world, struct task *child)
{
	wake(world, child, false);
}

void task_join(struct world *world, step_fn next)
{
	end_step(world, running(world)->nr_children ? TASK_JOINING : TASK_RUNNABLE, next);
}

void task_run_children(struct world *world)
{
	struct task *self = running(world);

	for (uint32_t i = 1; i <= self->nr_children; i++)
		task_start(world, self + i);
	task_join(world, task_exit);
}

void task_exit(struct world *world, struct task *self)
{
	struct task *parent = self->parent;

	timer_cancel(world, &self->timeout);
	world_emit(world, (struct op){ .type = OP_EXIT });
	if (parent && --parent->nr_children == 0 && parent->state == TASK_JOINING)
		wake(world, parent, true);
	end_step(world, TASK_DEAD, NULL);
}

void task_release(struct world *world, struct task *task)
{
	world_emit(world, (struct op){ .type = OP_RELEASE, .task = task->id });
	SLIST_INSERT_HEAD(&world->unused, task, unused_link);
	world->nr_tasks--;
}
