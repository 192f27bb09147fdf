// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include <linux/bug.h>
#include <linux/timerqueue.h>
#include <linux/timerqueue_linked.h>

#include <queue_invariants.h>

#include "queue_driver.h"

#define expect(cond) env_debug_check("REFERENCE", cond)

#define NEARBY (TIMERQUEUE_MAX_RUN + 1) /* into the next run */

/* The reference: timers by number, each put behind its equals. */
struct order {
	unsigned int timers[QUEUE_DRIVER_MAX_TIMERS];
	unsigned int length;
};

static struct {
	ktime_t expires[QUEUE_DRIVER_MAX_TIMERS];
	struct timerqueue_linked_node linked[QUEUE_DRIVER_MAX_TIMERS];
	struct timerqueue_node plain[QUEUE_DRIVER_MAX_TIMERS];
	struct timerqueue_linked_head linked_head;
	struct timerqueue_head plain_head;
	struct order order;
} q;

/* The length of @order if @timer is not in it. */
static unsigned int place_of(const struct order *order, unsigned int timer)
{
	unsigned int at = 0;

	while (at < order->length && order->timers[at] != timer)
		at++;
	return at;
}

/* Returns true if @timer is now the first. */
static bool order_add(struct order *order, unsigned int timer)
{
	unsigned int at = order->length++;

	for (; at && q.expires[order->timers[at - 1]] > q.expires[timer]; at--)
		order->timers[at] = order->timers[at - 1];
	order->timers[at] = timer;
	return !at;
}

/* Returns true if any timer is left. */
static bool order_del(struct order *order, unsigned int timer)
{
	unsigned int at = place_of(order, timer);

	order->length--;
	memmove(&order->timers[at], &order->timers[at + 1], (order->length - at) * sizeof(timer));
	return order->length;
}

/* Returns true if @timer is now the first. */
static bool reference_add(unsigned int timer, ktime_t expires)
{
	bool first;

	q.plain[timer].expires = q.expires[timer] = expires;
	first = order_add(&q.order, timer);
	expect(timerqueue_add(&q.plain_head, &q.plain[timer]) == first);
	return first;
}

/* Returns true if any timer is left. */
static bool reference_del(unsigned int timer)
{
	bool more = order_del(&q.order, timer);

	expect(timerqueue_del(&q.plain_head, &q.plain[timer]) == more);
	return more;
}

static void add(unsigned int timer, ktime_t expires)
{
	q.linked[timer].expires = expires;
	expect(timerqueue_linked_add(&q.linked_head, &q.linked[timer]) ==
	       reference_add(timer, expires));
}

static void del(unsigned int timer)
{
	expect(timerqueue_linked_del(&q.linked_head, &q.linked[timer]) == reference_del(timer));
}

/* In a settled queue, the timer must move if it passes another, and only then. */
static bool modify(unsigned int timer, ktime_t expires)
{
	bool was_settled = !q.linked_head.newest;
	unsigned int place = place_of(&q.order, timer);
	bool stayed = timerqueue_linked_modify(&q.linked_head, &q.linked[timer], expires);

	reference_del(timer);
	reference_add(timer, expires);
	expect(!was_settled || stayed == (place == place_of(&q.order, timer)));
	return stayed;
}

static void compare_orders(void)
{
	struct timerqueue_linked_node *linked = timerqueue_linked_first(&q.linked_head);
	struct timerqueue_node *plain = timerqueue_getnext(&q.plain_head);
	unsigned int at = 0;

	for (; linked && plain && at < q.order.length; at++) {
		unsigned int timer = q.order.timers[at];

		expect(linked == &q.linked[timer] && linked->expires == q.expires[timer]);
		expect(plain == &q.plain[timer]);
		linked = timerqueue_linked_next(&q.linked_head, linked);
		plain = timerqueue_iterate_next(plain);
	}
	expect(!linked && !plain && at == q.order.length);
}

static void verify(unsigned int timer)
{
	if (check_timerqueue(&q.plain_head, NULL) &&
	    check_timerqueue_linked(&q.linked_head, NULL) &&
	    check_timerqueue_linked_node(&q.linked_head, &q.linked[timer]))
		compare_orders();
}

/* Sums wrap, so that the two ends of the range meet. */
static ktime_t choose_near(struct choices *choices, ktime_t time)
{
	return (ktime_t)((u64)time + choose(choices, 5) - 2);
}

/* That of a timer a few places from @timer, or from the front. */
static ktime_t expiry_nearby(struct choices *choices, unsigned int timer)
{
	const struct order *order = &q.order;
	unsigned int at = place_of(order, timer);

	if (at == order->length)
		at = 0;
	at += choose(choices, 2 * NEARBY + 1) - NEARBY;
	return q.expires[at < order->length ? order->timers[at] : timer];
}

static ktime_t choose_expiry(struct choices *choices, unsigned int timer, unsigned int nr_timers)
{
	switch (choose(choices, 9)) {
	case 0:
	case 1:
		return choose_near(choices, q.expires[timer]);
	case 2:
		return choose_near(choices, q.expires[choose(choices, nr_timers)]);
	case 3:
		return choose_near(choices, INT64_MAX);
	case 4:
		return choose_near(choices, 0);
	case 5:
		return (ktime_t)choose(choices, 256) << choose(choices, 56);
	case 6:
		return choose_near(choices, expiry_nearby(choices, timer));
	default:
		return (ktime_t)choose(choices, 65536);
	}
}

static void reset(unsigned int nr_timers)
{
	timerqueue_linked_init_head(&q.linked_head);
	timerqueue_init_head(&q.plain_head);
	q.order.length = 0;
	for (unsigned int timer = 0; timer < nr_timers; timer++) {
		timerqueue_linked_init(&q.linked[timer]);
		timerqueue_init(&q.plain[timer]);
		q.expires[timer] = 0;
	}
}

struct queue_tally drive_queues(struct choices *choices, unsigned int nr_timers, unsigned int steps)
{
	struct queue_tally tally = {};

	reset(nr_timers);
	for (; steps && choices_left(choices) && !env_first_violation(); steps--) {
		unsigned int timer = choose(choices, nr_timers);

		if (one_in(choices, 4))
			timerqueue_linked_settle(&q.linked_head);
		if (place_of(&q.order, timer) == q.order.length)
			add(timer, choose_expiry(choices, timer, nr_timers));
		else if (one_in(choices, 2))
			del(timer);
		else if (modify(timer, choose_expiry(choices, timer, nr_timers)))
			tally.kept_in_place++;
		else
			tally.moved++;
		verify(timer);
	}
	return tally;
}
