// SPDX-License-Identifier: GPL-2.0-only
/* Red-black trees whose nodes also form a list in sort order. */
#include <linux/export.h>
#include <linux/rbtree_augmented.h>
#include <linux/rbtree_linked.h>

/* Make two nodes neighbours in the list. NULL stands for either of its ends. */
static __always_inline void rb_join(struct rb_node_linked *prev, struct rb_node_linked *next,
				    struct rb_root_linked *root)
{
	if (next)
		next->prev = prev;
	if (prev)
		prev->next = next;
	else
		root->rb_leftmost = next;
}

/*
 * The leftmost node has no left child, so its right one, which is a red leaf or
 * missing, can take its place. Only the loss of a black leaf needs rebalancing.
 */
static __always_inline void rb_erase_leftmost(struct rb_node *node, struct rb_root *root)
{
	struct rb_node *parent = rb_parent(node), *child = node->rb_right;

	if (child) {
		rb_set_parent_color(child, parent, RB_BLACK);
	} else if (rb_is_black(node)) {
		rb_erase(node, root);
		return;
	}
	__rb_change_child(node, child, parent, root);
}

/**
 * rb_erase_linked() - take a node out of its tree, and clear it
 * @node:	the node
 * @root:	the tree that holds it
 *
 * No key is read, so the caller may already have changed that of @node.
 *
 * Return: true if the tree still has nodes.
 */
bool rb_erase_linked(struct rb_node_linked *node, struct rb_root_linked *root)
{
	struct rb_node_linked *prev = node->prev;

	rb_join(prev, node->next, root);
	if (prev)
		rb_erase(&node->node, &root->rb_root);
	else
		rb_erase_leftmost(&node->node, &root->rb_root);
	RB_CLEAR_LINKED_NODE(node);
	return root->rb_leftmost;
}
EXPORT_SYMBOL_GPL(rb_erase_linked);

enum rb_side {
	RB_SIDE_LEFT,
	RB_SIDE_RIGHT,
};

static __always_inline struct rb_node **rb_child(struct rb_node *node, enum rb_side side)
{
	return side == RB_SIDE_LEFT ? &node->rb_left : &node->rb_right;
}

/* @child keeps its colour, and may be NULL. */
static __always_inline void rb_adopt(struct rb_node *parent, enum rb_side side,
				     struct rb_node *child)
{
	*rb_child(parent, side) = child;
	if (child)
		rb_set_parent(child, parent);
}

/*
 * Exchange @upper with its neighbour @lower, which is below it on @side. Colours
 * stay with the places, so the tree stays balanced. For the right side:
 *
 *	     upper                lower
 *	     /   \                /   \
 *	 other   top          other   top
 *	         /       ->           /
 *	       ...                  ...
 *	       /                    /
 *	    lower                upper
 *	        \                    \
 *	        leaf                 leaf
 *
 * @lower may itself be top, and other and leaf may be missing.
 */
static __always_inline void rb_swap_places(struct rb_node *upper, struct rb_node *lower,
					   enum rb_side side, struct rb_root *root)
{
	struct rb_node *top = *rb_child(upper, side), *parent = rb_parent(lower);
	int color = rb_color(lower);

	__rb_change_child(upper, lower, rb_parent(upper), root);
	lower->__rb_parent_color = upper->__rb_parent_color;
	rb_adopt(lower, !side, *rb_child(upper, !side));
	rb_adopt(upper, !side, NULL);
	rb_adopt(upper, side, *rb_child(lower, side));

	if (top == lower) {
		*rb_child(lower, side) = upper;
		rb_set_parent_color(upper, lower, color);
	} else {
		rb_adopt(lower, side, top);
		*rb_child(parent, !side) = upper;
		rb_set_parent_color(upper, parent, color);
	}
}

/**
 * rb_swap_linked() - exchange two neighbours, with no search and no rebalancing
 * @first:	a node
 * @second:	the node after it, which is to come before it
 * @root:	the tree that holds them
 */
void rb_swap_linked(struct rb_node_linked *first, struct rb_node_linked *second,
		    struct rb_root_linked *root)
{
	rb_join(first->prev, second, root);
	rb_join(first, second->next, root);
	rb_join(second, first, root);

	if (first->node.rb_right)
		rb_swap_places(&first->node, &second->node, RB_SIDE_RIGHT, &root->rb_root);
	else
		rb_swap_places(&second->node, &first->node, RB_SIDE_LEFT, &root->rb_root);
}
EXPORT_SYMBOL_GPL(rb_swap_linked);
