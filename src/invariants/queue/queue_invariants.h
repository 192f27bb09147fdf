/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * queue-sorted and links-match-tree, for both kinds of timer queue. Each check
 * returns false after it has reported a violation.
 */
#ifndef _INVARIANTS_QUEUE_INVARIANTS_H
#define _INVARIANTS_QUEUE_INVARIANTS_H

#include <linux/timerqueue_linked_types.h>
#include <linux/timerqueue_types.h>

/* A whole queue, in time linear in its length. */
bool check_timerqueue(const struct timerqueue_head *head);
bool check_timerqueue_linked(const struct timerqueue_linked_head *head);

/* One timer, queued or not, against its neighbours, in constant time. */
bool check_timerqueue_linked_node(const struct timerqueue_linked_node *node);

#endif /* _INVARIANTS_QUEUE_INVARIANTS_H */
