// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which CPU a task goes to. All CPUs share one cache, and the load of a CPU is
 * the number of its runnable tasks.
 */
#include "world.h"

/* Linux stops searching for an idle CPU when the machine is about this busy. */
#define SEARCH_BELOW_PERCENT 85

#define NO_CPU UINT32_MAX

static void set_assign(struct cpu_set *set, uint32_t cpu, bool member)
{
	uint64_t bit = UINT64_C(1) << cpu % 64;

	if (member == !!(set->words[cpu / 64] & bit))
		return;
	set->words[cpu / 64] ^= bit;
	set->count += member ? 1 : -1;
}

/* The first CPU at or after @start, wrapping around, that is in both sets. @mask may be NULL. */
static uint32_t next_cpu(const struct world *world, const struct cpu_set *set, const uint64_t *mask,
			 uint32_t start)
{
	uint32_t nr_words = howmany(world->nr_cpus, 64), word = start / 64;
	uint64_t wanted = UINT64_MAX << start % 64;

	/* The first word comes up again, for the CPUs before @start. */
	for (uint32_t i = 0; i <= nr_words; i++) {
		uint64_t bits = set->words[word] & (mask ? mask[word] : UINT64_MAX) & wanted;

		if (bits)
			return word * 64 + __builtin_ctzll(bits);
		word = word + 1 < nr_words ? word + 1 : 0;
		wanted = UINT64_MAX;
	}
	return NO_CPU;
}

static uint32_t allowed_after(const struct world *world, const struct task *task, uint32_t id)
{
	return next_cpu(world, &world->all, task->allowed, (id + 1) % world->nr_cpus);
}

static uint32_t load(const struct cpu *cpu)
{
	return cpu->nr_queued - cpu->nr_delayed;
}

void balance_note_load(struct world *world, struct cpu *cpu)
{
	set_assign(&world->idle, cpu->id, cpu->nr_queued == 0);
	set_assign(&world->overloaded, cpu->id, load(cpu) > 1 && cpu->movable);
	if (cpu->noted_load == load(cpu))
		return;

	set_assign(&world->by_load[cpu->noted_load], cpu->id, false);
	set_assign(&world->by_load[load(cpu)], cpu->id, true);
	cpu->noted_load = load(cpu);
	world->least_load = MIN(world->least_load, load(cpu));
	while (!world->by_load[world->least_load].count)
		world->least_load++;
}

void balance_init_cpu(struct world *world, struct cpu *cpu)
{
	set_assign(&world->all, cpu->id, true);
	set_assign(&world->idle, cpu->id, true);
	set_assign(&world->by_load[0], cpu->id, true);
}

void balance_add_waiting(struct task *task)
{
	if (task->pinned)
		return;
	task->move_node = (struct tree_node){ (intptr_t)task->allowed, .serial = task->arrival };
	tree_insert(&task->cpu->movable, &task->move_node);
}

void balance_remove_waiting(struct task *task)
{
	if (!task->pinned)
		tree_erase(&task->cpu->movable, &task->move_node);
}

bool balance_is_pinned(const struct world *world, const struct task *task)
{
	uint32_t one = allowed_after(world, task, 0);

	return allowed_after(world, task, one) == one;
}

/* Among the CPUs that @task may use. Of equals, it is the first from this CPU on. */
static struct cpu *least_loaded(struct world *world, const struct task *task)
{
	uint32_t start = world->this_cpu->id, first;
	struct cpu *best;

	first = next_cpu(world, &world->by_load[world->least_load], task->allowed, start);
	if (first != NO_CPU)
		return &world->cpus[first];

	first = next_cpu(world, &world->all, task->allowed, start);
	best = &world->cpus[first];
	for (uint32_t id = allowed_after(world, task, first); id != first;
	     id = allowed_after(world, task, id)) {
		if (load(&world->cpus[id]) < load(best))
			best = &world->cpus[id];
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
		return &world->cpus[next_cpu(world, &world->idle, NULL, target->id)];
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

/*
 * The task that has waited longest on @cpu, of those that pass @test. Tasks with
 * one affinity pass or fail together, so only the first of each is asked.
 */
static struct task *first_movable(struct world *world, const struct cpu *cpu,
				  bool (*test)(struct world *world, const struct task *task))
{
	struct task *first = NULL;

	for (struct tree_node *node = tree_first_from(cpu->movable, INT64_MIN); node;
	     node = tree_first_from(cpu->movable, node->key + 1)) {
		struct task *task = node_entry(node, struct task, move_node);

		if ((!first || task->arrival < first->arrival) && test(world, task))
			first = task;
	}
	return first;
}

/* The caller enqueues it. */
static struct task *move(struct world *world, struct task *task, struct cpu *to)
{
	fair_dequeue(world, task);
	migrate(world, task, to);
	return task;
}

static bool may_run_here(struct world *world, const struct task *task)
{
	return task_may_run_on(task, world->this_cpu);
}

/* For a CPU that is about to go idle. */
struct task *balance_pull(struct world *world)
{
	uint32_t from = world->this_cpu->id;

	for (uint32_t i = 0; i < world->overloaded.count; i++) {
		struct task *task;

		from = next_cpu(world, &world->overloaded, NULL, (from + 1) % world->nr_cpus);
		task = first_movable(world, &world->cpus[from], may_run_here);
		if (task)
			return move(world, task, world->this_cpu);
	}
	return NULL;
}

static bool is_better_off_elsewhere(struct world *world, const struct task *task)
{
	return load(least_loaded(world, task)) + 1 < load(task->cpu);
}

/* At the tick. It stands for periodic balancing, that of CPUs without a tick included. */
void balance_push(struct world *world)
{
	struct task *task = first_movable(world, world->this_cpu, is_better_off_elsewhere);

	if (task)
		fair_enqueue(world, move(world, task, least_loaded(world, task)));
}
