/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _BASELINE_LINUX_TIMERQUEUE_TYPES_H
#define _BASELINE_LINUX_TIMERQUEUE_TYPES_H

#include <linux/rbtree_types.h>
#include <linux/types.h>

struct timerqueue_node {
	struct rb_node node;
	ktime_t expires;
};

struct timerqueue_head {
	struct rb_root_cached rb_root;
};

#endif /* _BASELINE_LINUX_TIMERQUEUE_TYPES_H */
