// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <stdlib.h>

#include "eevdf.h"
#include "world.h"

/* A task's two timers can expire together, with a migration and an enqueue for one of them. */
#define INSIDE_OPS_PER_TASK 4
#define INSIDE_OPS_PER_CPU  8

/* SplitMix64. The bias of the remainder is far below anything that is counted. */
int64_t world_random(struct world *world, int64_t min, int64_t max)
{
	uint64_t bits = world->random_state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return min + (int64_t)((bits ^ bits >> 31) % (uint64_t)(max - min + 1));
}

static struct op stamp(const struct world *world, struct op op)
{
	op.cpu = world->this_cpu->id;
	op.time = world->now;
	return op;
}

void world_emit(struct world *world, struct op op)
{
	op = stamp(world, op);
	world->nr_emitted++;
	if (world->inside)
		world->inside->ops[world->inside->count++] = op;
	else if (!world->stopped)
		world->stopped = !machines_execute(world->machines, &op);
}

static void collect_in(struct world *world, struct op_buffer *buffer)
{
	buffer->count = 0;
	world->inside = buffer;
}

static struct op_list end_collecting(struct world *world)
{
	struct op_list list = { world->inside->ops, world->inside->count };

	world->inside = NULL;
	return list;
}

/* The tree holds keys, not CPUs, and the winner stays in a register on its way up. */
static void play_matches(struct world *world, const struct cpu *cpu)
{
	due_key key = (due_key)cpu->due << 32 | cpu->id;
	uint32_t node = world->nr_cpus + cpu->id;

	for (world->earliest[node] = key; node > 1; world->earliest[node /= 2] = key)
		key = MIN(key, world->earliest[node ^ 1]);
}

void world_update(struct world *world, struct cpu *cpu)
{
	int64_t due = MIN(cpu->next_expiry, cpu->resched_at);

	if (cpu->curr)
		due = MIN(due, cpu->clock + cpu->curr->work_ns);
	if (due == cpu->due)
		return;
	cpu->due = due;
	play_matches(world, cpu);
}

/*
 * Like a cpuidle governor, expect an idle period as long as the last. After a
 * wrong guess, the tick that finds the CPU still idle stops itself.
 */
static void consider_stopping_tick(struct world *world, int64_t expected_idle_ns)
{
	if (expected_idle_ns >= TICK_NS)
		timer_cancel(world, &world->this_cpu->tick);
}

static struct op switch_tasks(struct world *world)
{
	struct op op = { .type = OP_SCHEDULE };
	struct task *next;

	collect_in(world, &world->schedule);
	next = fair_pick_next(world);
	if (!next && world->this_cpu->curr) {
		/* What the pull does to another CPU comes before this operation. */
		world->inside = NULL;
		next = balance_pull(world);
		world->inside = &world->schedule;
		if (next)
			fair_enqueue(world, next);
	}
	op.schedule.inside = end_collecting(world);
	op.schedule.next = next ? next->id : OP_IDLE_TASK;
	op.schedule.slice_end = fair_switch_to(world, next);
	op.schedule.deadline = fair_deadline(world, world->this_cpu);
	return stamp(world, op);
}

static void schedule(struct world *world)
{
	struct cpu *cpu = world->this_cpu;
	struct task *prev = cpu->curr;

	if (!prev && cpu->nr_queued) {
		cpu->last_idle_ns = world->now - cpu->picked_at;
		timer_start_tick(world);
	}
	world_emit(world, switch_tasks(world));

	if (prev && prev->state == TASK_DEAD)
		task_release(world, prev);
	else if (prev && prev->state == TASK_MOVING)
		task_start(world, prev);
	if (!cpu->curr)
		consider_stopping_tick(world, cpu->last_idle_ns);
}

static void timer_interrupt(struct world *world)
{
	struct cpu *cpu = world->this_cpu;
	struct op op = { .type = OP_INTERRUPT }, preemption;
	bool tick_is_due = cpu->tick.cpu && cpu->tick.op.expires <= world->now;

	collect_in(world, &world->interrupt);
	timer_run_expired(world);
	op.interrupt.inside = end_collecting(world);

	/* An idle CPU goes back to its loop first, and schedules from there. */
	if (cpu->curr && cpu->resched_at != NEVER) {
		preemption = switch_tasks(world);
		op.interrupt.schedule = &preemption;
	}
	world_emit(world, op);

	if (tick_is_due && !cpu->nr_queued)
		consider_stopping_tick(world, TICK_NS);
}

static void run_step(struct world *world, struct task *task)
{
	task->step(world, task);
	if (task->state != TASK_RUNNABLE)
		schedule(world);
}

bool world_advance(struct world *world)
{
	struct cpu *cpu = &world->cpus[(uint32_t)world->earliest[1]];

	if (!world->nr_tasks || world->stopped || cpu->due > world->end)
		return false;
	assert(cpu->due >= world->now);
	world->this_cpu = cpu;
	world->now = cpu->due;
	fair_charge(world, cpu);

	if (cpu->next_expiry <= world->now)
		timer_interrupt(world);
	else if (cpu->resched_at <= world->now)
		schedule(world);
	else
		run_step(world, cpu->curr);
	world_update(world, cpu);
	return true;
}

static void init_cpus(struct world *world)
{
	for (uint32_t id = 0; id < world->nr_cpus; id++) {
		struct cpu *cpu = &world->cpus[id];

		*cpu = (struct cpu){ .id = id, .resched_at = NEVER, .due = NEVER };
		timer_init_cpu(cpu);
		balance_init_cpu(world, cpu);
		play_matches(world, cpu);
	}
	world->this_cpu = world->cpus;
}

bool world_init(struct world *world, struct machines *machines, const struct workload_run *run,
		size_t max_tasks)
{
	size_t max_ops = INSIDE_OPS_PER_CPU + INSIDE_OPS_PER_TASK * max_tasks;

	*world = (struct world){
		.machines = machines,
		.end = OP_MAX_TIME,
		.random_state = run->seed,
		.slice_ns = eevdf_base_slice(run->cpus),
		.nr_cpus = run->cpus,
		.cpus = calloc(run->cpus, sizeof(struct cpu)),
		.earliest = calloc(2 * (size_t)run->cpus, sizeof(due_key)),
		.by_load = calloc(1 + max_tasks, sizeof(struct cpu_set)),
		.tasks = calloc(max_tasks, sizeof(struct task)),
		.interrupt.ops = calloc(max_ops, sizeof(struct op)),
		.schedule.ops = calloc(max_ops, sizeof(struct op)),
	};
	if (!world->cpus || !world->earliest || !world->by_load || !world->tasks ||
	    !world->interrupt.ops || !world->schedule.ops)
		return false;

	init_cpus(world);
	for (size_t i = max_tasks; i--;)
		SLIST_INSERT_HEAD(&world->unused, &world->tasks[i], unused_link);
	return true;
}

void world_destroy(struct world *world)
{
	free(world->schedule.ops);
	free(world->interrupt.ops);
	free(world->tasks);
	free(world->by_load);
	free(world->earliest);
	free(world->cpus);
}
