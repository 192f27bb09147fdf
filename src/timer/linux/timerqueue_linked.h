/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A queue of timers by expiry, in which a timer can see its neighbours. One whose
 * expiry changes without passing either of them need not move. The caller
 * serializes all access.
 *
 * queue-sorted: expiries never decrease along the queue. Timers with equal
 * expiries are in no promised order.
 */
#ifndef _LINUX_TIMERQUEUE_LINKED_H
#define _LINUX_TIMERQUEUE_LINKED_H

#include <linux/rbtree_linked.h>
#include <linux/timerqueue_linked_types.h>

bool timerqueue_linked_add(struct timerqueue_linked_head *head,
			   struct timerqueue_linked_node *node);
void timerqueue_linked_requeue(struct timerqueue_linked_head *head,
			       struct timerqueue_linked_node *node);

static inline void timerqueue_linked_init_head(struct timerqueue_linked_head *head)
{
	head->rb_root = RB_ROOT_LINKED;
}

static inline void timerqueue_linked_init(struct timerqueue_linked_node *node)
{
	RB_CLEAR_LINKED_NODE(&node->node);
}

static inline bool timerqueue_linked_node_queued(const struct timerqueue_linked_node *node)
{
	return !RB_EMPTY_LINKED_NODE(&node->node);
}

/* These three return NULL where there is no such timer. */
static __always_inline struct timerqueue_linked_node *timerqueue_linked_first(
	const struct timerqueue_linked_head *head)
{
	return rb_entry_safe(head->rb_root.rb_leftmost, struct timerqueue_linked_node, node);
}

static __always_inline struct timerqueue_linked_node *timerqueue_linked_next(
	const struct timerqueue_linked_node *node)
{
	return rb_entry_safe(node->node.next, struct timerqueue_linked_node, node);
}

static __always_inline struct timerqueue_linked_node *timerqueue_linked_prev(
	const struct timerqueue_linked_node *node)
{
	return rb_entry_safe(node->node.prev, struct timerqueue_linked_node, node);
}

/**
 * timerqueue_linked_del() - remove a timer
 * @head:	the queue
 * @node:	a timer in it, whose expiry is not read
 *
 * Return: true if the queue still has timers.
 */
static __always_inline bool timerqueue_linked_del(struct timerqueue_linked_head *head,
						  struct timerqueue_linked_node *node)
{
	return rb_erase_linked(&node->node, &head->rb_root);
}

/**
 * timerqueue_linked_fits() - whether a timer can take an expiry where it is
 * @node:	a queued timer, whose own expiry is not read
 * @expires:	the value that is, or will be, stored in @node
 *
 * Return: true if @expires passes neither neighbour.
 */
static __always_inline bool timerqueue_linked_fits(const struct timerqueue_linked_node *node,
						   ktime_t expires)
{
	const struct timerqueue_linked_node *next = timerqueue_linked_next(node);
	const struct timerqueue_linked_node *prev = timerqueue_linked_prev(node);

	if (next && expires > next->expires)
		return false;
	return !prev || expires >= prev->expires;
}

/**
 * timerqueue_linked_modify() - change the expiry of a queued timer
 * @head:	the queue
 * @node:	a timer in it
 * @expires:	the new expiry
 *
 * Return: true if the timer stayed in place, false if it was requeued.
 */
static __always_inline bool timerqueue_linked_modify(struct timerqueue_linked_head *head,
						     struct timerqueue_linked_node *node,
						     ktime_t expires)
{
	node->expires = expires;
	if (timerqueue_linked_fits(node, expires))
		return true;

	timerqueue_linked_requeue(head, node);
	return false;
}

#endif /* _LINUX_TIMERQUEUE_LINKED_H */
