// SPDX-License-Identifier: GPL-2.0-only
#include <linux/bug.h>
#include <linux/timerqueue.h>

static __always_inline bool expires_before(struct rb_node *a, const struct rb_node *b)
{
	return rb_entry(a, struct timerqueue_node, node)->expires <
	       rb_entry(b, struct timerqueue_node, node)->expires;
}

bool timerqueue_add(struct timerqueue_head *head, struct timerqueue_node *node)
{
	WARN_ON_ONCE(timerqueue_node_queued(node));

	return rb_add_cached(&node->node, &head->rb_root, expires_before) != NULL;
}

bool timerqueue_del(struct timerqueue_head *head, struct timerqueue_node *node)
{
	WARN_ON_ONCE(!timerqueue_node_queued(node));

	rb_erase_cached(&node->node, &head->rb_root);
	timerqueue_init(node);
	return timerqueue_getnext(head) != NULL;
}

struct timerqueue_node *timerqueue_iterate_next(struct timerqueue_node *node)
{
	return rb_entry_safe(rb_next(&node->node), struct timerqueue_node, node);
}
