/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A model of Linux 6.12's timer queue: a red-black tree that remembers its first
 * node. An expiry can change only while the timer is out of the queue. What is
 * inline there is inline here.
 */
#ifndef _BASELINE_LINUX_TIMERQUEUE_H
#define _BASELINE_LINUX_TIMERQUEUE_H

#include <linux/rbtree.h>
#include <linux/timerqueue_types.h>

/* Returns true if @node is now the first. It goes behind its equals. */
bool timerqueue_add(struct timerqueue_head *head, struct timerqueue_node *node);

/* Returns true if the queue still has timers. */
bool timerqueue_del(struct timerqueue_head *head, struct timerqueue_node *node);

struct timerqueue_node *timerqueue_iterate_next(struct timerqueue_node *node);

/* The first timer, or NULL. */
static inline struct timerqueue_node *timerqueue_getnext(const struct timerqueue_head *head)
{
	return rb_entry_safe(rb_first_cached(&head->rb_root), struct timerqueue_node, node);
}

static inline void timerqueue_init_head(struct timerqueue_head *head)
{
	head->rb_root = RB_ROOT_CACHED;
}

static inline void timerqueue_init(struct timerqueue_node *node)
{
	RB_CLEAR_NODE(&node->node);
}

static inline bool timerqueue_node_queued(const struct timerqueue_node *node)
{
	return !RB_EMPTY_NODE(&node->node);
}

#endif /* _BASELINE_LINUX_TIMERQUEUE_H */
