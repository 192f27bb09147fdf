// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which CPU a task goes to. All CPUs share one cache, and the load of a CPU is
 * the number of its runnable tasks.
 */
#include "world.h"

/* Linux stops searching for an idle CPU when the machine is about this busy. */
#define SEARCH_BELOW_PERCENT 85

static void set_assign(struct cpu_set *set, uint32_t cpu, bool member)
{
	uint64_t bit = UINT64_C(1) << cpu % 64;

	if (member == !!(set->words[cpu / 64] & bit))
		return;
	set->words[cpu / 64] ^= bit;
	set->count += member ? 1 : -1;
}

/* The first member at or after @start, wrapping around. The set is not empty. */
static struct cpu *set_next(struct world *world, const struct cpu_set *set, const struct cpu *start)
{
	uint32_t word = start->id / 64;
	uint64_t bits = set->words[word] & UINT64_MAX << start->id % 64;

	while (!bits) {
		word = (word + 1) % howmany(world->nr_cpus, 64);
		bits = set->words[word];
	}
	return &world->cpus[word * 64 + __builtin_ctzll(bits)];
}

static uint32_t load(const struct cpu *cpu)
{
	return cpu->nr_queued - cpu->nr_delayed;
}

void balance_note_load(struct world *world, const struct cpu *cpu)
{
	set_assign(&world->idle, cpu->id, cpu->nr_queued == 0);
	set_assign(&world->overloaded, cpu->id, load(cpu) > 1);
}

/* Among the CPUs that @task may use. */
static struct cpu *least_loaded(struct world *world, const struct task *task)
{
	struct cpu *best = NULL;

	for (uint32_t i = 0; i < world->nr_cpus && (!best || load(best)); i++) {
		struct cpu *cpu = &world->cpus[(world->this_cpu->id + i) % world->nr_cpus];

		if (task_may_run_on(task, cpu) && (!best || load(cpu) < load(best)))
			best = cpu;
	}
	return best;
}

/* The waker's CPU or the task's last one. With @sync, the waker is expected to sleep soon. */
static struct cpu *wake_affine(struct cpu *this_cpu, struct cpu *prev, bool sync)
{
	if (!this_cpu->nr_queued)
		return prev->nr_queued ? this_cpu : prev;
	if (sync && load(this_cpu) == 1)
		return this_cpu;
	return load(this_cpu) < load(prev) + sync ? this_cpu : prev;
}

static struct cpu *select_idle_sibling(struct world *world, struct cpu *target, struct cpu *prev)
{
	uint32_t busy = world->nr_cpus - world->idle.count;

	if (!target->nr_queued)
		return target;
	if (!prev->nr_queued)
		return prev;
	if (busy * 100 < world->nr_cpus * SEARCH_BELOW_PERCENT)
		return set_next(world, &world->idle, target);
	return target;
}

static void migrate(struct world *world, struct task *task, struct cpu *to)
{
	if (task->cpu == to)
		return;
	task->cpu = to;
	world_emit(world, (struct op){ .type = OP_MIGRATE, .migrate = { task->id, to->id } });
}

void balance_place(struct world *world, struct task *task, bool sync)
{
	struct cpu *prev = task->cpu, *to = NULL;

	if (task->state != TASK_NEW)
		to = select_idle_sibling(world, wake_affine(world->this_cpu, prev, sync), prev);
	migrate(world, task, to && task_may_run_on(task, to) ? to : least_loaded(world, task));
}

static bool is_waiting(const struct task *task)
{
	return task != task->cpu->curr && !task->delayed;
}

/* The caller enqueues it. */
static struct task *move(struct world *world, struct task *task, struct cpu *to)
{
	fair_dequeue(world, task);
	migrate(world, task, to);
	return task;
}

/* For a CPU that is about to go idle. */
struct task *balance_pull(struct world *world)
{
	struct cpu *cpu = world->this_cpu, *from = cpu;

	for (uint32_t i = 0; i < world->overloaded.count; i++) {
		struct task *task;

		from = set_next(world, &world->overloaded,
				&world->cpus[(from->id + 1) % world->nr_cpus]);
		TAILQ_FOREACH(task, &from->queue, link) {
			if (is_waiting(task) && task_may_run_on(task, cpu))
				return move(world, task, cpu);
		}
	}
	return NULL;
}

/* At the tick. It stands for periodic balancing, that of CPUs without a tick included. */
void balance_push(struct world *world)
{
	struct cpu *cpu = world->this_cpu;
	const struct task *tried = NULL;
	struct task *task;

	TAILQ_FOREACH(task, &cpu->queue, link) {
		struct cpu *to;

		if (!is_waiting(task) || (tried && tried->allowed == task->allowed))
			continue;
		tried = task;
		to = least_loaded(world, task);
		if (load(to) + 1 < load(cpu)) {
			fair_enqueue(world, move(world, task, to));
			return;
		}
		/* No other task has a better choice than one that may go anywhere. */
		if (!task->allowed)
			return;
	}
}
