/* SPDX-License-Identifier: GPL-2.0-only */
/* The queue loops' view of the linked timer queue. */
#ifndef SCHEDLAB_BENCH_QUEUE_LINKED_H
#define SCHEDLAB_BENCH_QUEUE_LINKED_H

#include <linux/timerqueue_linked.h>

#define queue_head	timerqueue_linked_head
#define queue_node	timerqueue_linked_node
#define queue_init_head timerqueue_linked_init_head
#define queue_init	timerqueue_linked_init
#define queue_add	timerqueue_linked_add
#define queue_del	timerqueue_linked_del
#define queue_first	timerqueue_linked_first
#define queue_next	timerqueue_linked_next
#define queue_modify	timerqueue_linked_modify

#endif /* SCHEDLAB_BENCH_QUEUE_LINKED_H */
