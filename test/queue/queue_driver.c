// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include <linux/bug.h>
#include <linux/timerqueue.h>
#include <linux/timerqueue_linked.h>

#include <queue_invariants.h>

#include "queue_driver.h"

#define expect(cond) env_debug_check("REFERENCE", cond)

#define NEARBY 6 /* a little further than the queue walks */

/* The reference: timers by number, each put behind its equals. */
struct order {
	unsigned int timers[QUEUE_DRIVER_MAX_TIMERS];
	unsigned int length;
};

/* The orders differ among equals, since a plain queue always requeues a changed timer. */
static struct {
	ktime_t expires[QUEUE_DRIVER_MAX_TIMERS];
	struct timerqueue_linked_node linked[QUEUE_DRIVER_MAX_TIMERS];
	struct timerqueue_node plain[QUEUE_DRIVER_MAX_TIMERS];
	struct timerqueue_linked_head linked_head;
	struct timerqueue_head plain_head;
	struct order linked_order, plain_order;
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

static bool is_sorted(const struct order *order)
{
	for (unsigned int at = 1; at < order->length; at++) {
		if (q.expires[order->timers[at - 1]] > q.expires[order->timers[at]])
			return false;
	}
	return true;
}

static void plain_add(unsigned int timer)
{
	q.plain[timer].expires = q.expires[timer];
	expect(timerqueue_add(&q.plain_head, &q.plain[timer]) == order_add(&q.plain_order, timer));
}

static void plain_del(unsigned int timer)
{
	expect(timerqueue_del(&q.plain_head, &q.plain[timer]) == order_del(&q.plain_order, timer));
}

static void add(unsigned int timer, ktime_t expires)
{
	struct timerqueue_linked_node *node = &q.linked[timer];

	node->expires = q.expires[timer] = expires;
	expect(timerqueue_linked_add(&q.linked_head, node) == order_add(&q.linked_order, timer));
	plain_add(timer);
}

static void del(unsigned int timer)
{
	struct timerqueue_linked_node *node = &q.linked[timer];

	expect(timerqueue_linked_del(&q.linked_head, node) == order_del(&q.linked_order, timer));
	plain_del(timer);
}

/* The timer must move if the order would break, and only then. Returns true if it stayed. */
static bool modify(unsigned int timer, ktime_t expires)
{
	bool stayed = timerqueue_linked_modify(&q.linked_head, &q.linked[timer], expires);

	q.expires[timer] = expires;
	expect(stayed == is_sorted(&q.linked_order));
	if (!stayed) {
		order_del(&q.linked_order, timer);
		order_add(&q.linked_order, timer);
	}
	plain_del(timer);
	plain_add(timer);
	return stayed;
}

static void compare_orders(void)
{
	struct timerqueue_linked_node *linked = timerqueue_linked_first(&q.linked_head);
	struct timerqueue_node *plain = timerqueue_getnext(&q.plain_head);
	struct timerqueue_linked_node *prev = NULL;
	unsigned int at = 0;

	for (; linked && plain && at < q.linked_order.length; at++) {
		expect(linked == &q.linked[q.linked_order.timers[at]]);
		expect(linked->expires == q.expires[q.linked_order.timers[at]]);
		expect(timerqueue_linked_prev(linked) == prev);
		expect(plain == &q.plain[q.plain_order.timers[at]]);
		prev = linked;
		linked = timerqueue_linked_next(linked);
		plain = timerqueue_iterate_next(plain);
	}
	expect(!linked && !plain && at == q.linked_order.length);
}

static void verify(unsigned int timer)
{
	bool queued = place_of(&q.linked_order, timer) < q.linked_order.length;

	expect(timerqueue_linked_node_queued(&q.linked[timer]) == queued);
	if (check_timerqueue(&q.plain_head) && check_timerqueue_linked(&q.linked_head) &&
	    check_timerqueue_linked_node(&q.linked[timer]))
		compare_orders();
}

/* Sums wrap, so that the two ends of the range meet. */
static ktime_t choose_near(struct choices *choices, ktime_t time)
{
	return (ktime_t)((u64)time + choose(choices, 5) - 2);
}

/* That of a timer a few places from @timer, or from the front, where searches take the list. */
static ktime_t expiry_nearby(struct choices *choices, unsigned int timer)
{
	const struct order *order = &q.linked_order;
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
	q.linked_order.length = q.plain_order.length = 0;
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

		if (place_of(&q.linked_order, timer) == q.linked_order.length)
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
