/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The linked queue as later kernels have it: a timer stays in place, or is erased
 * and added from the root. It has their field order and their calls, and shares no
 * code with src/timer, so that tuning that leaves this arm as it is.
 */
#ifndef SCHEDLAB_BENCH_QUEUE_UPSTREAM_H
#define SCHEDLAB_BENCH_QUEUE_UPSTREAM_H

#include <linux/rbtree.h>

struct queue_node {
	struct rb_node rb;
	struct queue_node *prev, *next;
	ktime_t expires;
};

struct queue_head {
	struct rb_root root;
	struct queue_node *first;
};

#define queue_create(head, capacity) (*(head) = (struct queue_head){}, true)
#define queue_destroy(head)	     ((void)(head))
#define queue_first(head)	     ((head)->first)

bool queue_add(struct queue_head *head, struct queue_node *node);
bool queue_del(struct queue_head *head, struct queue_node *node);

static inline void queue_init(struct queue_node *node)
{
	RB_CLEAR_NODE(&node->rb);
	node->prev = node->next = NULL;
}

static __always_inline bool queue_modify(struct queue_head *head, struct queue_node *node,
					 ktime_t expires)
{
	node->expires = expires;
	if ((!node->next || expires <= node->next->expires) &&
	    (!node->prev || expires >= node->prev->expires))
		return true;
	queue_del(head, node);
	queue_add(head, node);
	return false;
}

#endif /* SCHEDLAB_BENCH_QUEUE_UPSTREAM_H */
