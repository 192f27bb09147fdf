/* SPDX-License-Identifier: GPL-2.0-only */
/* Linux makes the other operations and orderings of these, in functions that evaluate each argument once. */
#ifndef _TREE_ASM_ATOMIC_H
#define _TREE_ASM_ATOMIC_H

#include <linux/compiler.h>
#include <linux/types.h>

#include <asm/barrier.h>
#include <asm/cmpxchg.h>
#include <asm/rmwcc.h>

#define __atomic_acquire_fence() __rmb()

#define __tree_fetch(call, i, v, order) tree_rmw(call, &(v)->counter, i, __ATOMIC_##order)
#define __tree_fetch_xor(i, v, order)                                                           \
	({                                                                                      \
		typeof((v)->counter) __seen;                                                    \
		do {                                                                            \
			__seen = __READ_ONCE((v)->counter);                                     \
		} while (tree_cmpxchg(&(v)->counter, __seen, __seen ^ (i), __ATOMIC_##order) != \
			 __seen);                                                               \
		__seen;                                                                         \
	})

#define arch_atomic_read(v)		     __READ_ONCE((v)->counter)
#define arch_atomic_set(v, i)		     __WRITE_ONCE((v)->counter, i)
#define arch_atomic_add(i, v)		     ((void)__tree_fetch(CALL_ADD, i, v, RELAXED))
#define arch_atomic_fetch_add(i, v)	     __tree_fetch(CALL_ADD, i, v, SEQ_CST)
#define arch_atomic_fetch_add_relaxed(i, v)  __tree_fetch(CALL_ADD, i, v, RELAXED)
#define arch_atomic_sub(i, v)		     ((void)__tree_fetch(CALL_ADD, -(i), v, RELAXED))
#define arch_atomic_fetch_sub(i, v)	     __tree_fetch(CALL_ADD, -(i), v, SEQ_CST)
#define arch_atomic_fetch_sub_relaxed(i, v)  __tree_fetch(CALL_ADD, -(i), v, RELAXED)
#define arch_atomic_and(i, v)		     ((void)__tree_fetch(CALL_AND, i, v, RELAXED))
#define arch_atomic_fetch_and(i, v)	     __tree_fetch(CALL_AND, i, v, SEQ_CST)
#define arch_atomic_fetch_and_relaxed(i, v)  __tree_fetch(CALL_AND, i, v, RELAXED)
#define arch_atomic_or(i, v)		     ((void)__tree_fetch(CALL_OR, i, v, RELAXED))
#define arch_atomic_fetch_or(i, v)	     __tree_fetch(CALL_OR, i, v, SEQ_CST)
#define arch_atomic_fetch_or_relaxed(i, v)   __tree_fetch(CALL_OR, i, v, RELAXED)
#define arch_atomic_xor(i, v)		     ((void)__tree_fetch_xor(i, v, RELAXED))
#define arch_atomic_fetch_xor(i, v)	     __tree_fetch_xor(i, v, SEQ_CST)
#define arch_atomic_fetch_xor_relaxed(i, v)  __tree_fetch_xor(i, v, RELAXED)
#define arch_atomic_add_return(i, v)	     (arch_atomic_fetch_add(i, v) + (i))
#define arch_atomic_add_return_relaxed(i, v) (arch_atomic_fetch_add_relaxed(i, v) + (i))
#define arch_atomic_sub_return(i, v)	     (arch_atomic_fetch_sub(i, v) - (i))
#define arch_atomic_sub_return_relaxed(i, v) (arch_atomic_fetch_sub_relaxed(i, v) - (i))

#define arch_atomic64_read(v)		       __READ_ONCE((v)->counter)
#define arch_atomic64_set(v, i)		       __WRITE_ONCE((v)->counter, i)
#define arch_atomic64_add(i, v)		       ((void)__tree_fetch(CALL_ADD, i, v, RELAXED))
#define arch_atomic64_fetch_add(i, v)	       __tree_fetch(CALL_ADD, i, v, SEQ_CST)
#define arch_atomic64_fetch_add_relaxed(i, v)  __tree_fetch(CALL_ADD, i, v, RELAXED)
#define arch_atomic64_sub(i, v)		       ((void)__tree_fetch(CALL_ADD, -(i), v, RELAXED))
#define arch_atomic64_fetch_sub(i, v)	       __tree_fetch(CALL_ADD, -(i), v, SEQ_CST)
#define arch_atomic64_fetch_sub_relaxed(i, v)  __tree_fetch(CALL_ADD, -(i), v, RELAXED)
#define arch_atomic64_and(i, v)		       ((void)__tree_fetch(CALL_AND, i, v, RELAXED))
#define arch_atomic64_fetch_and(i, v)	       __tree_fetch(CALL_AND, i, v, SEQ_CST)
#define arch_atomic64_fetch_and_relaxed(i, v)  __tree_fetch(CALL_AND, i, v, RELAXED)
#define arch_atomic64_or(i, v)		       ((void)__tree_fetch(CALL_OR, i, v, RELAXED))
#define arch_atomic64_fetch_or(i, v)	       __tree_fetch(CALL_OR, i, v, SEQ_CST)
#define arch_atomic64_fetch_or_relaxed(i, v)   __tree_fetch(CALL_OR, i, v, RELAXED)
#define arch_atomic64_xor(i, v)		       ((void)__tree_fetch_xor(i, v, RELAXED))
#define arch_atomic64_fetch_xor(i, v)	       __tree_fetch_xor(i, v, SEQ_CST)
#define arch_atomic64_fetch_xor_relaxed(i, v)  __tree_fetch_xor(i, v, RELAXED)
#define arch_atomic64_add_return(i, v)	       (arch_atomic64_fetch_add(i, v) + (i))
#define arch_atomic64_add_return_relaxed(i, v) (arch_atomic64_fetch_add_relaxed(i, v) + (i))
#define arch_atomic64_sub_return(i, v)	       (arch_atomic64_fetch_sub(i, v) - (i))
#define arch_atomic64_sub_return_relaxed(i, v) (arch_atomic64_fetch_sub_relaxed(i, v) - (i))

#define ATOMIC64_INIT(i) \
	{                \
		(i)      \
	}

#endif /* _TREE_ASM_ATOMIC_H */
