// SPDX-License-Identifier: GPL-2.0-only
/* After kernel/entry/common.c and kernel/softirq.c of Linux 6.12. */
#include <linux/irq_work.h>
#include <linux/sched.h>
#include <linux/smp.h>

#include <account.h>
#include <entry.h>
#include <timer_hooks.h>

#define EXIT_TO_USER_MODE_WORK (_TIF_NEED_RESCHED | _TIF_NOTIFY_RESUME)

static DEFINE_PER_CPU(bool, softirq_pending);

void raise_timer_softirq(void)
{
	this_cpu_write(softirq_pending, true);
}

static void do_softirq(void)
{
	preempt_count_add(SOFTIRQ_OFFSET);
	while (this_cpu_read(softirq_pending)) {
		this_cpu_write(softirq_pending, false);
		local_irq_enable();
		timer_hook_softirq();
		local_irq_disable();
	}
	preempt_count_sub(SOFTIRQ_OFFSET);
}

static void irq_enter_rcu(void)
{
	preempt_count_add(HARDIRQ_OFFSET);
	timer_hook_irq_enter();
}

static void irq_exit_rcu(void)
{
	preempt_count_sub(HARDIRQ_OFFSET);
	if (!in_interrupt() && this_cpu_read(softirq_pending)) {
		timer_hook_before_softirq();
		do_softirq();
	}
}

void task_work_add(struct task_struct *t, struct callback_head *work)
{
	work->next = t->task_works;
	t->task_works = work;
	set_tsk_thread_flag(t, TIF_NOTIFY_RESUME);
}

static void task_work_run(struct task_struct *t)
{
	struct callback_head *work;

	clear_tsk_thread_flag(t, TIF_NOTIFY_RESUME);
	work = xchg(&t->task_works, (struct callback_head *)NULL);
	while (work) {
		struct callback_head *next = work->next;

		charge_cid_upkeep(work->func(work));
		work = next;
	}
}

/*
 * Called and left with interrupts off. After a switch to another task, what is
 * left of this one's work waits for its next return to user mode.
 */
static void exit_to_user_mode_loop(unsigned long ti_work)
{
	struct task_struct *t = current;

	while (ti_work & EXIT_TO_USER_MODE_WORK) {
		local_irq_enable();
		if (ti_work & _TIF_NEED_RESCHED)
			schedule();
		if (current == t && (ti_work & _TIF_NOTIFY_RESUME))
			task_work_run(t);
		local_irq_disable();
		if (current != t)
			return;
		ti_work = read_thread_flags();
	}
}

void syscall_exit_to_user_mode(void)
{
	local_irq_disable();
	exit_to_user_mode_loop(read_thread_flags());
	local_irq_enable();
}

static void preempt_schedule_irq(void)
{
	local_irq_enable();
	schedule();
	local_irq_disable();
}

/* NOLINTBEGIN(bugprone-branch-clone): two branches are alike in a machine with no timers. */
static void irqentry_exit(enum irq_origin from)
{
	switch (from) {
	case IRQ_FROM_USER:
		exit_to_user_mode_loop(timer_hook_exit_to_user(read_thread_flags()));
		break;
	case IRQ_FROM_KERNEL:
		if (!preempt_count() && need_resched())
			preempt_schedule_irq();
		timer_hook_exit_to_kernel();
		break;
	case IRQ_FROM_IDLE:
		timer_hook_exit_to_idle();
		break;
	case IRQ_FROM_GUEST:
		timer_hook_exit_to_kvm();
		break;
	}
}
/* NOLINTEND(bugprone-branch-clone) */

void env_interrupt(enum irq_vector vector, enum irq_origin from)
{
	lockdep_assert_irqs_enabled();
	local_irq_disable();
	irq_enter_rcu();

	if (vector == CALL_FUNCTION_VECTOR)
		flush_smp_call_function_queue();
	else if (vector == IRQ_WORK_VECTOR)
		charge_cid_upkeep(irq_work_run());
	else
		timer_hook_interrupt();

	irq_exit_rcu();
	irqentry_exit(from);
	timer_hook_irq_return();
	local_irq_enable();
}

enum irq_origin env_resting_origin(void)
{
	if (current == raw_cpu_ptr(&runqueues)->idle)
		return IRQ_FROM_IDLE;
	return current->mm && !preempt_count() ? IRQ_FROM_USER : IRQ_FROM_KERNEL;
}
