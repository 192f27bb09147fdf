/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_LINUX_SPINLOCK_H
#define _TREE_LINUX_SPINLOCK_H

#include_next <linux/spinlock.h>

/* The name ranks a lock in its subsystem's lock order. */
#undef raw_spin_lock_init
#undef spin_lock_init
#define raw_spin_lock_init(lock) layer_lock_init(lock, #lock)
#define spin_lock_init(lock)	 layer_lock_init(lock, #lock)

#undef assert_raw_spin_locked
#define assert_raw_spin_locked(lock) lockdep_assert_held(lock)

#endif /* _TREE_LINUX_SPINLOCK_H */
