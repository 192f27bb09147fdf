/* SPDX-License-Identifier: GPL-2.0-only */
/* The helpers for pointer surgery that Linux keeps under this name. No augmented trees. */
#ifndef _ENV_LINUX_RBTREE_AUGMENTED_H
#define _ENV_LINUX_RBTREE_AUGMENTED_H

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

#endif /* _ENV_LINUX_RBTREE_AUGMENTED_H */
