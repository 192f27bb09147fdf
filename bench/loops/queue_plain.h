/* SPDX-License-Identifier: GPL-2.0-only */
/* The queue loops' view of a queue with Linux 6.12's interface. */
#ifndef SCHEDLAB_BENCH_QUEUE_PLAIN_H
#define SCHEDLAB_BENCH_QUEUE_PLAIN_H

#include <linux/timerqueue.h>

#define queue_head	timerqueue_head
#define queue_node	timerqueue_node
#define queue_init_head timerqueue_init_head
#define queue_init	timerqueue_init
#define queue_add	timerqueue_add
#define queue_del	timerqueue_del
#define queue_first	timerqueue_getnext
#define queue_next	timerqueue_iterate_next

static __always_inline bool queue_modify(struct queue_head *head, struct queue_node *node,
					 ktime_t expires)
{
	queue_del(head, node);
	node->expires = expires;
	queue_add(head, node);
	return false;
}

#endif /* SCHEDLAB_BENCH_QUEUE_PLAIN_H */
