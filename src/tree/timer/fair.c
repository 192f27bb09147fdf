// SPDX-License-Identifier: GPL-2.0-only
/*
 * A model of where the fair class calls the core's hrtick: on every pick, and on
 * an enqueue while none is active. The runqueue's own counts stay zero.
 */
#include <linux/mmu_context.h>

#include <kernel/sched/sched.h>

#include "timer_tree.h"

/* Each is covered by its runqueue's lock. */
static struct fair_queue {
	unsigned int nr_queued;
	s64 slice_left; /* from the pick until the core asks */
} queues[NR_CPUS];

__peek struct hrtimer *tree_hrtick(unsigned int cpu)
{
	return &cpu_rq(cpu)->hrtick_timer;
}

__peek void timer_adapter_set_nr_queued(unsigned int cpu, unsigned int nr_queued)
{
	queues[cpu].nr_queued = nr_queued;
}

static __peek bool needs_hrtick(unsigned int cpu)
{
	return world->slices && queues[cpu].nr_queued > 1;
}

/* Such a tree's features are constants, and HRTICK is on only in the runtime's core.c. */
#if HAVE_const_debug
#define hrtick_enabled_fair hrtick_enabled
#endif

#if !HAVE_hrtick_active
#define hrtick_active(rq) hrtimer_active(&(rq)->hrtick_timer)
#endif

static void start_slice(struct rq *rq, s64 left)
{
	if (needs_hrtick(cpu_of(rq)) && hrtick_enabled_fair(rq))
		hrtick_start(rq, max(left, 0));
}

#if HAVE_hrtick_start_fair
static __peek s64 swap_slice(unsigned int cpu, s64 left)
{
	swap(queues[cpu].slice_left, left);
	return left;
}

/* This core asks the class itself, at the end of schedule(). */
void hrtick_start_fair(struct rq *rq, struct task_struct *task)
{
	start_slice(rq, swap_slice(cpu_of(rq), 0));
}

#define pick_slice(rq, left) swap_slice(cpu_of(rq), left)
#else
#define pick_slice start_slice
#endif

void timer_adapter_slice(unsigned int cpu, enum slice_event event, s64 left)
{
	struct rq *rq = cpu_rq(cpu);

	if (event == SLICE_PICK || event == SLICE_REPICK)
		pick_slice(rq, left); /* NOLINT(bugprone-branch-clone): not on every tree */
	else if (event == SLICE_ENQUEUE && needs_hrtick(cpu) && !hrtick_active(rq))
		start_slice(rq, left);
}

void timer_adapter_schedule(void)
{
	preempt_disable();
	tree_schedule();
	preempt_enable();
	forget_timer_statistics();
}

void timer_adapter_lock_rq(unsigned int cpu)
{
	raw_spin_rq_lock(cpu_rq(cpu));
}

void timer_adapter_unlock_rq(unsigned int cpu)
{
	raw_spin_rq_unlock(cpu_rq(cpu));
}

void timer_adapter_resched(unsigned int cpu)
{
	resched_curr(cpu_rq(cpu));
}

__peek struct task_struct *timer_adapter_curr(unsigned int cpu)
{
	return cpu_rq(cpu)->curr;
}

/* The nearest busy CPU, from this one on. */
__peek int tree_timer_target(void)
{
	for (unsigned int distance = 0; distance < check_nr_cpus(); distance++) {
		unsigned int cpu = (check_this_cpu() + distance) % check_nr_cpus();

		if (queues[cpu].nr_queued || timer_adapter_curr(cpu) != adapter_idle_task(cpu))
			return cpu;
	}
	return check_this_cpu();
}
