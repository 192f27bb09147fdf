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
#define LAYER_THREAD_LOCAL  __thread

#include <hosted.h>

#if LAYER_DEBUG
/* The calling thread's own count of each event. */
extern LAYER_THREAD_LOCAL u64 native_events[NR_ENV_EVENTS];

/* If set, called before each marked access, so that a test can widen the races. */
extern void (*native_disturb)(void);

#define layer_event(event) ((void)native_events[event]++)
#define __native_access()  (native_disturb ? native_disturb() : (void)0)
#else
#define layer_event(event) ((void)0)
#define __native_access()  ((void)0)
#endif

#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define __SANITIZE_THREAD__ 1
#endif
#endif

#ifdef __SANITIZE_THREAD__
/* Linux orders what is reached through a loaded pointer after the load. TSan has to be told. */
#define __is_pointer(x) (__builtin_classify_type(x) == __builtin_classify_type((void *)0))
#define __load_order(p, order) (__is_pointer(*(p)) ? __ATOMIC_ACQUIRE : (order))
#else
#define __load_order(p, order) (order)
#endif

#define layer_load(p, order)	 (__native_access(), __atomic_load_n(p, __load_order(p, order)))
#define layer_store(p, v, order) (__native_access(), __atomic_store_n(p, v, order))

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
#define layer_rmw(op, p, v, order)                                                    \
	({                                                                            \
		typeof(*(p)) __old = (__native_access(), __atomic_##op(p, v, order)); \
		if ((order) == __ATOMIC_SEQ_CST)                                      \
			layer_fence_after_rmw();                                      \
		__old;                                                                \
	})
#define layer_cmpxchg(p, oldp, v)                                                             \
	({                                                                                    \
		__native_access();                                                            \
		bool __won = __atomic_compare_exchange_n(p, oldp, v, false, __ATOMIC_SEQ_CST, \
							 __ATOMIC_RELAXED);                   \
		layer_fence_after_rmw();                                                      \
		__won;                                                                        \
	})

/* Let another thread have this core for a moment. */
void native_nap(void);

void layer_relax(void);

#define layer_allow_races(n) ((void)0)
void layer_raise_irq(unsigned int cpu, unsigned int vector);

/* Take this CPU's raised interrupts, between two operations. Returns true if there were any. */
bool native_poll_interrupts(void);

/* The same, in the middle of an operation. */
bool native_poll_interrupts_in_kernel(void);

static inline bool native_trylock(struct layer_lock *lock, uintptr_t owner)
{
	uintptr_t unlocked = 0;

	__native_access();
	return __atomic_compare_exchange_n(&lock->owner, &unlocked, owner, false, __ATOMIC_ACQUIRE,
					   __ATOMIC_RELAXED);
}

static inline void native_lock(struct layer_lock *lock, uintptr_t owner)
{
	while (!native_trylock(lock, owner)) {
		while (__atomic_load_n(&lock->owner, __ATOMIC_RELAXED))
			layer_relax();
	}
}

#define layer_spin_lock(lock)	 native_lock(lock, spin_owner_id())
#define layer_spin_trylock(lock) native_trylock(lock, spin_owner_id())
#define layer_mutex_lock(lock)	 native_lock(lock, mutex_owner_id())
#define layer_unlock(lock)	 __atomic_store_n(&(lock)->owner, 0, __ATOMIC_RELEASE)

#if LAYER_DEBUG
/* Stress tests free what other threads may be reading, so they bring a real RCU. */
void layer_rcu_read_lock(void);
void layer_rcu_read_unlock(void);
void layer_free_rcu(void *ptr);
#else
/* A reader in Linux only counts. No benchmark frees anything while a second thread runs. */
#define layer_rcu_read_lock()	layer_preempt_add(1)
#define layer_rcu_read_unlock() layer_preempt_add(-1)
#define layer_free_rcu(ptr)	layer_free(ptr)
#endif

u64 layer_clock(void);

static inline enum env_account layer_account(enum env_account account)
{
	return ACCOUNT_NONE;
}

#endif /* _ENV_NATIVE_LAYER_H */
