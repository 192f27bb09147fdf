/* SPDX-License-Identifier: GPL-2.0-only */
/* The first byte of a lock is the explorer's. All else about locking is the tree's. */
#ifndef _TREE_ASM_QSPINLOCK_H
#define _TREE_ASM_QSPINLOCK_H

#include_next <asm/qspinlock.h>

#include <primitives.h>

#undef arch_spin_lock
#undef arch_spin_trylock
#undef arch_spin_unlock
#define arch_spin_lock(lock)	layer_spin_lock(lock)
#define arch_spin_trylock(lock) layer_spin_trylock(lock)
#define arch_spin_unlock(lock)	layer_unlock(lock)

/* Not modelled: under weak memory its answer may be stale, and a lock has no history. */
#undef arch_spin_is_locked
int arch_spin_is_locked(arch_spinlock_t *lock);

#endif /* _TREE_ASM_QSPINLOCK_H */
