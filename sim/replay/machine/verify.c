// SPDX-License-Identifier: GPL-2.0-only
/* When the validators run: on what an operation touched, and on everything at the end. */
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

void verify_boot(void)
{
	if (!executor.verify)
		return;
	timer_invariants_watch(TIMER_WATCH_HISTORY);
	tlb_invariants_start(false);
	watch_clock_invariants();
}

void verify_process(const struct process *process)
{
	if (executor.verify)
		cid_check_mm(process->mm, process->members, process->nr_members);
}

void verify_task(const struct task_struct *task)
{
	if (!executor.verify)
		return;
	if (process_of(task))
		verify_process(process_of(task));
	else
		cid_check_outsider(task);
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
	timer_check_cpu(cpu);
	timer_check_timer(&cpu_rq(cpu)->hrtick_timer);
	tlb_check_cpu(cpu);
}

void verify_machine(void)
{
	if (!executor.verify)
		return;
	for_each_process(verify_process);
	timer_check_all();
	tlb_check_quiescent();
	check_clock_matches_source();
}
