// SPDX-License-Identifier: GPL-2.0-only
/*
 * A queue of timers on a linked red-black tree.
 *
 * A new timer is usually among the next to expire, and a restarted one usually
 * lands close to where it was. So a place is first sought along the list, from
 * the front or from the old place, and only then from the root of the tree.
 */
#include <linux/bug.h>
#include <linux/export.h>
#include <linux/timerqueue_linked.h>

/* How many places are tried along the list. Each may cost a cache miss. */
#define TIMERQUEUE_NEARBY 4

/* The place between two neighbours. NULL stands for either end of the queue. */
struct timerqueue_gap {
	struct rb_node_linked *prev;
	struct rb_node_linked *next;
};

static __always_inline ktime_t node_expires(const struct rb_node *rb)
{
	return rb_entry(rb, struct timerqueue_linked_node, node.node)->expires;
}

static __always_inline bool expires_before(struct rb_node *a, const struct rb_node *b)
{
	return node_expires(a) < node_expires(b);
}

/* @expires belongs in @gap or after it. Returns false if that is not nearby. */
static __always_inline bool seek_later(struct timerqueue_gap *gap, ktime_t expires)
{
	int tries = TIMERQUEUE_NEARBY;

	while (gap->next && expires >= node_expires(&gap->next->node)) {
		if (!--tries)
			return false;
		gap->prev = gap->next;
		gap->next = gap->next->next;
	}
	return true;
}

/* @expires belongs in @gap or before it. Returns false if that is not nearby. */
static __always_inline bool seek_earlier(struct timerqueue_gap *gap, ktime_t expires)
{
	int tries = TIMERQUEUE_NEARBY;

	while (gap->prev && expires < node_expires(&gap->prev->node)) {
		if (!--tries)
			return false;
		gap->next = gap->prev;
		gap->prev = gap->prev->prev;
	}
	return true;
}

static bool add_from_root(struct timerqueue_linked_head *head, struct timerqueue_linked_node *node)
{
	return rb_add_linked(&node->node, &head->rb_root, expires_before);
}

/**
 * timerqueue_linked_add() - queue a timer, behind those with the same expiry
 * @head:	the queue
 * @node:	an initialized timer that is not queued, with its expiry set
 *
 * Return: true if the timer is now the first.
 */
bool timerqueue_linked_add(struct timerqueue_linked_head *head, struct timerqueue_linked_node *node)
{
	struct timerqueue_gap gap = { NULL, head->rb_root.rb_leftmost };

	WARN_ON_ONCE(timerqueue_linked_node_queued(node));

	if (!seek_later(&gap, node->expires))
		return add_from_root(head, node);

	rb_insert_linked(&node->node, gap.prev, gap.next, &head->rb_root);
	return !gap.prev;
}
EXPORT_SYMBOL_GPL(timerqueue_linked_add);

/**
 * timerqueue_linked_requeue() - move a timer to where its new expiry belongs
 * @head:	the queue
 * @node:	a timer in it, holding an expiry that does not fit where it is
 *
 * The timer ends up behind those with the same expiry.
 */
void timerqueue_linked_requeue(struct timerqueue_linked_head *head,
			       struct timerqueue_linked_node *node)
{
	struct rb_node_linked *prev = node->node.prev, *next = node->node.next;
	ktime_t expires = node->expires;
	struct timerqueue_gap gap;
	bool nearby = false;

	if (next && expires > node_expires(&next->node)) {
		gap = (struct timerqueue_gap){ next, next->next };
		nearby = seek_later(&gap, expires);
	} else if (prev && expires < node_expires(&prev->node)) {
		gap = (struct timerqueue_gap){ prev->prev, prev };
		nearby = seek_earlier(&gap, expires);
	}

	if (nearby) {
		rb_move_linked(&node->node, gap.prev, gap.next, &head->rb_root);
	} else {
		timerqueue_linked_del(head, node);
		add_from_root(head, node);
	}
}
EXPORT_SYMBOL_GPL(timerqueue_linked_requeue);
