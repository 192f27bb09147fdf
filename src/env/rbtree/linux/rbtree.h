/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of Linux's red-black tree interface that timer queues use. The caller locks. */
#ifndef _ENV_LINUX_RBTREE_H
#define _ENV_LINUX_RBTREE_H

#include <linux/compiler.h>
#include <linux/container_of.h>
#include <linux/rbtree_types.h>

/* The lowest bit of __rb_parent_color. */
#define RB_RED	 0
#define RB_BLACK 1

#define rb_parent(node) ((struct rb_node *)((node)->__rb_parent_color & ~1UL))

#define rb_entry(ptr, type, member) container_of(ptr, type, member)
#define rb_entry_safe(ptr, type, member)                            \
	({                                                          \
		typeof(ptr) __member = (ptr);                       \
		__member ? rb_entry(__member, type, member) : NULL; \
	})

/* A node outside any tree is its own parent. */
#define RB_CLEAR_NODE(node) ((node)->__rb_parent_color = (unsigned long)(node))
#define RB_EMPTY_NODE(node) ((node)->__rb_parent_color == (unsigned long)(node))

#define RB_EMPTY_ROOT(root)   (!(root)->rb_node)
#define rb_first_cached(root) ((root)->rb_leftmost)

void rb_insert_color(struct rb_node *node, struct rb_root *root);
void rb_erase(struct rb_node *node, struct rb_root *root);
void rb_replace_node(struct rb_node *old, struct rb_node *node, struct rb_root *root);
struct rb_node *rb_next(const struct rb_node *node);

/* Hang @node on the empty @link of @parent. rb_insert_color() must follow. */
static inline void rb_link_node(struct rb_node *node, struct rb_node *parent, struct rb_node **link)
{
	node->__rb_parent_color = (unsigned long)parent | RB_RED;
	node->rb_right = NULL;
	node->rb_left = NULL;
	*link = node;
}

static inline void rb_insert_color_cached(struct rb_node *node, struct rb_root_cached *tree,
					  bool leftmost)
{
	if (leftmost)
		tree->rb_leftmost = node;
	rb_insert_color(node, &tree->rb_root);
}

/* Insert @node behind its equals. Returns it if it is now leftmost, otherwise NULL. */
static __always_inline struct rb_node *rb_add_cached(struct rb_node *node,
						     struct rb_root_cached *tree,
						     bool (*less)(struct rb_node *,
								  const struct rb_node *))
{
	struct rb_node **link = &tree->rb_root.rb_node;
	struct rb_node *parent = NULL;
	bool went_right = false;

	while (*link) {
		parent = *link;
		if (less(node, parent)) {
			link = &parent->rb_left;
		} else {
			link = &parent->rb_right;
			went_right = true;
		}
	}
	rb_link_node(node, parent, link);
	rb_insert_color_cached(node, tree, !went_right);
	return went_right ? NULL : node;
}

static inline void rb_erase_cached(struct rb_node *node, struct rb_root_cached *tree)
{
	if (node == tree->rb_leftmost)
		tree->rb_leftmost = rb_next(node);
	rb_erase(node, &tree->rb_root);
}

static inline void rb_replace_node_cached(struct rb_node *old, struct rb_node *node,
					  struct rb_root_cached *tree)
{
	rb_replace_node(old, node, &tree->rb_root);
	if (old == tree->rb_leftmost)
		tree->rb_leftmost = node;
}

#endif /* _ENV_LINUX_RBTREE_H */
