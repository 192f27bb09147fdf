/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The simulator's layer: one thread plays every CPU in turn, time is a
 * variable, and shared accesses are counted. Each operation runs to its end, so
 * there are no races here; those are the checker's job.
 */
#ifndef _ENV_SIM_LAYER_H
#define _ENV_SIM_LAYER_H

#define LAYER_DEBUG	    1
#define LAYER_FEATURES_VARY 1
#define LAYER_CLOCK_JUMPS   1
#define LAYER_THREAD_LOCAL

/* One host CPU uses every CPU's copy, so they must not all fall into one set of its cache. */
#define LAYER_PERCPU_SKEW (5 * LAYER_CACHE_BYTES)

#include <hosted.h>

extern struct env_counters sim_counters;
extern enum env_account sim_account;

/* Virtual nanoseconds since boot. The driver sets it. */
extern u64 sim_now;

/* Deliver raised interrupts and run queued work until there is neither. */
void sim_settle(void);

void sim_line_read(const volatile void *ptr);
void sim_line_write(const volatile void *ptr);
void sim_lines_forget(const void *ptr, size_t size);
void sim_lines_reset(void);

/* The latest access to some of the lines. If that CPU reads the line again, nothing changes. */
#define SIM_RECENT_SLOTS 512
extern u64 sim_recent[SIM_RECENT_SLOTS];

static inline u64 *sim_recent_slot(const volatile void *ptr)
{
	return &sim_recent[(uintptr_t)ptr / LAYER_CACHE_BYTES % SIM_RECENT_SLOTS];
}

static inline u64 sim_recent_tag(const volatile void *ptr)
{
	return (u64)((uintptr_t)ptr / LAYER_CACHE_BYTES) * NR_CPUS + layer_cpu();
}

static inline void sim_count_access(const volatile void *ptr, bool write)
{
	if (sim_account == ACCOUNT_NONE)
		return;
	if (write)
		sim_line_write(ptr);
	else if (*sim_recent_slot(ptr) != sim_recent_tag(ptr))
		sim_line_read(ptr);
}

static inline void sim_count_rmw(const volatile void *ptr)
{
	sim_counters.costs[sim_account].atomics++;
	sim_count_access(ptr, true);
}

#define __layer_access(p, count, access) \
	({                               \
		typeof(&*(p)) __p = (p); \
		count;                   \
		access;                  \
	})

#define layer_load(p, order) \
	__layer_access(p, sim_count_access(__p, false), __atomic_load_n(__p, __ATOMIC_RELAXED))
#define layer_store(p, v, order) \
	__layer_access(p, sim_count_access(__p, true), __atomic_store_n(__p, v, __ATOMIC_RELAXED))
#define layer_rmw(op, p, v, order) \
	__layer_access(p, sim_count_rmw(__p), __atomic_##op(__p, v, __ATOMIC_RELAXED))
#define layer_cmpxchg(p, oldp, v)                                                         \
	__layer_access(p, sim_count_rmw(__p),                                             \
		       __atomic_compare_exchange_n(__p, oldp, v, false, __ATOMIC_RELAXED, \
						   __ATOMIC_RELAXED))

/* Barriers are counted as x86 pays for them: only smp_mb() is an instruction. */
static inline void layer_fence(int order)
{
	if (order == __ATOMIC_SEQ_CST)
		sim_counters.costs[sim_account].barriers++;
}

#define layer_fence_after_rmw() ((void)0)

static inline void sim_lock(struct layer_lock *lock, uintptr_t owner)
{
	if (lock->owner)
		env_fatal("DEADLOCK", "a lock is taken while it is held");
	lock->owner = owner;
	sim_counters.costs[sim_account].locks++;
	sim_count_rmw(lock);
}

#define layer_spin_lock(lock)	 sim_lock(lock, spin_owner_id())
#define layer_spin_trylock(lock) (!(lock)->owner && (layer_spin_lock(lock), true))
#define layer_mutex_lock(lock)	 sim_lock(lock, mutex_owner_id())
#define layer_unlock(lock)	 ((void)((lock)->owner = 0))

/* A waiter lets the other CPUs take their interrupts. With none to take, it would hang. */
void layer_relax(void);

#define layer_allow_races(n) ((void)0)
void layer_raise_irq(unsigned int cpu, unsigned int vector);

/* No reader can be in the middle of anything when an object is freed. */
#define layer_rcu_read_lock()	((void)0)
#define layer_rcu_read_unlock() ((void)0)
#define layer_free_rcu(ptr)	layer_free(ptr)

#define layer_clock()	   (+sim_now)
#define layer_event(event) ((void)sim_counters.events[event]++)

static inline enum env_account layer_account(enum env_account account)
{
	enum env_account outer = sim_account;

	sim_account = account;
	return outer;
}

#endif /* _ENV_SIM_LAYER_H */
