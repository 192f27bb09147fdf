/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_RBTREE_TYPES_H
#define _ENV_LINUX_RBTREE_TYPES_H

#include <stddef.h>

/* Linux's layout, so that code built on these can run on either red-black core. */
struct rb_node {
	unsigned long __rb_parent_color;
	struct rb_node *rb_right;
	struct rb_node *rb_left;
};

struct rb_root {
	struct rb_node *rb_node;
};

struct rb_root_cached {
	struct rb_root rb_root;
	struct rb_node *rb_leftmost;
};

#define RB_ROOT	       ((struct rb_root){ NULL })
#define RB_ROOT_CACHED ((struct rb_root_cached){ { NULL }, NULL })

#endif /* _ENV_LINUX_RBTREE_TYPES_H */
