/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_LIST_H
#define _ENV_LINUX_LIST_H

#include <linux/compiler.h>
#include <linux/container_of.h>

#define INIT_HLIST_HEAD(head) ((head)->first = NULL)
#define hlist_empty(head)     (!READ_ONCE((head)->first))

static inline void INIT_HLIST_NODE(struct hlist_node *node)
{
	node->next = NULL;
	node->pprev = NULL;
}

static inline bool hlist_unhashed(const struct hlist_node *node)
{
	return !node->pprev;
}

static inline void hlist_add_head(struct hlist_node *node, struct hlist_head *head)
{
	node->pprev = &head->first;
	node->next = head->first;
	if (node->next)
		node->next->pprev = &node->next;
	head->first = node;
}

static inline void hlist_del_init(struct hlist_node *node)
{
	if (hlist_unhashed(node))
		return;
	if (node->next)
		node->next->pprev = node->pprev;
	*node->pprev = node->next;
	INIT_HLIST_NODE(node);
}

#define __hlist_entry_or_null(node, pos, member) \
	((node) ? container_of(node, typeof(*(pos)), member) : NULL)

#define hlist_for_each_entry(pos, head, member)                              \
	for ((pos) = __hlist_entry_or_null((head)->first, pos, member); pos; \
	     (pos) = __hlist_entry_or_null((pos)->member.next, pos, member))

#define hlist_for_each_entry_safe(pos, ahead, head, member)             \
	for ((pos) = __hlist_entry_or_null((head)->first, pos, member); \
	     (pos) && ((ahead) = (pos)->member.next, true);             \
	     (pos) = __hlist_entry_or_null(ahead, pos, member))

#endif /* _ENV_LINUX_LIST_H */
