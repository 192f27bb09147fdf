/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_LINUX_MUTEX_H
#define _TREE_LINUX_MUTEX_H

#include <primitives.h>

/* Before Linux declares them, so that its guards use these. */
struct mutex;

/* For tree_hooks. */
void tree_mutex_taken(void);
void tree_mutex_releasing(void);

static __always_inline void mutex_lock(struct mutex *lock)
{
	tree_debug_check("SLEEP-IN-ATOMIC", tree_may_sleep());
	layer_mutex_lock(lock);
	tree_mutex_taken();
}

static __always_inline void mutex_unlock(struct mutex *lock)
{
	tree_mutex_releasing();
	layer_unlock(lock);
}

#include_next <linux/mutex.h>

#undef mutex_init
#define mutex_init(lock) layer_lock_init(lock, #lock)

#endif /* _TREE_LINUX_MUTEX_H */
