/* SPDX-License-Identifier: GPL-2.0-only */
/* The loops' view of a queue with Linux 6.12's interface. */
#ifndef SCHEDLAB_BENCH_QUEUE_PLAIN_H
#define SCHEDLAB_BENCH_QUEUE_PLAIN_H

#include <linux/timerqueue.h>

#define queue_head		     timerqueue_head
#define queue_node		     timerqueue_node
#define queue_create(head, capacity) (timerqueue_init_head(head), true)
#define queue_destroy(head)	     ((void)(head))
#define queue_init		     timerqueue_init
#define queue_add		     timerqueue_add
#define queue_del		     timerqueue_del
#define queue_first		     timerqueue_getnext

static __always_inline bool queue_modify(struct queue_head *head, struct queue_node *node,
					 ktime_t expires)
{
	queue_del(head, node);
	node->expires = expires;
	queue_add(head, node);
	return false;
}

#endif /* SCHEDLAB_BENCH_QUEUE_PLAIN_H */
