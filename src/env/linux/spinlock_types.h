/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_SPINLOCK_TYPES_H
#define _ENV_LINUX_SPINLOCK_TYPES_H

#include <linux/compiler.h>

typedef struct raw_spinlock {
	struct layer_lock dep_map;
} raw_spinlock_t;

#endif /* _ENV_LINUX_SPINLOCK_TYPES_H */
