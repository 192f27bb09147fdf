/* SPDX-License-Identifier: GPL-2.0-only */
/* A clock base's queue in Linux 6.12: a plain timerqueue, and nothing cached. */
#ifndef _BASELINE_TIMER_HRTIMER_QUEUE_H
#define _BASELINE_TIMER_HRTIMER_QUEUE_H

#include <linux/container_of.h>

#include <timer_trace.h>

static __always_inline struct hrtimer *hrtimer_from_node(struct timerqueue_node *node)
{
	return node ? container_of(node, struct hrtimer, node) : NULL;
}

#define hrtimer_queue_init(base)       timerqueue_init_head(&(base)->active)
#define hrtimer_node_init(timer)       timerqueue_init(&(timer)->node)
#define hrtimer_first(base)	       hrtimer_from_node(timerqueue_getnext(&(base)->active))
#define hrtimer_after(timer)	       hrtimer_from_node(timerqueue_iterate_next(&(timer)->node))
#define hrtimer_queue_add(base, timer) timerqueue_add(&(base)->active, &(timer)->node)
#define hrtimer_queue_del(base, timer) timerqueue_del(&(base)->active, &(timer)->node)

/* The interrupt evaluates the queues after its last callback, so there is nothing to note. */
#define hrtimer_leave_to_window(cpu_base) hrtimer_window_open(cpu_base)

/* Cancelling this CPU's next_timer always does, even from a callback. */
#define hrtimer_cancel_reprograms(timer) true

static __always_inline ktime_t hrtimer_first_expiry(struct hrtimer_clock_base *base)
{
	trace_hrtimer_head_read();
	return timerqueue_getnext(&base->active)->expires;
}

#endif /* _BASELINE_TIMER_HRTIMER_QUEUE_H */
