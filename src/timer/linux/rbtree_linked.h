/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A red-black tree whose nodes also form a list in sort order, so that finding
 * a neighbour takes one load. Rotations keep the order, so balancing is that of
 * the plain tree. The caller serializes all access, lookups included.
 *
 * links-match-tree: ->prev and ->next give the in-order walk, which starts at
 * ->rb_leftmost. Both are NULL in a node that was cleared or erased.
 *
 * Of two neighbours in the list, one is an ancestor of the other, and the lower
 * one has no child on the side that faces the upper one. A new node between them
 * goes there, and needs no search.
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

bool rb_erase_linked(struct rb_node_linked *node, struct rb_root_linked *root);
void rb_swap_linked(struct rb_node_linked *first, struct rb_node_linked *second,
		    struct rb_root_linked *root);

/* Hang @node on the empty @link of @parent, which puts it between @prev and @next. */
static __always_inline void __rb_attach_linked(struct rb_node_linked *node,
					       struct rb_node_linked *prev,
					       struct rb_node_linked *next, struct rb_node *parent,
					       struct rb_node **link, struct rb_root_linked *root)
{
	node->prev = prev;
	node->next = next;
	if (next)
		next->prev = node;
	if (prev)
		prev->next = node;
	else
		root->rb_leftmost = node;

	rb_link_node(&node->node, parent, link);
	rb_insert_color(&node->node, &root->rb_root);
}

/**
 * rb_insert_linked() - insert a node whose neighbours are known
 * @node:	the node, which is in no tree
 * @prev:	the node that it is to follow, or NULL to make it the leftmost
 * @next:	the node that is to follow it, or NULL; so far @prev's neighbour
 * @root:	the tree
 */
static __always_inline void rb_insert_linked(struct rb_node_linked *node,
					     struct rb_node_linked *prev,
					     struct rb_node_linked *next,
					     struct rb_root_linked *root)
{
	if (prev && !prev->node.rb_right)
		__rb_attach_linked(node, prev, next, &prev->node, &prev->node.rb_right, root);
	else if (next)
		__rb_attach_linked(node, prev, next, &next->node, &next->node.rb_left, root);
	else
		__rb_attach_linked(node, NULL, NULL, NULL, &root->rb_root.rb_node, root);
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
	struct rb_node *parent, *child = root->rb_root.rb_node;
	struct rb_node_linked *at;
	bool before;

	if (!child) {
		rb_insert_linked(node, NULL, NULL, root);
		return true;
	}

	/* The turns are hard to predict. With both children loaded, they need no branch. */
	do {
		struct rb_node *left = child->rb_left, *right = child->rb_right;

		parent = child;
		before = less(&node->node, parent);
		child = before ? left : right;
	} while (child);

	at = rb_entry(parent, struct rb_node_linked, node);
	if (before)
		__rb_attach_linked(node, at->prev, at, parent, &parent->rb_left, root);
	else
		__rb_attach_linked(node, at, at->next, parent, &parent->rb_right, root);
	return !node->prev;
}

/**
 * rb_move_linked() - move a node to another place in its tree
 * @node:	the node
 * @prev:	another node, which it is to follow, or NULL to make it the leftmost
 * @next:	another node, which is to follow it, or NULL; so far @prev's neighbour
 * @root:	the tree
 */
static __always_inline void rb_move_linked(struct rb_node_linked *node, struct rb_node_linked *prev,
					   struct rb_node_linked *next, struct rb_root_linked *root)
{
	if (prev && prev == node->next) {
		rb_swap_linked(node, prev, root);
	} else if (next && next == node->prev) {
		rb_swap_linked(next, node, root);
	} else {
		rb_erase_linked(node, root);
		rb_insert_linked(node, prev, next, root);
	}
}

#endif /* _LINUX_RBTREE_LINKED_H */
