// SPDX-License-Identifier: GPL-2.0-only
#include "upstream.h"

/* Makes @a and @b neighbours. Either may be the NULL at an end of the list. */
static __always_inline void join(struct queue_head *head, struct queue_node *a,
				 struct queue_node *b)
{
	if (b)
		b->prev = a;
	if (a)
		a->next = b;
	else
		head->first = b;
}

bool queue_add(struct queue_head *head, struct queue_node *node)
{
	struct rb_node **link = &head->root.rb_node, *parent = NULL;
	struct queue_node *prev = NULL, *next = NULL, *at = NULL;

	while (*link) {
		parent = *link;
		at = rb_entry(parent, struct queue_node, rb);
		if (node->expires < at->expires)
			link = &parent->rb_left;
		else
			link = &parent->rb_right;
	}
	if (at && link == &parent->rb_left) {
		prev = at->prev;
		next = at;
	} else if (at) {
		prev = at;
		next = at->next;
	}
	join(head, prev, node);
	join(head, node, next);
	rb_link_node(&node->rb, parent, link);
	rb_insert_color(&node->rb, &head->root);
	return !prev;
}

bool queue_del(struct queue_head *head, struct queue_node *node)
{
	join(head, node->prev, node->next);
	rb_erase(&node->rb, &head->root);
	queue_init(node);
	return head->first;
}
