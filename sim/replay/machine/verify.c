// SPDX-License-Identifier: GPL-2.0-only
/*
 * When the validators run. The task, timer and TLB that an operation touched are
 * checked at once. A whole mm, or all of a CPU's timers, is checked as often as
 * a fixed amount of work per operation pays for, and everything at the end.
 */
#include <cid_invariants.h>
#include <timer_invariants.h>
#include <tlb_invariants.h>

#include "executor.h"

#if HRTIMER_BASELINE
#define watch_clock_invariants()     ((void)0)
#define check_clock_matches_source() ((void)0)
#else
#include <clock_invariants.h>
#endif

/* Tasks, per-CPU slots or timers. Nothing up to this size ever has to wait. */
#define OBJECTS_PER_VISIT 64

static DEFINE_PER_CPU(size_t, timer_credit);

static bool can_afford(size_t *credit, size_t objects)
{
	*credit += OBJECTS_PER_VISIT;
	if (*credit < objects)
		return false;
	*credit = 0;
	return true;
}

void verify_boot(void)
{
	if (!executor.verify)
		return;
	timer_invariants_watch(TIMER_WATCH_HISTORY);
	tlb_invariants_start(false);
	watch_clock_invariants();
}

static void check_whole_process(const struct process *process)
{
	cid_check_mm(process->mm, process->members, process->nr_members);
}

void verify_process(struct process *process)
{
	if (!executor.verify)
		return;
	/* Without members, this is the last chance. */
	if (!process->nr_members ||
	    can_afford(&process->verify_credit, nr_cpu_ids + process->nr_members))
		check_whole_process(process);
}

/* Each task comes here when it starts to run, so only an ID's last holder can still have it. */
static void check_running_task(struct process *process, struct task_struct *task)
{
	struct task_struct *pair[2] = { task };
	const struct rq *last;
	void **holder;

	if (!cid_check_user_mode(pair, 1))
		return;
	holder = slot_for(&process->last_holders, cid_seen_by(task));
	last = *holder;
	*holder = task_rq(task);
	if (!last || last->curr == task || process_of(last->curr) != process)
		return;
	pair[1] = last->curr;
	cid_check_user_mode(pair, 2);
}

void verify_task(struct task_struct *task)
{
	struct process *process = process_of(task);

	if (!executor.verify)
		return;
	if (!process) {
		cid_check_outsider(task);
		return;
	}
	if (cid_task_runs(task))
		check_running_task(process, task);
	cid_check_task(process->mm, task);
	verify_process(process);
}

void verify_timer(const struct hrtimer *timer)
{
	/* Inside a callback or schedule(), another timer operation may be under way. */
	if (executor.verify && !irqs_disabled() && !in_interrupt())
		timer_check_timer(timer);
}

void verify_flush(const struct mm_struct *mm)
{
	if (!executor.verify)
		return;
	tlb_check_mm(mm);
	tlb_check_quiescent();
}

void verify_cpu(unsigned int cpu)
{
	if (!executor.verify)
		return;
	if (can_afford(per_cpu_ptr(&timer_credit, cpu), nr_queued_timers(cpu)))
		timer_check_cpu(cpu);
	timer_check_timer(&cpu_rq(cpu)->hrtick_timer);
	tlb_check_cpu(cpu);
}

void verify_machine(void)
{
	if (!executor.verify)
		return;
	for_each_process(check_whole_process);
	timer_check_all();
	tlb_check_quiescent();
	check_clock_matches_source();
}
