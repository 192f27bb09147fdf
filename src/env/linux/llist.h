/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_LLIST_H
#define _ENV_LINUX_LLIST_H

#include <linux/atomic.h>

/* Returns true if the list was empty. A full barrier. */
static inline bool llist_add(struct llist_node *node, struct llist_head *head)
{
	struct llist_node *first = READ_ONCE(head->first);

	do {
		node->next = first;
	} while (!try_cmpxchg(&head->first, &first, node));
	return !first;
}

/* Empty the list and return its nodes, oldest first. A full barrier. */
static inline struct llist_node *llist_del_all_fifo(struct llist_head *head)
{
	struct llist_node *node = xchg(&head->first, (struct llist_node *)NULL);
	struct llist_node *oldest = NULL;

	while (node) {
		struct llist_node *older = node->next;

		node->next = oldest;
		oldest = node;
		node = older;
	}
	return oldest;
}

#endif /* _ENV_LINUX_LLIST_H */
