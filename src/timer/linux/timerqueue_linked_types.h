/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LINUX_TIMERQUEUE_LINKED_TYPES_H
#define _LINUX_TIMERQUEUE_LINKED_TYPES_H

#include <linux/rbtree_types.h>
#include <linux/types.h>

/* Not a list_head, whose hardening would load both neighbours where a store will do. */
struct timerqueue_link {
	struct timerqueue_link *next;
	struct timerqueue_link *prev;
};

/**
 * struct timerqueue_linked_node - a timer
 * @rb:		its place in the index, if @indexed
 * @expires:	the sort key
 * @link:	its place in the list. NULL if it is not queued, or is the queue's newest timer
 * @run:	if @indexed, a bound on the length of the run that comes before it
 * @indexed:	it is in the tree as well as in the list
 */
struct timerqueue_linked_node {
	struct rb_node rb;
	ktime_t expires;
	struct timerqueue_link link;
	unsigned int run;
	bool indexed;
};

/**
 * struct timerqueue_linked_head - a queue
 * @first:	the timer that expires first, or NULL
 * @newest:	the timer that was started last, if it has not joined the list yet
 * @list:	all other timers, by expiry
 * @index:	some of those, so that a search passes most of the list
 * @run:	a bound on the length of the run that ends the list
 */
struct timerqueue_linked_head {
	struct timerqueue_linked_node *first;
	struct timerqueue_linked_node *newest;
	struct timerqueue_link list;
	struct rb_root_cached index;
	unsigned int run;
};

#endif /* _LINUX_TIMERQUEUE_LINKED_TYPES_H */
