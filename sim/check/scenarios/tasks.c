// SPDX-License-Identifier: GPL-2.0-only
#include "tasks.h"

struct model_task model_tasks[CHECK_MAX_TASKS];

/* Tasks that exist or are being made. */
static unsigned int nr_spawned;

/* There is one worker thread. */
static bool worker_busy;

void model_boot(void)
{
	if (env_boot(check_nr_cpus(), check_features_off()))
		env_fatal("SETUP", "the machine does not boot");
}

void model_boot_mask(const struct cpumask *possible)
{
	if (env_boot_mask(possible, check_features_off()))
		env_fatal("SETUP", "the machine does not boot");
}

bool model_can_spawn(void)
{
	return nr_spawned < check_nr_tasks();
}

unsigned int model_spawn(struct task_struct *parent, enum clone_kind kind)
{
	struct task_struct *child;
	struct rq_flags rf;

	nr_spawned++;
	child = copy_process(parent, kind);
	/* wake_up_new_task(): whoever runs the child has seen how it was set up. */
	task_rq_unlock(task_rq_lock(child, &rf), child, &rf);
	model_tasks[check_task_number(child)].task = child;
	return check_task_number(child);
}

void model_exit(void)
{
	unsigned int number = model_current();

	do_exit();
	model_tasks[number].dead = true;
}

static void reap(unsigned int number)
{
	struct model_task *model = &model_tasks[number];
	struct task_struct *task = model->task;

	if (!model->dead || model->on_cpu || model->pins)
		return;
	*model = (struct model_task){ 0 };
	release_task(task);
	nr_spawned--;
}

void model_pin(unsigned int number)
{
	model_tasks[number].pins++;
}

void model_unpin(unsigned int number)
{
	model_tasks[number].pins--;
	reap(number);
}

unsigned int model_current(void)
{
	unsigned int number = check_task_number(current);

	return number < check_nr_tasks() ? number : IDLE_TASK;
}

bool model_current_is_alive(void)
{
	unsigned int number = model_current();

	return number != IDLE_TASK && !model_tasks[number].dead;
}

bool model_task_at_rest_on_cpu(unsigned int number)
{
	const struct task_struct *task = model_tasks[number].task;

	return check_cpu_current(task->cpu) == task && !check_cpu_nesting(task->cpu) &&
	       check_task_activity(task) == TASK_RESTING;
}

unsigned int model_task_guards(const struct task_struct *task)
{
	unsigned int number = check_task_number(task), cpu = check_this_cpu();
	bool picked = false;
	bool locked = !task->migrating && lockdep_is_held(&cpu_rq(task->cpu)->__lock);
	bool still = locked && check_cpu_current(task->cpu) != task;

	if (task == current)
		still = irqs_disabled();
	if (number < check_nr_tasks()) {
		/* A child that has not been woken. */
		still |= !model_tasks[number].task;
		picked = model_tasks[number].on_cpu == cpu + 1 && check_cpu_nesting(cpu) == 1;
	}
	return locked << TASK_GUARD_RQ | still << TASK_GUARD_STILL | picked << TASK_GUARD_PICKED;
}

const char *model_task_name(unsigned int number)
{
	static const char *const names[] = { "T0", "T1", "T2", "T3",  "T4",  "T5",  "T6",
					     "T7", "T8", "T9", "T10", "T11", "idle" };

	_Static_assert(ARRAY_SIZE(names) == IDLE_TASK + 1, "a name for each task");
	return names[number];
}

static struct task_struct *task_of(unsigned int number)
{
	return number == IDLE_TASK ? cpu_rq(check_this_cpu())->idle : model_tasks[number].task;
}

/*
 * Linux finds a task to pull under its runqueue's lock, and so never reads a stale CPU from it.
 * With the reductions, TASK_GUARD_PICKED has that effect and saves the step.
 */
static void pull_task(struct task_struct *task, unsigned int cpu)
{
	if (!check_is_reduced()) {
		struct rq *rq = cpu_rq(task->cpu);

		raw_spin_rq_lock_irq(rq);
		raw_spin_rq_unlock_irq(rq);
	}
	move_queued_task(task, cpu);
}

void model_switch_to(unsigned int number)
{
	unsigned int prev = model_current(), cpu = check_this_cpu();
	struct task_struct *next = task_of(number);

	if (number != IDLE_TASK)
		model_tasks[number].on_cpu = cpu + 1;
	if (next->cpu != cpu)
		pull_task(next, cpu);
	schedule_to(next);
	if (prev == IDLE_TASK)
		return;
	model_tasks[prev].on_cpu = 0;
	reap(prev);
}

static bool can_run_here(unsigned int number)
{
	const struct model_task *model = &model_tasks[number % IDLE_TASK];
	unsigned int cpu;

	if (number == IDLE_TASK)
		return model_current() != IDLE_TASK;
	if (!model->task || model->on_cpu || model->dead)
		return false;
	cpu = check_this_cpu();
	return (model->task->cpus_mask.bits[0] & cpu_online_mask->bits[0]) >> cpu & 1;
}

static bool is_busy(const struct task_struct *task)
{
	return check_task_activity(task) == TASK_BUSY;
}

static bool has_work_in_hand(unsigned int number)
{
	enum task_activity activity = check_task_activity(task_of(number));

	return activity == TASK_BUSY || activity == TASK_SPINNING;
}

/* Switching to a task that is blocked would change nothing but the size of the search. */
static bool is_worth_running(unsigned int number)
{
	return check_task_activity(task_of(number)) != TASK_BLOCKED;
}

static enum op_chance switch_enabled(unsigned int number)
{
	return can_run_here(number) && !is_busy(current) &&
	       check_task_activity(task_of(number)) == TASK_RESTING;
}

static enum op_chance preempt_enabled(unsigned int number)
{
	return can_run_here(number) && is_busy(current) && is_worth_running(number);
}

/* A task that has exited gives way, so that queued work has somewhere to run. */
static enum op_chance resume_enabled(unsigned int number)
{
	if (!can_run_here(number) || is_busy(current))
		return OP_NO;
	if (has_work_in_hand(number))
		return OP_MUST;
	return number == IDLE_TASK && !model_current_is_alive() && env_work_pending() ? OP_MUST :
											OP_NO;
}

#define SWITCH_OP(op_name, op_enabled)                                                           \
	{                                                                                        \
		.name = op_name, .kind = OP_PREEMPT, .nr_args = IDLE_TASK + 1, .per_task = true, \
		.enabled = op_enabled, .run = model_switch_to, .arg_name = model_task_name,      \
	}

const struct check_op op_switch = SWITCH_OP("switch", switch_enabled);
const struct check_op op_preempt = SWITCH_OP("preempt", preempt_enabled);
const struct check_op op_resume = SWITCH_OP("resume", resume_enabled);

static enum op_chance ipi_enabled(unsigned int vector)
{
	return check_irq_raised(check_this_cpu(), vector) ? OP_MUST : OP_NO;
}

static void take_ipi(unsigned int vector)
{
	bool in_kernel = check_cpu_nesting(check_this_cpu()) > 1 ||
			 check_task_activity(current) != TASK_RESTING;

	check_irq_acknowledge(vector);
	env_interrupt(vector, in_kernel ? IRQ_FROM_KERNEL : env_resting_origin());
}

static const char *vector_name(unsigned int vector)
{
	return vector == IRQ_WORK_VECTOR ? "irq_work" : "call function";
}

const struct check_op op_take_ipi = {
	.name = "interrupt",
	.kind = OP_INTERRUPT,
	.nr_args = IRQ_WORK_VECTOR + 1,
	.enabled = ipi_enabled,
	.run = take_ipi,
	.arg_name = vector_name,
};

/* Any task stands in for the worker thread, the idle task and the mm's own members included. */
static enum op_chance work_enabled(unsigned int arg)
{
	if (worker_busy || !env_work_pending())
		return OP_NO;
	return model_current() == IDLE_TASK || model_current_is_alive() ? OP_MUST : OP_NO;
}

static void run_work(unsigned int arg)
{
	worker_busy = true;
	env_run_work();
	worker_busy = false;
}

const struct check_op op_run_work = {
	.name = "run work",
	.kind = OP_TASK,
	.enabled = work_enabled,
	.run = run_work,
};
