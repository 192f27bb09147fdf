/* SPDX-License-Identifier: GPL-2.0-only */
/* The loops' view of the linked timer queue. */
#ifndef SCHEDLAB_BENCH_QUEUE_LINKED_H
#define SCHEDLAB_BENCH_QUEUE_LINKED_H

#ifndef LINUX_TREE
#include <linux/timerqueue_linked.h>
#endif

#define queue_head		     timerqueue_linked_head
#define queue_node		     timerqueue_linked_node
#define queue_create(head, capacity) (timerqueue_linked_init_head(head), true)
#define queue_destroy(head)	     ((void)(head))
#define queue_init		     timerqueue_linked_init
#define queue_add		     timerqueue_linked_add
#define queue_del		     timerqueue_linked_del
#define queue_first		     timerqueue_linked_first
#define queue_modify		     timerqueue_linked_modify

#endif /* SCHEDLAB_BENCH_QUEUE_LINKED_H */
