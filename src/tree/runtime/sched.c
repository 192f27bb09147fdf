// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tree's scheduler core, with one scheduling class that picks whichever task
 * the scenario names. No stack is switched: __schedule() runs above the tasks,
 * and returns with the next one as current.
 */
#if HAVE_const_debug
#include <linux/mmu_context.h>

#include <kernel/sched/sched.h>

#include "runtime.h"

/* Without SCHED_DEBUG this tree's features are constants. */
#undef sched_feat
#define sched_feat(x)                                       \
	((sysctl_sched_features & BIT(__SCHED_FEAT_##x)) || \
	 (__SCHED_FEAT_##x == __SCHED_FEAT_HRTICK && tree_hooks.slice_ended))
#endif

#include <kernel/sched/core.c>

#include "runtime.h"

static struct task_struct *named_tasks[NR_CPUS];

static __peek struct task_struct *swap_named_task(struct task_struct *task)
{
	swap(named_tasks[check_this_cpu()], task);
	return task;
}

static struct task_struct *pick_named_task(void)
{
	struct task_struct *next = swap_named_task(NULL) ?: tree_hooks.pick();

	tree_hook(picked, next);
	return next;
}

#if HAVE_pick_next_task_fair
struct task_struct *pick_next_task_fair(struct rq *rq, struct task_struct *prev,
					struct rq_flags *rf)
#else
struct task_struct *pick_task_fair(struct rq *rq, struct rq_flags *rf)
#endif
{
	return pick_named_task();
}

static bool agree(void)
{
	return true;
}

static void task_tick(struct rq *rq, struct task_struct *curr, int queued)
{
	if (queued)
		tree_hook(slice_ended);
}

/* The casts let one function serve whatever arguments a version passes. */
const struct sched_class fair_sched_class = {
	.enqueue_task = (void *)agree,
	.dequeue_task = (void *)agree,
	.wakeup_preempt = (void *)agree,
	.put_prev_task = (void *)agree,
	.set_next_task = (void *)agree,
	.task_tick = task_tick,
};

#ifndef TREE_NATIVE
struct task_struct *__switch_to_asm(struct task_struct *prev, struct task_struct *next)
{
	layer_set_current(next);
	tree_hook(switched, next);
	return prev;
}
#endif

void tree_sched_fork(struct task_struct *task)
{
	task->sched_class = &fair_sched_class;
	task->on_rq = TASK_ON_RQ_QUEUED;
	task_thread_info(task)->cpu = check_this_cpu();
	task->wake_cpu = check_this_cpu();
}

void tree_sched_init_cpu(unsigned int cpu, struct task_struct *idle)
{
	struct rq *rq = cpu_rq(cpu);

	raw_spin_lock_init(&rq->__lock);
	rq->cpu = cpu;
	rq->idle = idle;
	rq->curr = idle;
#if HAVE_donor
	rq->donor = idle;
#endif
#if HAVE_next_class
	rq->next_class = &fair_sched_class;
#endif
	idle->on_cpu = 1;
	layer_set_current(idle);
}

void tree_wake_up_new_task(struct task_struct *task)
{
	struct rq_flags rf;

	task_rq_unlock(task_rq_lock(task, &rf), task, &rf);
}

/* Whoever locks a runqueue next starts these afresh, so they would only split equal states. */
static __peek void forget_clock_flags(void)
{
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		if (!tree_rq_is_locked(cpu))
			cpu_rq(cpu)->clock_update_flags = 0;
	}
}

/* A counter that only grows would make every state a new one. */
static __peek void forget_statistics(struct rq *rq, struct task_struct *prev,
				     struct task_struct *next)
{
	forget_clock_flags();
	rq->nr_switches = 0;
	prev->nivcsw = 0;
	next->se.nr_migrations = 0;
}

static void pull_task(struct task_struct *task, unsigned int cpu)
{
	struct rq *rq = cpu_rq(adapter_task_cpu(task));
	struct rq_flags rf;

	rq_lock_irq(rq, &rf);
	update_rq_clock(rq);
	rq = move_queued_task(rq, &rf, task, cpu);
	rq_unlock_irq(rq, &rf);
}

void adapter_switch_to(struct task_struct *next)
{
	struct task_struct *prev = current;
	unsigned int cpu = check_this_cpu();

	preempt_disable();
	if (adapter_task_cpu(next) != cpu)
		pull_task(next, cpu);
	swap_named_task(next);
	__schedule(SM_PREEMPT);
	forget_statistics(cpu_rq(cpu), prev, next);
	preempt_enable();
	if (check_task_activity(next) == TASK_RESTING)
		tree_return_to_user();
}

/* With preemption off, once. */
void tree_schedule(void)
{
	struct task_struct *prev = current;

	__schedule(SM_PREEMPT);
	forget_statistics(this_rq(), prev, current);
}

void tree_hrtick_init(unsigned int cpu)
{
#if !HAVE_const_debug
	sysctl_sched_features |= BIT(__SCHED_FEAT_HRTICK);
#endif
#if HAVE_hrtick_rq_init
	hrtick_rq_init(cpu_rq(cpu));
#endif
}

void adapter_set_affinity(struct task_struct *task, unsigned long cpus)
{
	struct cpumask mask = { { cpus & adapter_possible_cpus() } };
	struct affinity_context context = { .new_mask = &mask };
	struct rq_flags rf;
	struct rq *rq = task_rq_lock(task, &rf);

	set_cpus_allowed_common(task, &context);
	task_rq_unlock(rq, task, &rf);
	tree_return_to_user();
}

__peek struct task_struct *adapter_idle_task(unsigned int cpu)
{
	return cpu_rq(cpu)->idle;
}

__peek unsigned int adapter_task_cpu(const struct task_struct *task)
{
	return task->thread_info.cpu;
}

__peek unsigned long adapter_task_affinity(const struct task_struct *task)
{
	return task->cpus_mask.bits[0];
}

__peek bool adapter_task_is_migrating(const struct task_struct *task)
{
	return task->on_rq == TASK_ON_RQ_MIGRATING;
}

__peek bool tree_rq_is_locked(unsigned int cpu)
{
	return ((const struct layer_lock *)&cpu_rq(cpu)->__lock)->owner;
}

__peek bool adapter_holds_rq_of(const struct task_struct *task)
{
	return tree_holds(&cpu_rq(adapter_task_cpu(task))->__lock);
}

/* As with DEBUG_PREEMPT. A scenario's setup runs with nothing beside it. */
__peek bool tree_cannot_migrate(void)
{
	return !preemptible() || current == adapter_idle_task(check_this_cpu()) || check_is_setup();
}
