// SPDX-License-Identifier: GPL-2.0-only
/*
 * One CPU's runqueue: EEVDF as in Linux 6.12, for tasks of equal weight. A task is
 * eligible while its virtual runtime is no more than the average, and the
 * eligible task with the earliest deadline runs.
 */
#include "../eevdf.h"
#include "world.h"

/*
 * Linux measures the slice on the runqueue's clock and then reads the timer's,
 * so two requests for the same slice never name quite the same time.
 */
#define MAX_CLOCK_GAP_NS USEC

void fair_charge(struct world *world, struct cpu *cpu)
{
	int64_t ran = world->now - cpu->clock, in_kernel;
	struct task *curr = cpu->curr;

	cpu->clock = world->now;
	if (!curr)
		return;
	in_kernel = MIN(ran, curr->overhead_ns);
	curr->overhead_ns -= in_kernel;
	curr->computed_ns += ran - in_kernel;
	curr->work_ns -= ran;
	curr->vruntime += ran;
	cpu->vruntime_sum += ran;
}

/* It takes effect when the wakeup is over, or the IPI has arrived. */
void fair_resched(struct world *world, struct cpu *cpu)
{
	cpu->resched_at = MIN(cpu->resched_at, world->now + WAKEUP_NS);
	world_update(world, cpu);
}

/* As in Linux, a passed deadline is noticed only when the scheduler looks. */
void fair_update(struct world *world, struct cpu *cpu)
{
	struct task *curr = cpu->curr;

	fair_charge(world, cpu);
	if (!curr || curr->vruntime < curr->deadline)
		return;
	curr->deadline = curr->vruntime + world->slice_ns;
	if (cpu->nr_queued > 1)
		fair_resched(world, cpu);
}

void fair_yield(struct world *world)
{
	struct cpu *cpu = world->this_cpu;

	if (cpu->nr_queued > 1)
		cpu->curr->deadline += world->slice_ns;
	cpu->resched_at = world->now;
}

/* Rounded down, also below zero. */
static int64_t eligibility_limit(const struct cpu *cpu)
{
	return cpu->vruntime_sum / cpu->nr_queued - (cpu->vruntime_sum % cpu->nr_queued < 0);
}

static bool is_eligible(const struct cpu *cpu, const struct task *task)
{
	return task->vruntime * cpu->nr_queued <= cpu->vruntime_sum;
}

static struct tree_node run_node_for(const struct task *task)
{
	return (struct tree_node){ task->deadline, task->arrival, .value = task->vruntime };
}

/* As in Linux, the running task stays out of the tree, since its times keep changing. */
static void enter_trees(struct task *task)
{
	if (task == task->cpu->curr)
		return;
	task->run_node = run_node_for(task);
	tree_insert(&task->cpu->queue, &task->run_node);
	if (!task->delayed)
		balance_add_waiting(task);
}

static void leave_trees(struct task *task)
{
	if (task == task->cpu->curr)
		return;
	tree_erase(&task->cpu->queue, &task->run_node);
	if (!task->delayed)
		balance_remove_waiting(task);
}

static struct task *pick(struct cpu *cpu)
{
	struct tree_node *best = NULL;
	struct task *curr = cpu->curr;

	if (cpu->queue)
		best = tree_first_within(cpu->queue, eligibility_limit(cpu));
	if (curr && curr->arrival && is_eligible(cpu, curr)) {
		struct tree_node own = run_node_for(curr);

		if (curr->state == TASK_RUNNABLE && curr->deadline == cpu->picked_deadline)
			return curr;
		if (!best || tree_before(&own, best))
			return curr;
	}
	return best ? node_entry(best, struct task, run_node) : NULL;
}

/* Returns the end of the running task's slice, if it needs one and has any left. */
static int64_t request_hrtick(struct world *world, struct cpu *cpu)
{
	int64_t end = cpu->picked_at + world->slice_ns;

	if (!cpu->curr || cpu->nr_queued < 2)
		return OP_NO_SLICE;
	if (end < world->now) {
		fair_resched(world, cpu);
		return OP_NO_SLICE;
	}
	end = MAX(end, world->now + MIN_HRTICK_DELAY_NS);
	end += world_random(world, 0, MAX_CLOCK_GAP_NS);
	timer_set_hrtick(world, cpu, end);
	return end;
}

/* Where the new code aims the hrtick. The running task has just been charged. */
int64_t fair_deadline(const struct world *world, const struct cpu *cpu)
{
	if (!cpu->curr || cpu->nr_queued < 2)
		return OP_NO_SLICE;
	return world->now + MAX(cpu->curr->deadline - cpu->curr->vruntime, 0);
}

static void queue_changed(struct world *world, struct cpu *cpu, enum op_type type)
{
	struct op_queue queue = { cpu->id, request_hrtick(world, cpu), fair_deadline(world, cpu) };

	balance_note_load(world, cpu);
	world_emit(world, (struct op){ .type = type, .queue = queue });
}

/* Off a runqueue, the task's deadline is relative to its virtual runtime. */
static void insert(struct world *world, struct cpu *cpu, struct task *task)
{
	int64_t others = cpu->nr_queued;

	/* The task will pull the average its way, so it starts further out by as much. */
	task->vruntime = others ? (cpu->vruntime_sum - task->lag * (others + 1)) / others : 0;
	task->deadline += task->vruntime;

	task->arrival = ++world->last_serial;
	enter_trees(task);
	cpu->nr_queued++;
	cpu->vruntime_sum += task->vruntime;
}

static void erase(const struct world *world, struct cpu *cpu, struct task *task)
{
	int64_t lag = cpu->vruntime_sum / cpu->nr_queued - task->vruntime;
	int64_t limit = MAX(2 * world->slice_ns, TICK_NS);

	/* A delay ends a debt, but earns no credit. */
	task->lag = MAX(-limit, MIN(lag, task->delayed ? 0 : limit));
	task->deadline -= task->vruntime;

	leave_trees(task);
	task->arrival = 0;
	cpu->nr_queued--;
	cpu->vruntime_sum -= task->vruntime;
}

static void set_delayed(struct world *world, struct task *task, bool delayed)
{
	task->cpu->nr_delayed += delayed - task->delayed;
	task->delayed = delayed;
	balance_note_load(world, task->cpu);
}

static void consider_preempting(struct world *world, struct task *woken)
{
	if (!woken->cpu->curr || pick(woken->cpu) == woken)
		fair_resched(world, woken->cpu);
}

void fair_enqueue(struct world *world, struct task *task)
{
	fair_update(world, task->cpu);
	insert(world, task->cpu, task);
	consider_preempting(world, task);
	queue_changed(world, task->cpu, OP_ENQUEUE);
}

void fair_dequeue(struct world *world, struct task *task)
{
	fair_update(world, task->cpu);
	erase(world, task->cpu, task);
	set_delayed(world, task, false);
	queue_changed(world, task->cpu, OP_DEQUEUE);
}

/* The task never left, so it stays on its CPU and the hrtick is not told. */
void fair_requeue_delayed(struct world *world, struct task *task)
{
	struct cpu *cpu = task->cpu;

	fair_update(world, cpu);
	if (is_eligible(cpu, task)) {
		erase(world, cpu, task);
		task->deadline = world->slice_ns;
		insert(world, cpu, task);
	}
	balance_add_waiting(task);
	set_delayed(world, task, false);
	consider_preempting(world, task);
}

struct task *fair_pick_next(struct world *world)
{
	struct cpu *cpu = world->this_cpu;
	struct task *prev = cpu->curr, *next;

	fair_update(world, cpu);
	if (prev && prev->state != TASK_RUNNABLE) {
		if (prev->state == TASK_DEAD || prev->state == TASK_MOVING ||
		    is_eligible(cpu, prev))
			fair_dequeue(world, prev);
		else
			set_delayed(world, prev, true);
	}
	while ((next = pick(cpu)) && next->delayed)
		fair_dequeue(world, next);
	return next;
}

static void set_curr(struct world *world, struct cpu *cpu, struct task *next)
{
	struct task *prev = cpu->curr;

	if (next == prev)
		return;
	if (next)
		leave_trees(next);
	cpu->curr = next;
	if (prev && prev->arrival)
		enter_trees(prev);
	balance_note_load(world, cpu);
}

int64_t fair_switch_to(struct world *world, struct task *next)
{
	struct cpu *cpu = world->this_cpu;

	if (next && next != cpu->curr) {
		task_add_overhead(next, SWITCH_NS);
		if (next->spin_until)
			next->work_ns = MAX(next->spin_until - world->now, next->overhead_ns);
		cpu->picked_deadline = next->deadline;
	}
	if (next != cpu->curr || (next && cpu->picked_at + world->slice_ns <= world->now))
		cpu->picked_at = world->now;
	set_curr(world, cpu, next);
	cpu->resched_at = NEVER;

	timer_set_hrtick(world, cpu, OP_NO_SLICE);
	return request_hrtick(world, cpu);
}
