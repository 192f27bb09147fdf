/* SPDX-License-Identifier: GPL-2.0-only */
/* A clock base's queue: linked, and with its first expiry cached in the base. */
#ifndef _TIMER_HRTIMER_QUEUE_H
#define _TIMER_HRTIMER_QUEUE_H

#include <linux/container_of.h>

#include <timer_trace.h>

static __always_inline struct hrtimer *hrtimer_from_node(struct timerqueue_linked_node *node)
{
	return node ? container_of(node, struct hrtimer, node) : NULL;
}

#define hrtimer_queue_init(base) timerqueue_linked_init_head(&(base)->active)
#define hrtimer_node_init(timer) timerqueue_linked_init(&(timer)->node)
#define hrtimer_first(base)	 hrtimer_from_node(timerqueue_linked_first(&(base)->active))

static __always_inline struct hrtimer *hrtimer_after(struct hrtimer *timer)
{
	return hrtimer_from_node(timerqueue_linked_next(&timer->base->active, &timer->node));
}

static __always_inline bool hrtimer_is_head(struct hrtimer *timer)
{
	return timerqueue_linked_first(&timer->base->active) == &timer->node;
}

/* @base has timers. None of them is touched, which saves a cache miss for each base. */
static __always_inline ktime_t hrtimer_first_expiry(struct hrtimer_clock_base *base)
{
	if (env_feat(BASE_CACHE))
		return base->expires_next;
	trace_hrtimer_head_read();
	return timerqueue_linked_first(&base->active)->expires;
}

/* base-cache-exact: @head has become the first timer, or has a new expiry. */
static __always_inline void hrtimer_cache_head(struct hrtimer_clock_base *base,
					       const struct hrtimer *head)
{
	if (env_feat(BASE_CACHE))
		base->expires_next = hrtimer_get_expires(head);
}

static __always_inline bool hrtimer_queue_add(struct hrtimer_clock_base *base,
					      struct hrtimer *timer)
{
	if (!timerqueue_linked_add(&base->active, &timer->node))
		return false;
	hrtimer_cache_head(base, timer);
	return true;
}

/* Returns true if @base still has timers. */
static __always_inline bool hrtimer_queue_del(struct hrtimer_clock_base *base,
					      struct hrtimer *timer)
{
	bool was_head = hrtimer_is_head(timer);

	if (!timerqueue_linked_del(&base->active, &timer->node))
		return false;
	if (was_head)
		hrtimer_cache_head(base, hrtimer_first(base));
	return true;
}

/* Returns true if the window is open. Whoever closes it will then evaluate the queues again. */
static __always_inline bool hrtimer_leave_to_window(struct hrtimer_cpu_base *cpu_base)
{
	if (!hrtimer_window_open(cpu_base))
		return false;
	cpu_base->deferred_needs_update = true;
	return true;
}

static __always_inline bool hrtimer_is_lazy(const struct hrtimer *timer)
{
	return env_feat(LAZY_REARM) && timer->is_lazy;
}

/* This CPU's next_timer is about to be cancelled. Is the device to follow at once? */
static __always_inline bool hrtimer_cancel_reprograms(struct hrtimer *timer)
{
	if (!hrtimer_is_head(timer) || hrtimer_leave_to_window(timer->base->cpu_base))
		return false;
	if (!hrtimer_is_lazy(timer))
		return true;
	trace_hrtimer_lazy_skip();
	return false;
}

#endif /* _TIMER_HRTIMER_QUEUE_H */
