/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LINUX_RBTREE_LINKED_TYPES_H
#define _LINUX_RBTREE_LINKED_TYPES_H

#include <linux/rbtree_types.h>

/**
 * struct rb_node_linked - a tree node that knows its neighbours in sort order
 * @node:	the node in the red-black tree
 * @prev:	the node before it, or NULL
 * @next:	the node after it, or NULL
 */
struct rb_node_linked {
	struct rb_node node;
	struct rb_node_linked *prev;
	struct rb_node_linked *next;
};

/**
 * struct rb_root_linked - a tree of linked nodes
 * @rb_root:		the red-black tree
 * @rb_leftmost:	the start of the list, or NULL
 */
struct rb_root_linked {
	struct rb_root rb_root;
	struct rb_node_linked *rb_leftmost;
};

#define RB_ROOT_LINKED ((struct rb_root_linked){ { NULL }, NULL })

#endif /* _LINUX_RBTREE_LINKED_TYPES_H */
