/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A red-black tree whose nodes also form a list in sort order, so that finding
 * a neighbour takes one load. Rotations keep the order, so balancing is that of
 * the plain tree. The caller serializes all access, lookups included.
 *
 * links-match-tree: ->prev and ->next give the in-order walk, which starts at
 * ->rb_leftmost. Both are NULL in a node that was cleared or erased.
 */
#ifndef _LINUX_RBTREE_LINKED_H
#define _LINUX_RBTREE_LINKED_H

#include <linux/compiler.h>
#include <linux/rbtree.h>
#include <linux/rbtree_linked_types.h>
#include <linux/types.h>

#define RB_EMPTY_LINKED_NODE(linked) RB_EMPTY_NODE(&(linked)->node)
#define RB_CLEAR_LINKED_NODE(linked) __rb_clear_linked(linked)

static inline void __rb_clear_linked(struct rb_node_linked *node)
{
	RB_CLEAR_NODE(&node->node);
	node->prev = NULL;
	node->next = NULL;
}

/*
 * A new leaf is next to its parent in the list:
 *
 *	      parent                              parent
 *	     /                                          \
 *	 node                                            node
 *
 *	prev <-> node <-> parent            parent <-> node <-> next
 */
static __always_inline void __rb_link_neighbours(struct rb_node_linked *node,
						 struct rb_node *parent, struct rb_node **link,
						 struct rb_root_linked *root)
{
	struct rb_node_linked *prev = NULL, *next = NULL;

	if (parent && link == &parent->rb_left) {
		next = rb_entry(parent, struct rb_node_linked, node);
		prev = next->prev;
	} else if (parent) {
		prev = rb_entry(parent, struct rb_node_linked, node);
		next = prev->next;
	}

	node->prev = prev;
	node->next = next;
	if (next)
		next->prev = node;
	if (prev)
		prev->next = node;
	else
		root->rb_leftmost = node;
}

/**
 * rb_add_linked() - insert a node, behind those that compare equal
 * @node:	the node, which is in no tree
 * @root:	the tree
 * @less:	whether its first argument sorts before its second
 *
 * Return: true if @node is now the leftmost.
 */
static __always_inline bool rb_add_linked(struct rb_node_linked *node, struct rb_root_linked *root,
					  bool (*less)(struct rb_node *, const struct rb_node *))
{
	struct rb_node **link = &root->rb_root.rb_node;
	struct rb_node *parent = NULL;

	while (*link) {
		parent = *link;
		if (less(&node->node, parent))
			link = &parent->rb_left;
		else
			link = &parent->rb_right;
	}

	__rb_link_neighbours(node, parent, link, root);
	rb_link_node(&node->node, parent, link);
	rb_insert_color(&node->node, &root->rb_root);
	return !node->prev;
}

bool rb_erase_linked(struct rb_node_linked *node, struct rb_root_linked *root);

#endif /* _LINUX_RBTREE_LINKED_H */
