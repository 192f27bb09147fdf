/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Native threads: each thread is a CPU, and atomics, barriers and locks are the
 * host's own. Interrupts are polled, whenever a CPU waits with them enabled.
 */
#ifndef _ENV_NATIVE_LAYER_H
#define _ENV_NATIVE_LAYER_H

/* Stress tests turn the assertions on; benchmarks leave them off. */
#ifndef LAYER_DEBUG
#define LAYER_DEBUG 0
#endif
#define LAYER_FEATURES_VARY LAYER_DEBUG
#define LAYER_THREAD_LOCAL  __attribute__((tls_model("initial-exec"))) __thread

#include <hosted.h>

#define layer_load(p, order)	 __atomic_load_n(p, order)
#define layer_store(p, v, order) __atomic_store_n(p, v, order)

#ifdef __x86_64__
/* What Linux uses. Compilers choose MFENCE, which would make the old code look slower. */
#define __native_mb()		__asm__ volatile("lock addl $0, -4(%%rsp)" ::: "memory", "cc")
#define __native_pause()	__builtin_ia32_pause()
#define layer_fence_after_rmw() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#else
#define __native_mb()		__atomic_thread_fence(__ATOMIC_SEQ_CST)
#define __native_pause()	__asm__ volatile("yield" ::: "memory")
#define layer_fence_after_rmw() __native_mb()
#endif

static inline void layer_fence(int order)
{
	if (order == __ATOMIC_SEQ_CST)
		__native_mb();
	else
		__atomic_thread_fence(order);
}

/* C11's strongest read-modify-write is weaker than Linux's, except on x86. */
#define layer_rmw(op, p, v, order)                               \
	({                                                       \
		typeof(*(p)) __old = __atomic_##op(p, v, order); \
		if ((order) == __ATOMIC_SEQ_CST)                 \
			layer_fence_after_rmw();                 \
		__old;                                           \
	})
#define layer_cmpxchg(p, oldp, v)                                                             \
	({                                                                                    \
		bool __won = __atomic_compare_exchange_n(p, oldp, v, false, __ATOMIC_SEQ_CST, \
							 __ATOMIC_RELAXED);                   \
		layer_fence_after_rmw();                                                      \
		__won;                                                                        \
	})

void layer_relax(void);
void layer_raise_irq(unsigned int cpu, unsigned int vector);

/* Take this CPU's raised interrupts, between two operations. Returns true if there were any. */
bool native_poll_interrupts(void);

static inline void native_lock(struct layer_lock *lock, uintptr_t owner)
{
	uintptr_t unlocked = 0;

	while (!__atomic_compare_exchange_n(&lock->owner, &unlocked, owner, false, __ATOMIC_ACQUIRE,
					    __ATOMIC_RELAXED)) {
		while (__atomic_load_n(&lock->owner, __ATOMIC_RELAXED))
			layer_relax();
		unlocked = 0;
	}
}

#define layer_spin_lock(lock)  native_lock(lock, spin_owner_id())
#define layer_mutex_lock(lock) native_lock(lock, mutex_owner_id())
#define layer_unlock(lock)     __atomic_store_n(&(lock)->owner, 0, __ATOMIC_RELEASE)

void layer_rcu_read_lock(void);
void layer_rcu_read_unlock(void);
void layer_free_rcu(void *ptr);

u64 layer_clock(void);

#define layer_event(event) ((void)0)

static inline enum env_account layer_account(enum env_account account)
{
	return ACCOUNT_NONE;
}

#endif /* _ENV_NATIVE_LAYER_H */
