/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _LINUX_TIMERQUEUE_LINKED_TYPES_H
#define _LINUX_TIMERQUEUE_LINKED_TYPES_H

#include <linux/rbtree_linked_types.h>
#include <linux/types.h>

struct timerqueue_linked_node {
	struct rb_node_linked node;
	ktime_t expires;
};

struct timerqueue_linked_head {
	struct rb_root_linked rb_root;
};

#endif /* _LINUX_TIMERQUEUE_LINKED_TYPES_H */
