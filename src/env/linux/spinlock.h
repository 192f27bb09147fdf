/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_SPINLOCK_H
#define _ENV_LINUX_SPINLOCK_H

#include <linux/lockdep.h>
#include <linux/spinlock_types.h>

#define raw_spin_lock_init(lock) layer_lock_init(&(lock)->dep_map, #lock)

static __always_inline void raw_spin_lock(raw_spinlock_t *lock)
{
	preempt_disable();
	layer_spin_lock(&lock->dep_map);
}

static __always_inline void raw_spin_unlock(raw_spinlock_t *lock)
{
	lockdep_assert_held(lock);
	layer_unlock(&lock->dep_map);
	preempt_enable();
}

static __always_inline void raw_spin_lock_irq(raw_spinlock_t *lock)
{
	local_irq_disable();
	raw_spin_lock(lock);
}

static __always_inline bool raw_spin_trylock(raw_spinlock_t *lock)
{
	preempt_disable();
	if (layer_spin_trylock(&lock->dep_map))
		return true;
	preempt_enable();
	return false;
}

static __always_inline bool raw_spin_trylock_irq(raw_spinlock_t *lock)
{
	local_irq_disable();
	if (raw_spin_trylock(lock))
		return true;
	local_irq_enable();
	return false;
}

static __always_inline void raw_spin_unlock_irq(raw_spinlock_t *lock)
{
	raw_spin_unlock(lock);
	local_irq_enable();
}

#define raw_spin_lock_irqsave(lock, flags) \
	do {                               \
		local_irq_save(flags);     \
		raw_spin_lock(lock);       \
	} while (0)

static __always_inline void raw_spin_unlock_irqrestore(raw_spinlock_t *lock, unsigned long flags)
{
	raw_spin_unlock(lock);
	local_irq_restore(flags);
}

ENV_DEFINE_GUARD(raw_spinlock, raw_spinlock_t, raw_spin_lock(lock), raw_spin_unlock(lock))
ENV_DEFINE_GUARD(raw_spinlock_irq, raw_spinlock_t, raw_spin_lock_irq(lock),
		 raw_spin_unlock_irq(lock))
ENV_DEFINE_GUARD(raw_spinlock_irqsave, raw_spinlock_t, raw_spin_lock_irqsave(lock, flags),
		 raw_spin_unlock_irqrestore(lock, flags))

#endif /* _ENV_LINUX_SPINLOCK_H */
