/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_MUTEX_H
#define _ENV_LINUX_MUTEX_H

#include <linux/lockdep.h>
#include <linux/mutex_types.h>

#define mutex_init(lock) layer_lock_init(&(lock)->dep_map, #lock)

static __always_inline void mutex_lock(struct mutex *lock)
{
	might_sleep();
	layer_mutex_lock(&lock->dep_map);
}

static __always_inline void mutex_unlock(struct mutex *lock)
{
	lockdep_assert_held(lock);
	layer_unlock(&lock->dep_map);
}

ENV_DEFINE_GUARD(mutex, struct mutex, mutex_lock(lock), mutex_unlock(lock))

#endif /* _ENV_LINUX_MUTEX_H */
