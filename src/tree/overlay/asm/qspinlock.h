/* SPDX-License-Identifier: GPL-2.0-only */
/* The first byte of a lock is the explorer's. All else about locking is the tree's. */
#ifndef _TREE_ASM_QSPINLOCK_H
#define _TREE_ASM_QSPINLOCK_H

#include_next <asm/qspinlock.h>

#include <primitives.h>

#undef arch_spin_lock
#undef arch_spin_unlock
#define arch_spin_lock(lock)   layer_spin_lock(lock)
#define arch_spin_unlock(lock) layer_unlock(lock)

/* The reductions assume that nobody can see a lock without waiting for it. Not modelled: */
#undef arch_spin_trylock
#undef arch_spin_is_locked
int arch_spin_trylock(arch_spinlock_t *lock);
int arch_spin_is_locked(arch_spinlock_t *lock);

#endif /* _TREE_ASM_QSPINLOCK_H */
