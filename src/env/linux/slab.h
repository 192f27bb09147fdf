/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_SLAB_H
#define _ENV_LINUX_SLAB_H

#include <linux/compiler.h>

/* Zeroed and aligned to a cache line, or NULL. */
#define kzalloc_obj(type) ((type *)layer_alloc(sizeof(type), #type))
#define kfree(ptr)	  layer_free(ptr)

/* Free once every RCU reader that could have found the object is done. */
#define kfree_rcu_mightsleep(ptr) layer_free_rcu(ptr)

#endif /* _ENV_LINUX_SLAB_H */
