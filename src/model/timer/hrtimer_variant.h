/* SPDX-License-Identifier: GPL-2.0-only */
/* What the new code puts into the structures that it shares with the baseline. */
#ifndef _TIMER_LINUX_HRTIMER_VARIANT_H
#define _TIMER_LINUX_HRTIMER_VARIANT_H

#include <linux/timerqueue_linked.h>

#define HRTIMER_BASELINE 0

typedef struct timerqueue_linked_node hrtimer_node_t;
typedef struct timerqueue_linked_head hrtimer_queue_t;

/* The first timer's hard expiry, in the base's own clock. Stale while the base is empty. */
#define CLOCK_BASE_VARIANT_FIELDS ktime_t expires_next;

/*
 * deferred_rearm:	  the window is open: somebody owes the device a write
 * deferred_needs_update: the queues have changed since the interrupt evaluated them
 * deferred_expires_next: what to program if they have not
 * hang_time:		  how long the interrupt ran that set hang_detected
 */
#define CPU_BASE_VARIANT_FIELDS        \
	bool deferred_rearm;           \
	bool deferred_needs_update;    \
	ktime_t deferred_expires_next; \
	ktime_t hang_time;

#define hrtimer_window_open(cpu_base) ((cpu_base)->deferred_rearm)

/* rq::hrtick_sched, which is zero outside schedule(). */
#define HRTICK_SCHED_DEFER	   0x1 /* hrtick_start() only takes note */
#define HRTICK_SCHED_START	   0x2 /* it has noted rq::hrtick_delay */
#define HRTICK_SCHED_REARM_HRTIMER 0x4 /* the runqueue has to close the window */

#define RQ_VARIANT_FIELDS          \
	unsigned int hrtick_sched; \
	u64 hrtick_delay;

#endif /* _TIMER_LINUX_HRTIMER_VARIANT_H */
