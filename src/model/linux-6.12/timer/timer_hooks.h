/* SPDX-License-Identifier: GPL-2.0-only */
/* Where Linux 6.12 calls its timers. */
#ifndef _BASELINE_TIMER_TIMER_HOOKS_H
#define _BASELINE_TIMER_TIMER_HOOKS_H

#include <hrtick_internal.h>
#include <timer_common_hooks.h>

static __always_inline void timer_hook_schedule_prepare(struct rq *rq)
{
	if (sched_hrtick_on)
		hrtick_clear(rq);
}

#define timer_hook_schedule_enter(rq)	       trace_schedule_enter(rq)
#define timer_hook_schedule_exit(rq, switched) trace_schedule_exit(rq)

/* The interrupt has armed the device itself. */
#define timer_hook_irq_enter()		 ((void)0)
#define timer_hook_before_softirq()	 ((void)0)
#define timer_hook_exit_to_user(ti_work) (ti_work)
#define timer_hook_exit_to_kernel()	 ((void)0)
#define timer_hook_exit_to_idle()	 ((void)0)
#define timer_hook_exit_to_kvm()	 ((void)0)

#endif /* _BASELINE_TIMER_TIMER_HOOKS_H */
