// SPDX-License-Identifier: GPL-2.0-only
#include "tasks.h"

struct model_task model_tasks[CHECK_MAX_TASKS];

/* Tasks that exist or are being made. */
static unsigned int nr_spawned;

/* There is one worker thread. */
static bool worker_busy;

void model_boot(void)
{
	adapter_boot(BIT(check_nr_cpus()) - 1);
}

bool model_can_spawn(void)
{
	return nr_spawned < check_nr_tasks();
}

unsigned int model_spawn(struct task_struct *parent, enum spawn_kind kind)
{
	struct task_struct *child;

	nr_spawned++;
	child = adapter_fork(parent, kind);
	model_tasks[check_task_number(child)].task = child;
	return check_task_number(child);
}

void model_exit(void)
{
	unsigned int number = model_current();

	adapter_exit();
	model_tasks[number].dead = true;
}

static bool can_reap(unsigned int number)
{
	const struct model_task *model = &model_tasks[number];

	return model->dead && !model->on_cpu && !model->pins && adapter_grace_period_is_over();
}

static void reap(unsigned int number)
{
	struct model_task *model = &model_tasks[number];
	struct task_struct *task = model->task;

	if (!can_reap(number))
		return;
	*model = (struct model_task){ 0 };
	adapter_release(task);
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
	unsigned int number = check_task_number(layer_current());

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
	unsigned int cpu = adapter_task_cpu(task);

	return check_cpu_current(cpu) == task && !check_cpu_nesting(cpu) &&
	       check_task_activity(task) == TASK_RESTING;
}

unsigned int model_task_guards(const struct task_struct *task)
{
	unsigned int number = check_task_number(task), cpu = check_this_cpu();
	bool picked = false;
	bool migrating = adapter_task_is_migrating(task);
	bool locked = !migrating && adapter_holds_rq_of(task);
	bool still = locked && check_cpu_current(adapter_task_cpu(task)) != task;

	if (task == layer_current())
		still = layer_irqs_disabled();
	if (number < check_nr_tasks()) {
		/* A child that has not been woken. */
		still |= !model_tasks[number].task;
		picked = model_tasks[number].on_cpu == cpu + 1 && check_in_switch();
		/* No lock covers it, so whoever moves it has it alone. */
		still |= picked && migrating;
	}
	return (locked ? BIT(TASK_GUARD_RQ) : 0) | (still ? BIT(TASK_GUARD_STILL) : 0) |
	       (picked ? BIT(TASK_GUARD_PICKED) : 0);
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
	return number == IDLE_TASK ? adapter_idle_task(check_this_cpu()) : model_tasks[number].task;
}

void model_switch_to(unsigned int number)
{
	unsigned int prev = model_current(), cpu = check_this_cpu();
	struct task_struct *next = task_of(number);

	if (number != IDLE_TASK)
		model_tasks[number].on_cpu = cpu + 1;
	adapter_switch_to(next);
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
	return (adapter_task_affinity(model->task) & adapter_online_cpus()) >> cpu & 1;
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
	return can_run_here(number) && !is_busy(layer_current()) &&
	       check_task_activity(task_of(number)) == TASK_RESTING;
}

static enum op_chance preempt_enabled(unsigned int number)
{
	return can_run_here(number) && is_busy(layer_current()) && is_worth_running(number);
}

/* A task that has exited gives way, so that queued work has somewhere to run. */
static enum op_chance resume_enabled(unsigned int number)
{
	if (!can_run_here(number) || is_busy(layer_current()))
		return OP_NO;
	if (has_work_in_hand(number))
		return OP_MUST;
	return number == IDLE_TASK && !model_current_is_alive() && adapter_work_is_pending() ?
		       OP_MUST :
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
			 check_task_activity(layer_current()) != TASK_RESTING;

	check_irq_acknowledge(vector);
	adapter_interrupt(vector, in_kernel);
}

static const char *vector_name(unsigned int vector)
{
	return vector == ADAPTER_IRQ_WORK ? "irq_work" : "call function";
}

const struct check_op op_take_ipi = {
	.name = "interrupt",
	.kind = OP_INTERRUPT,
	.nr_args = ADAPTER_NR_IPIS,
	.enabled = ipi_enabled,
	.run = take_ipi,
	.arg_name = vector_name,
};

/* Any task stands in for the worker thread, the idle task and the mm's own members included. */
static enum op_chance work_enabled(unsigned int arg)
{
	if (worker_busy || !adapter_work_is_pending() || !model_cpu_is_online())
		return OP_NO;
	return model_current() == IDLE_TASK || model_current_is_alive() ? OP_MUST : OP_NO;
}

static void run_work(unsigned int arg)
{
	worker_busy = true;
	adapter_run_work();
	worker_busy = false;
}

const struct check_op op_run_work = {
	.name = "run work",
	.kind = OP_TASK,
	.enabled = work_enabled,
	.run = run_work,
};

/* A task whose last reference went while somebody was reading under RCU. */
static enum op_chance reap_enabled(unsigned int number)
{
	return check_this_cpu() == __ffs(adapter_possible_cpus()) && can_reap(number) ? OP_MUST :
											OP_NO;
}

const struct check_op op_reap = {
	.name = "free after a grace period",
	.kind = OP_INSTANT,
	.nr_args = CHECK_MAX_TASKS,
	.per_task = true,
	.enabled = reap_enabled,
	.run = reap,
	.arg_name = model_task_name,
};

void model_check_no_leak(void)
{
	const char *leaked = check_find_leak();

	if (leaked)
		env_violation("LEAK", "a %s is never freed", leaked);
}
