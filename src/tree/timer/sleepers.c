// SPDX-License-Identifier: GPL-2.0-only
/*
 * A model of sleeping, of signals and of user memory. A task that sleeps keeps its
 * CPU, and spins there until it is woken.
 */
#include <linux/sched/signal.h>

#include "timer_tree.h"

/* In other trees it is in hrtimer.c. */
#if HAVE_schedule_hrtimeout_range_clock
#define schedule() tree_block()
#include <kernel/time/sleep_timeout.c>
#endif

/* User memory that faults. */
static struct __kernel_timespec unmapped;

int get_timespec64(struct timespec64 *to, const struct __kernel_timespec __user *from)
{
	if (from == &unmapped)
		return -EFAULT;
	*to = (struct timespec64){ from->tv_sec, from->tv_nsec };
	return 0;
}

int put_timespec64(const struct timespec64 *from, struct __kernel_timespec __user *to)
{
	if (to == &unmapped)
		return -EFAULT;
	*to = (struct __kernel_timespec){ from->tv_sec, from->tv_nsec };
	return 0;
}

struct timespec64 ns_to_timespec64(s64 ns)
{
	return (struct timespec64){ ns / NSEC_PER_SEC, ns % NSEC_PER_SEC };
}

long do_no_restart_syscall(struct restart_block *block)
{
	return -EINTR;
}

static int wake_from(struct task_struct *task, unsigned int states)
{
	unsigned long flags;
	bool sleeps;

	raw_spin_lock_irqsave(&task->pi_lock, flags);
	/* Pairs with set_current_state(). */
	smp_mb__after_spinlock();
	sleeps = READ_ONCE(task->__state) & states;
	if (sleeps)
		smp_store_release(&task->__state, TASK_RUNNING);
	raw_spin_unlock_irqrestore(&task->pi_lock, flags);
	return sleeps;
}

int tree_wake_up(struct task_struct *task)
{
	return wake_from(task, TASK_NORMAL);
}

void timer_adapter_disturb_sleep(bool by_signal)
{
	if (by_signal)
		set_thread_flag(TIF_SIGPENDING);
	wake_from(current, by_signal ? TASK_INTERRUPTIBLE : TASK_NORMAL);
}

__peek bool timer_adapter_is_asleep(unsigned int cpu)
{
	return check_cpu_current(cpu)->__state != TASK_RUNNING;
}

void tree_block(void)
{
	might_sleep();
	if (signal_pending_state(READ_ONCE(current->__state), current))
		__set_current_state(TASK_RUNNING);
	timer_sleep_begins();
	/* Pairs with wake_from(). */
	while (smp_load_acquire(&current->__state) != TASK_RUNNING) {
		cpu_relax();
		timer_sleep_goes_on();
	}
}

static long call_nanosleep(const struct sleep *sleep, struct __kernel_timespec *left)
{
	struct __kernel_timespec asked = { .tv_nsec = sleep->expiry };

	if (sleep->mistake == MISTAKE_BAD_TIME)
		asked.tv_nsec = NSEC_PER_SEC;
	return tree_sys_nanosleep(sleep->mistake == MISTAKE_UNREADABLE ? &unmapped : &asked, left);
}

static long call(const struct sleep *sleep, struct __kernel_timespec *left)
{
	enum hrtimer_mode mode = sleep->relative ? HRTIMER_MODE_REL : HRTIMER_MODE_ABS;
	struct restart_block *block = &current->restart_block;
	ktime_t expiry = sleep->expiry;

	switch (sleep->call) {
	case CALL_NANOSLEEP:
		return call_nanosleep(sleep, left);
	case CALL_CLOCK_NANOSLEEP:
		/* What the system call does first. */
		block->fn = do_no_restart_syscall;
		block->nanosleep.type = left ? TT_NATIVE : TT_NONE;
		block->nanosleep.rmtp = left;
		return hrtimer_nanosleep(expiry, mode, tree_clocks[sleep->clock]);
	default:
		set_current_state(TASK_INTERRUPTIBLE);
		if (sleep->clock != TIMER_MONOTONIC)
			return schedule_hrtimeout_range_clock(&expiry, sleep->slack, mode,
							      tree_clocks[sleep->clock]);
		if (sleep->slack)
			return schedule_hrtimeout_range(&expiry, sleep->slack, mode);
		return schedule_hrtimeout(sleep->endless ? NULL : &expiry, mode);
	}
}

/* As the way back to user mode does, for a signal that has no handler. */
static bool take_signal(void)
{
	bool pending = signal_pending(current);

	if (pending) {
		clear_thread_flag(TIF_SIGPENDING);
		clear_thread_flag(TIF_NOTIFY_SIGNAL);
	}
	return pending;
}

/* They would tell equal states apart. */
static __peek void forget_call(void)
{
	current->restart_block = (struct restart_block){ 0 };
	current->timer_slack_ns = 0;
}

void timer_adapter_sleep(const struct sleep *sleep)
{
	struct __kernel_timespec buffer = { .tv_sec = -1 };
	struct __kernel_timespec *left = sleep->asks_what_is_left ? &buffer : NULL;
	long result;

	if (sleep->mistake == MISTAKE_UNWRITABLE)
		left = &unmapped;
	current->timer_slack_ns = sleep->slack;
	result = call(sleep, left);
	while ((result == -ERESTART_RESTARTBLOCK || result == -ERESTARTNOHAND) && take_signal()) {
		timer_sleep_restarts(buffer.tv_sec * NSEC_PER_SEC + buffer.tv_nsec);
		buffer.tv_sec = -1;
		if (result == -ERESTARTNOHAND)
			result = call(sleep, left);
		else
			result = current->restart_block.fn(&current->restart_block);
	}
	if (timer_adapter_is_asleep(check_this_cpu()))
		env_violation("sleep-ends", "a task goes on, and is still marked as sleeping");
	timer_sleep_ends(result);
	take_signal();
	forget_call();
	forget_timer_statistics();
}
