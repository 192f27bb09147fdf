// SPDX-License-Identifier: GPL-2.0-only
/*
 * A model of the softirq and of the ways out of an interrupt. Where the tree
 * defers the rearm, they call its helpers where its entry code does.
 */
#include <linux/entry-common.h>
#include <linux/interrupt.h>

#if HAVE_hrtimer_rearm_deferred
#include <linux/hrtimer_rearm.h>
#else
#define hrtimer_rearm_deferred() ((void)0)
#endif

#include "timer_tree.h"

#define USER_WORK (_TIF_NEED_RESCHED | _TIF_NOTIFY_SIGNAL)

DEFINE_STATIC_KEY_FALSE(force_irqthreads_key);

static void (*softirq_handler)(void);
static bool softirqs_raised[NR_CPUS];

void open_softirq(int number, void (*handler)(void))
{
	softirq_handler = handler;
}

static __peek bool swap_raised(bool raised)
{
	swap(softirqs_raised[check_this_cpu()], raised);
	return raised;
}

void __raise_softirq_irqoff(unsigned int number)
{
	lockdep_assert_irqs_disabled();
	swap_raised(true);
}

void raise_softirq_irqoff(unsigned int number)
{
	__raise_softirq_irqoff(number);
}

__peek bool timer_adapter_softirq_is_raised(void)
{
	return softirqs_raised[check_this_cpu()];
}

static void run_softirqs(void)
{
	while (!in_interrupt() && swap_raised(false)) {
		hrtimer_rearm_deferred();
		preempt_count_add(SOFTIRQ_OFFSET);
		local_irq_enable();
		softirq_handler();
		local_irq_disable();
		tree_follow_clock();
		preempt_count_sub(SOFTIRQ_OFFSET);
	}
}

void timer_adapter_run_softirq(void)
{
	local_irq_disable();
	run_softirqs();
	local_irq_enable();
	forget_timer_statistics();
}

static __peek unsigned long peek_flags(void)
{
	return current->thread_info.flags;
}

/* It is entered and left with interrupts off, and another interrupt may come first. */
static void schedule_from_interrupt(void)
{
	preempt_disable();
	local_irq_enable();
	tree_schedule();
	local_irq_disable();
	preempt_enable();
}

static void do_user_work(unsigned long work)
{
	for (; work & USER_WORK; work = read_thread_flags()) {
		if (work & _TIF_NEED_RESCHED) {
			schedule_from_interrupt();
		} else {
			check_reach("task work");
			clear_thread_flag(TIF_NOTIFY_SIGNAL);
		}
	}
}

static void exit_to_user(void)
{
	unsigned long work = read_thread_flags();

#if HAVE_hrtimer_rearm_deferred_user_irq
	if (!hrtimer_rearm_deferred_user_irq(&work, EXIT_TO_USER_MODE_WORK_IRQ))
		do_user_work(work);
#else
#if HAVE_hrtimer_rearm_deferred
	hrtimer_rearm_deferred_user();
#endif
	do_user_work(work);
#endif
	if (peek_flags() & _TIF_NOTIFY_SIGNAL)
		env_violation("exit-work-kept", "a task returns to user mode with work pending");
}

/* A task is not preempted in the middle of an operation: the timers' run with preemption off. */
void raw_irqentry_exit_cond_resched(void)
{
	if (!preempt_count() && check_cpu_nesting(check_this_cpu()) == 1 &&
	    check_task_activity(current) == TASK_RESTING && tif_need_resched())
		schedule_from_interrupt();
}

#if HAVE_irqentry_exit_to_kernel_mode
void ct_irq_exit(void)
{
}

/* This much of the entry code is in a header, so the tree's own runs. */
static void exit_to_kernel(bool to_idle)
{
	struct pt_regs regs = { .flags = X86_EFLAGS_IF };

	irqentry_exit_to_kernel_mode(&regs, (irqentry_state_t){ .exit_rcu = to_idle });
}
#else
static void exit_to_kernel(bool to_idle)
{
	if (!to_idle)
		raw_irqentry_exit_cond_resched();
	hrtimer_rearm_deferred();
}
#endif

void tree_irq_exit(bool to_kernel)
{
	bool to_idle = current == adapter_idle_task(check_this_cpu());

	if (!world->softirq_thread)
		run_softirqs();
	timer_adapter_plan_sleep();
	if (to_kernel || to_idle)
		exit_to_kernel(to_idle);
	else
		exit_to_user();
	forget_timer_statistics();
}

void timer_adapter_interrupt(enum timer_origin from)
{
	/* KVM handles the host's interrupts with preemption off. */
	preempt_count_add(from == ORIGIN_GUEST);
	tree_stop_device();
	adapter_interrupt(TIMER_VECTOR, from != ORIGIN_USER);
	preempt_count_sub(from == ORIGIN_GUEST);
}

void timer_adapter_add_task_work(void)
{
	set_thread_flag(TIF_NOTIFY_SIGNAL);
}

void timer_adapter_return_to_user(void)
{
	local_irq_disable();
	do_user_work(read_thread_flags());
	local_irq_enable();
}

void timer_adapter_preempt_current(void)
{
	set_tsk_need_resched(current);
}

bool timer_adapter_needs_resched(void)
{
	return peek_flags() & _TIF_NEED_RESCHED;
}

bool timer_adapter_has_task_work(void)
{
	return peek_flags() & _TIF_NOTIFY_SIGNAL;
}
