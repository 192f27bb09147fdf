/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_MUTEX_TYPES_H
#define _ENV_LINUX_MUTEX_TYPES_H

#include <linux/compiler.h>

struct mutex {
	struct layer_lock dep_map;
};

#endif /* _ENV_LINUX_MUTEX_TYPES_H */
