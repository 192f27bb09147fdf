/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A queue of timers by expiry, for timers that are often restarted or cancelled
 * soon after their start. The caller serializes all access.
 *
 * The timer that was started last waits in a slot of the head, where a restart or
 * a cancel touches no link. The next start of another moves it into a sorted list.
 * A red-black tree indexes that list, but holds only some of its timers. The others
 * form short runs between them, so most changes need no rebalancing:
 *
 *	index		      c ------- g
 *			      |		|
 *	list		a  b  c  d  f   g  h  i		newest: e
 *
 * queue-sorted: expiries never decrease along the queue, and equal ones are in
 * the order of their last starts. So the newest timer loses every tie.
 *
 * links-match-tree: the tree has the indexed timers, in the list's order.
 *
 * short-runs: no run is longer than its bound, and no bound is above the limit.
 */
#ifndef _LINUX_TIMERQUEUE_LINKED_H
#define _LINUX_TIMERQUEUE_LINKED_H

#include <linux/container_of.h>
#include <linux/rbtree.h>
#include <linux/timerqueue_linked_types.h>

#define TIMERQUEUE_MAX_RUN 8

void __timerqueue_linked_insert(struct timerqueue_linked_head *head,
				struct timerqueue_linked_node *node);
void __timerqueue_linked_unindex(struct timerqueue_linked_head *head,
				 struct timerqueue_linked_node *node);
bool __timerqueue_linked_modify(struct timerqueue_linked_head *head,
				struct timerqueue_linked_node *node);
struct timerqueue_linked_node *timerqueue_linked_next(const struct timerqueue_linked_head *head,
						      const struct timerqueue_linked_node *node);

static inline void timerqueue_linked_init_head(struct timerqueue_linked_head *head)
{
	*head = (struct timerqueue_linked_head){ .list = { &head->list, &head->list } };
}

static inline void timerqueue_linked_init(struct timerqueue_linked_node *node)
{
	node->link = (struct timerqueue_link){};
	node->indexed = false;
}

/* NULL if the queue is empty. */
static __always_inline struct timerqueue_linked_node *timerqueue_linked_first(
	const struct timerqueue_linked_head *head)
{
	return head->first;
}

static __always_inline struct timerqueue_linked_node *timerqueue_link_entry(
	const struct timerqueue_link *link)
{
	return container_of(link, struct timerqueue_linked_node, link);
}

/* The earlier of @newest and the timer at @link, which may be the end of the list. */
static __always_inline struct timerqueue_linked_node *__timerqueue_linked_earlier(
	const struct timerqueue_linked_head *head, struct timerqueue_linked_node *newest,
	const struct timerqueue_link *link)
{
	struct timerqueue_linked_node *listed = timerqueue_link_entry(link);

	if (link == &head->list)
		return newest;
	if (!newest)
		return listed;
	return newest->expires < listed->expires ? newest : listed;
}

static __always_inline void __timerqueue_linked_find_first(struct timerqueue_linked_head *head,
							   struct timerqueue_linked_node *newest)
{
	head->first = __timerqueue_linked_earlier(head, newest, head->list.next);
}

static __always_inline void __timerqueue_linked_unlink(struct timerqueue_linked_head *head,
						       struct timerqueue_linked_node *node)
{
	struct timerqueue_link *prev = node->link.prev, *next = node->link.next;

	/* Only without an index is it known whose run gets shorter. */
	if (RB_EMPTY_ROOT(&head->index.rb_root))
		head->run--;
	else if (node->indexed)
		__timerqueue_linked_unindex(head, node);
	prev->next = next;
	next->prev = prev;
	node->link = (struct timerqueue_link){};
}

/**
 * timerqueue_linked_settle() - move the newest timer into the list, if it is not there
 * @head:	the queue, whose order does not change
 */
static __always_inline void timerqueue_linked_settle(struct timerqueue_linked_head *head)
{
	if (head->newest) {
		__timerqueue_linked_insert(head, head->newest);
		head->newest = NULL;
	}
}

/**
 * timerqueue_linked_add() - queue a timer, behind those with the same expiry
 * @head:	the queue
 * @node:	an initialized timer that is not queued, with its expiry set
 *
 * Return: true if the timer is now the first.
 */
static __always_inline bool timerqueue_linked_add(struct timerqueue_linked_head *head,
						  struct timerqueue_linked_node *node)
{
	timerqueue_linked_settle(head);
	head->newest = node;
	__timerqueue_linked_find_first(head, node);
	return head->first == node;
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
	if (node == head->newest)
		head->newest = NULL;
	else
		__timerqueue_linked_unlink(head, node);
	if (node == head->first)
		__timerqueue_linked_find_first(head, head->newest);
	return head->first;
}

/**
 * timerqueue_linked_modify() - restart a timer, behind those with the same expiry
 * @head:	the queue
 * @node:	a timer in it, whose old expiry is not read
 * @expires:	the new expiry
 *
 * Return: true if it stayed in place, which is to say that no link changed.
 */
static __always_inline bool timerqueue_linked_modify(struct timerqueue_linked_head *head,
						     struct timerqueue_linked_node *node,
						     ktime_t expires)
{
	node->expires = expires;
	if (node != head->newest)
		return __timerqueue_linked_modify(head, node);
	__timerqueue_linked_find_first(head, node);
	return true;
}

#endif /* _LINUX_TIMERQUEUE_LINKED_H */
