/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * queue-sorted, links-match-tree and short-runs, for both kinds of timer queue.
 * Each check returns false after it has reported one of the first two.
 */
#ifndef _INVARIANTS_QUEUE_INVARIANTS_H
#define _INVARIANTS_QUEUE_INVARIANTS_H

#include <linux/timerqueue_linked_types.h>
#include <linux/timerqueue_types.h>

/* Gets each timer of a sound queue, in no promised order. A node starts with its tree node. */
struct queue_visitor {
	void (*visit)(struct queue_visitor *visitor, const struct rb_node *timer);
};

/* A whole queue, in time linear in its length. @visitor may be NULL. */
bool check_timerqueue(const struct timerqueue_head *head, struct queue_visitor *visitor);
bool check_timerqueue_linked(const struct timerqueue_linked_head *head,
			     struct queue_visitor *visitor);

/* One timer, which may be in @head or in no queue, against its neighbours, in constant time. */
bool check_timerqueue_linked_node(const struct timerqueue_linked_head *head,
				  const struct timerqueue_linked_node *node);

#endif /* _INVARIANTS_QUEUE_INVARIANTS_H */
