/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Barriers and atomic operations, ordered as in Linux: an operation that
 * returns a value is a full barrier, unless it is a cmpxchg that fails, and the
 * others order nothing.
 */
#ifndef _ENV_LINUX_ATOMIC_H
#define _ENV_LINUX_ATOMIC_H

#include <linux/compiler.h>

#define smp_mb()  layer_fence(__ATOMIC_SEQ_CST)
#define smp_rmb() layer_fence(__ATOMIC_ACQUIRE)
#define smp_wmb() layer_fence(__ATOMIC_RELEASE)

#define smp_mb__after_spinlock() layer_fence_after_rmw()
#define smp_mb__before_atomic()	 layer_fence_after_rmw()
#define smp_mb__after_atomic()	 layer_fence_after_rmw()

#define smp_load_acquire(p)	layer_load(p, __ATOMIC_ACQUIRE)
#define smp_store_release(p, v) layer_store(p, v, __ATOMIC_RELEASE)

#define cpu_relax() layer_relax()

#define xchg(p, v)		layer_rmw(exchange_n, p, v, __ATOMIC_SEQ_CST)
#define try_cmpxchg(p, oldp, v) layer_cmpxchg(p, oldp, v)

#define atomic_read(a)		  READ_ONCE((a)->counter)
#define atomic_set(a, v)	  WRITE_ONCE((a)->counter, v)
#define atomic_add(n, a)	  ((void)layer_rmw(fetch_add, &(a)->counter, n, __ATOMIC_RELAXED))
#define atomic_inc(a)		  atomic_add(1, a)
#define atomic_dec(a)		  atomic_add(-1, a)
#define atomic_inc_return(a)	  atomic_add_return(1, a)
#define atomic_add_return(n, a)	  (layer_rmw(fetch_add, &(a)->counter, n, __ATOMIC_SEQ_CST) + (n))
#define atomic_dec_and_test(a)	  (atomic_add_return(-1, a) == 0)
#define atomic_fetch_or(v, a)	  layer_rmw(fetch_or, &(a)->counter, v, __ATOMIC_SEQ_CST)
#define atomic_fetch_andnot(v, a) layer_rmw(fetch_and, &(a)->counter, ~(v), __ATOMIC_SEQ_CST)

#define atomic64_read(a)       atomic_read(a)
#define atomic64_set(a, v)     atomic_set(a, v)
#define atomic64_inc_return(a) atomic_inc_return(a)

#endif /* _ENV_LINUX_ATOMIC_H */
