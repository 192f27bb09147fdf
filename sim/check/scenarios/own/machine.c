// SPDX-License-Identifier: GPL-2.0-only
/* adapter.h for the project's own sources, which run on src/env. */
#include <adapter.h>
#include <env.h>
#include <scenario.h>

_Static_assert(ADAPTER_CALL_FUNCTION == (int)CALL_FUNCTION_VECTOR &&
		       ADAPTER_IRQ_WORK == (int)IRQ_WORK_VECTOR,
	       "the same vectors");

/* A CPU's dynamic data is a csd for each CPU, and a little more. */
const struct check_adapter check_adapter = { .alignment = 8, .percpu_bytes = 80 };

void adapter_boot(unsigned long possible)
{
	struct cpumask mask = { { possible } };

	if (env_boot_mask(&mask, check_features_off()))
		env_fatal("SETUP", "the machine does not boot");
}

void adapter_cpu_offline(void)
{
	env_cpu_offline();
}

void adapter_cpu_online(void)
{
	env_cpu_online();
}

struct task_struct *adapter_fork(struct task_struct *parent, enum spawn_kind kind)
{
	static const enum clone_kind kinds[] = {
		[SPAWN_PROCESS] = CLONE_KIND_PROCESS,
		[SPAWN_THREAD] = CLONE_KIND_THREAD,
		[SPAWN_USER_WORKER] = CLONE_KIND_USER_WORKER,
		[SPAWN_KTHREAD] = CLONE_KIND_KTHREAD,
	};
	struct task_struct *child = copy_process(parent, kinds[kind]);
	struct rq_flags rf;

	/* wake_up_new_task(): whoever runs the child has seen how it was set up. */
	task_rq_unlock(task_rq_lock(child, &rf), child, &rf);
	return child;
}

int adapter_exec(bool fails)
{
	return do_execve(fails);
}

void adapter_exit(void)
{
	do_exit();
}

void adapter_release(struct task_struct *task)
{
	release_task(task);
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

void adapter_switch_to(struct task_struct *next)
{
	if (next->cpu != check_this_cpu())
		pull_task(next, check_this_cpu());
	schedule_to(next);
}

void adapter_set_affinity(struct task_struct *task, unsigned long cpus)
{
	struct cpumask mask = { { cpus } };

	set_cpus_allowed_ptr(task, &mask);
}

void adapter_interrupt(unsigned int vector, bool in_kernel)
{
	env_interrupt(vector, in_kernel ? IRQ_FROM_KERNEL : env_resting_origin());
}

void adapter_run_work(void)
{
	env_run_work();
}

unsigned long adapter_possible_cpus(void)
{
	return cpu_possible_mask->bits[0];
}

unsigned long adapter_online_cpus(void)
{
	return cpu_online_mask->bits[0];
}

struct task_struct *adapter_idle_task(unsigned int cpu)
{
	return cpu_rq(cpu)->idle;
}

unsigned int adapter_task_cpu(const struct task_struct *task)
{
	return task->cpu;
}

unsigned long adapter_task_affinity(const struct task_struct *task)
{
	return task->cpus_mask.bits[0];
}

struct mm_struct *adapter_task_mm(const struct task_struct *task)
{
	return task->mm;
}

bool adapter_is_user_worker(const struct task_struct *task)
{
	return task->flags & PF_USER_WORKER;
}

bool adapter_task_is_migrating(const struct task_struct *task)
{
	return task->migrating;
}

bool adapter_holds_rq_of(const struct task_struct *task)
{
	return lockdep_is_held(&cpu_rq(task->cpu)->__lock);
}

bool adapter_work_is_pending(void)
{
	return env_work_pending();
}

/* The code has no RCU readers. */
bool adapter_grace_period_is_over(void)
{
	return true;
}
