// SPDX-License-Identifier: GPL-2.0-only
/*
 * Red-black balancing. The rules:
 *
 *  1. The root is black.
 *  2. A red node has no red child.
 *  3. All paths from a node down to a missing child pass equally many black nodes.
 *
 * Each case is written once, for a @side that is a constant after inlining. The
 * drawings have @side on the left, black nodes in capitals, and nodes of either
 * colour in brackets. A case stores each pointer once, in its final place,
 * instead of composing rotations.
 */
#include <linux/rbtree.h>

#define rb_color(node)	  ((int)((node)->__rb_parent_color & RB_BLACK))
#define rb_is_black(node) (rb_color(node) == RB_BLACK)

static __always_inline void rb_set_parent_color(struct rb_node *node, struct rb_node *parent,
						int color)
{
	node->__rb_parent_color = (unsigned long)parent + color;
}

static __always_inline void rb_set_parent(struct rb_node *node, struct rb_node *parent)
{
	rb_set_parent_color(node, parent, rb_color(node));
}

/* Point @parent, or else @root, at @node instead of @old. */
static __always_inline void __rb_change_child(struct rb_node *old, struct rb_node *node,
					      struct rb_node *parent, struct rb_root *root)
{
	if (!parent)
		root->rb_node = node;
	else if (parent->rb_left == old)
		parent->rb_left = node;
	else
		parent->rb_right = node;
}

#define LEFT  false
#define RIGHT true

static __always_inline struct rb_node **child(struct rb_node *node, bool side)
{
	return side == LEFT ? &node->rb_left : &node->rb_right;
}

static __always_inline bool is_red(const struct rb_node *node)
{
	return node && rb_color(node) == RB_RED;
}

/* With no colour bit to mask off. */
static __always_inline struct rb_node *parent_of_red(const struct rb_node *node)
{
	return (struct rb_node *)node->__rb_parent_color;
}

/* @node may be missing. */
static __always_inline void attach(struct rb_node *parent, bool side, struct rb_node *node,
				   int color)
{
	*child(parent, side) = node;
	if (node)
		rb_set_parent_color(node, parent, color);
}

/* @node gets the parent and the colour of @old. */
static __always_inline void take_place(struct rb_node *old, struct rb_node *node,
				       struct rb_root *root)
{
	struct rb_node *parent = rb_parent(old);

	node->__rb_parent_color = old->__rb_parent_color;
	__rb_change_child(old, node, parent, root);
}

/*
 * Restore rule 2 under a grandparent whose other child is not red:
 *
 *	    G          P            G          N
 *	   /          / \          /          / \
 *	  p    ->    n   g        p    ->    p   g
 *	 /                         \
 *	n                           n
 */
static __always_inline void lift_red_pair(struct rb_node *node, struct rb_node *parent,
					  struct rb_node *gparent, struct rb_root *root, bool side)
{
	struct rb_node *top = parent;

	if (node == *child(parent, !side)) {
		top = node;
		attach(parent, !side, *child(node, side), RB_BLACK);
		attach(node, side, parent, RB_RED);
	}
	attach(gparent, side, *child(top, !side), RB_BLACK);
	take_place(gparent, top, root);
	attach(top, !side, gparent, RB_RED);
}

void rb_insert_color(struct rb_node *node, struct rb_root *root)
{
	struct rb_node *parent = parent_of_red(node);

	/* @node is red. Only rule 1 or 2 can be broken, and only by it. */
	while (likely(parent)) {
		struct rb_node *gparent, *uncle;

		if (rb_color(parent) == RB_BLACK)
			return;

		gparent = parent_of_red(parent);
		uncle = gparent->rb_right;
		if (uncle == parent) {
			uncle = gparent->rb_left;
			if (!is_red(uncle)) {
				lift_red_pair(node, parent, gparent, root, RIGHT);
				return;
			}
		} else if (!is_red(uncle)) {
			lift_red_pair(node, parent, gparent, root, LEFT);
			return;
		}

		/* The grandparent hands its black down to both children. */
		rb_set_parent_color(parent, gparent, RB_BLACK);
		rb_set_parent_color(uncle, gparent, RB_BLACK);
		node = gparent;
		parent = rb_parent(node);
		rb_set_parent_color(node, parent, RB_RED);
	}
	rb_set_parent_color(node, NULL, RB_BLACK);
}

/* A child whose paths have a black node to spare cannot be missing. */
static __always_inline struct rb_node *taller_child(struct rb_node *node, bool side)
{
	if (!*child(node, side))
		__builtin_unreachable();
	return *child(node, side);
}

/*
 * The paths on @side of @parent lack one black node. Make up for it, or return
 * true after taking one from the other side as well.
 *
 * A red sibling is first turned into a black one. Then a red nephew, far or
 * near, pays the debt:
 *
 *	  P            S       [p]          [s]       [p]          [n]
 *	   \          /          \          / \         \          / \
 *	    s   ->   p            S   ->   P   F         S   ->   P   S
 *	   /          \            \                    /
 *	  N            N            f                  n
 */
static __always_inline bool repay_black(struct rb_node *parent, struct rb_root *root, bool side)
{
	struct rb_node *sibling = taller_child(parent, !side);
	struct rb_node *near, *far, *top;

	if (rb_color(sibling) == RB_RED) {
		near = taller_child(sibling, side);
		take_place(parent, sibling, root);
		attach(sibling, side, parent, RB_RED);
		attach(parent, !side, near, RB_BLACK);
		sibling = near;
	}

	near = *child(sibling, side);
	far = *child(sibling, !side);
	if (is_red(far)) {
		top = sibling;
		rb_set_parent_color(far, sibling, RB_BLACK);
		attach(parent, !side, near, near ? rb_color(near) : RB_BLACK);
	} else if (is_red(near)) {
		top = near;
		attach(sibling, side, *child(near, !side), RB_BLACK);
		attach(parent, !side, *child(near, side), RB_BLACK);
		attach(near, !side, sibling, RB_BLACK);
	} else {
		rb_set_parent_color(sibling, parent, RB_RED);
		if (rb_color(parent) == RB_BLACK)
			return true;
		parent->__rb_parent_color += RB_BLACK;
		return false;
	}
	take_place(parent, top, root);
	attach(top, side, parent, RB_BLACK);
	return false;
}

/* @parent has lost a black leaf. */
static __always_inline void rebalance(struct rb_node *parent, struct rb_root *root)
{
	struct rb_node *short_child = NULL;

	do {
		bool still_short = parent->rb_right == short_child ?
					   repay_black(parent, root, RIGHT) :
					   repay_black(parent, root, LEFT);

		if (!still_short)
			return;
		short_child = parent;
		parent = rb_parent(parent);
	} while (parent);
}

/*
 * Put the next node in the place of @node, which has two children. Returns the
 * node that has lost a black leaf, if any.
 */
static __always_inline struct rb_node *replace_with_next(struct rb_node *node, struct rb_root *root)
{
	struct rb_node *left = node->rb_left, *right = node->rb_right;
	struct rb_node *next = right, *above = right, *orphan;
	bool was_black;

	while (next->rb_left) {
		above = next;
		next = next->rb_left;
	}
	orphan = next->rb_right;
	was_black = rb_color(next) == RB_BLACK;

	if (next != right) {
		above->rb_left = orphan;
		attach(next, RIGHT, right, rb_color(right));
	}
	attach(next, LEFT, left, rb_color(left));
	take_place(node, next, root);

	if (!orphan)
		return was_black ? above : NULL;
	rb_set_parent_color(orphan, above, RB_BLACK);
	return NULL;
}

void rb_erase(struct rb_node *node, struct rb_root *root)
{
	struct rb_node *left = node->rb_left, *right = node->rb_right;
	struct rb_node *debtor;

	if (!left && !right) {
		struct rb_node *parent = rb_parent(node);

		debtor = rb_color(node) == RB_BLACK ? parent : NULL;
		__rb_change_child(node, NULL, parent, root);
	} else if (!left || !right) {
		/* An only child is a red leaf under a black node. */
		take_place(node, left ? left : right, root);
		return;
	} else {
		debtor = replace_with_next(node, root);
	}
	if (debtor)
		rebalance(debtor, root);
}

void rb_replace_node(struct rb_node *old, struct rb_node *node, struct rb_root *root)
{
	__rb_change_child(old, node, rb_parent(old), root);
	node->__rb_parent_color = old->__rb_parent_color;
	node->rb_left = old->rb_left;
	node->rb_right = old->rb_right;
	if (node->rb_left)
		rb_set_parent(node->rb_left, node);
	if (node->rb_right)
		rb_set_parent(node->rb_right, node);
}

struct rb_node *rb_next(const struct rb_node *node)
{
	struct rb_node *next = node->rb_right;

	if (RB_EMPTY_NODE(node))
		return NULL;

	if (next) {
		while (next->rb_left)
			next = next->rb_left;
		return next;
	}
	for (next = rb_parent(node); next && next->rb_right == node; next = rb_parent(next))
		node = next;
	return next;
}
