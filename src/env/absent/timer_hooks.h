/* SPDX-License-Identifier: GPL-2.0-only */
/* A module without timers. This is also the list of where the environment calls them. */
#ifndef _ENV_ABSENT_TIMER_HOOKS_H
#define _ENV_ABSENT_TIMER_HOOKS_H

#define timer_hook_boot()		       ((void)0)
#define timer_hook_prepare_cpu(cpu)	       ((void)0) /* once, at boot */
#define timer_hook_cpu_starting(cpu)	       ((void)0)
#define timer_hook_cpu_dying(cpu)	       ((void)0)
#define timer_hook_schedule_prepare(rq)	       ((void)0) /* top of __schedule(), interrupts on */
#define timer_hook_schedule_enter(rq)	       ((void)0) /* after the rq lock is taken */
#define timer_hook_schedule_exit(rq, switched) ((void)0) /* before it is dropped */
#define timer_hook_interrupt()		       ((void)0)
#define timer_hook_softirq()		       ((void)0)
#define timer_hook_irq_enter()		       ((void)0)
#define timer_hook_before_softirq()	       ((void)0)
#define timer_hook_exit_to_user(ti_work)       (ti_work) /* returns the work that is left */
#define timer_hook_exit_to_kernel()	       ((void)0)
#define timer_hook_exit_to_idle()	       ((void)0)
#define timer_hook_exit_to_kvm()	       ((void)0)
#define timer_hook_irq_return()		       ((void)0) /* whichever way it went */

#endif /* _ENV_ABSENT_TIMER_HOOKS_H */
