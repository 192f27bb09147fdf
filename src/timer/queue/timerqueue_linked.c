// SPDX-License-Identifier: GPL-2.0-only
/* A queue of timers on a linked red-black tree. */
#include <linux/bug.h>
#include <linux/export.h>
#include <linux/timerqueue_linked.h>

static __always_inline ktime_t node_expires(const struct rb_node *rb)
{
	return rb_entry(rb, struct timerqueue_linked_node, node.node)->expires;
}

static __always_inline bool expires_before(struct rb_node *a, const struct rb_node *b)
{
	return node_expires(a) < node_expires(b);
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
	WARN_ON_ONCE(timerqueue_linked_node_queued(node));

	return rb_add_linked(&node->node, &head->rb_root, expires_before);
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
	timerqueue_linked_del(head, node);
	timerqueue_linked_add(head, node);
}
EXPORT_SYMBOL_GPL(timerqueue_linked_requeue);
