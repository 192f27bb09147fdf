/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the hrtick series calls in: around schedule(), and on every way out of an interrupt. */
#ifndef _TIMER_TIMER_HOOKS_H
#define _TIMER_TIMER_HOOKS_H

#include <hrtick_internal.h>
#include <timer_common_hooks.h>

void hrtimer_close_window(void);
void __hrtick_schedule_enter(struct rq *rq);
void __hrtick_schedule_exit(struct rq *rq, bool switched);

/* Close the window if current owns it. Interrupts are off. */
static __always_inline void hrtimer_rearm_deferred(void)
{
	if (!test_thread_flag(TIF_HRTIMER_REARM))
		return;
	clear_thread_flag(TIF_HRTIMER_REARM);
	hrtimer_close_window();
}

/*
 * Returns the work that is left. With a reschedule pending the window stays open,
 * because the work loop begins with schedule().
 */
static __always_inline unsigned long hrtimer_rearm_deferred_user_irq(unsigned long ti_work)
{
	unsigned long left = ti_work;

	if ((ti_work & (_TIF_HRTIMER_REARM | _TIF_NEED_RESCHED)) == _TIF_HRTIMER_REARM) {
		clear_thread_flag(TIF_HRTIMER_REARM);
		hrtimer_close_window();
		left &= ~_TIF_HRTIMER_REARM;
	}
	trace_exit_work(ti_work, left);
	return left;
}

/* With the hrtick off, a rearm has nothing to wait for, and the runqueue is not touched. */
static __always_inline void hrtick_schedule_enter(struct rq *rq)
{
	trace_schedule_enter(rq);
	if (sched_hrtick_on)
		__hrtick_schedule_enter(rq);
	else
		hrtimer_rearm_deferred();
}

static __always_inline void hrtick_schedule_exit(struct rq *rq, bool switched)
{
	if (rq->hrtick_sched)
		__hrtick_schedule_exit(rq, switched);
	trace_schedule_exit(rq);
}

#define timer_hook_schedule_prepare(rq)	       ((void)0)
#define timer_hook_schedule_enter(rq)	       hrtick_schedule_enter(rq)
#define timer_hook_schedule_exit(rq, switched) hrtick_schedule_exit(rq, switched)

/* Covers the gap between enabling interrupts and reaching schedule(). */
#define timer_hook_irq_enter() hrtimer_rearm_deferred()

#define timer_hook_before_softirq()	 hrtimer_rearm_deferred()
#define timer_hook_exit_to_user(ti_work) hrtimer_rearm_deferred_user_irq(ti_work)
#define timer_hook_exit_to_kernel()	 hrtimer_rearm_deferred()
#define timer_hook_exit_to_idle()	 hrtimer_rearm_deferred()
#define timer_hook_exit_to_kvm()	 hrtimer_rearm_deferred()

#endif /* _TIMER_TIMER_HOOKS_H */
