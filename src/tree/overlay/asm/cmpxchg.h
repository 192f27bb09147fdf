/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_ASM_CMPXCHG_H
#define _TREE_ASM_CMPXCHG_H

#include_next <asm/cmpxchg.h>

#include <primitives.h>

#undef arch_xchg
#undef arch_cmpxchg
#undef arch_try_cmpxchg

/* Linux makes try_cmpxchg() of these. */
#define arch_xchg(p, v)		tree_rmw(CALL_XCHG, p, v, __ATOMIC_SEQ_CST)
#define arch_xchg_relaxed(p, v) tree_rmw(CALL_XCHG, p, v, __ATOMIC_RELAXED)
#define arch_xchg_acquire(p, v) tree_rmw(CALL_XCHG, p, v, __ATOMIC_ACQUIRE)
#define arch_xchg_release(p, v) tree_rmw(CALL_XCHG, p, v, __ATOMIC_RELEASE)

#define arch_cmpxchg(p, old, new)	  tree_cmpxchg(p, old, new, __ATOMIC_SEQ_CST)
#define arch_cmpxchg_relaxed(p, old, new) tree_cmpxchg(p, old, new, __ATOMIC_RELAXED)
#define arch_cmpxchg_acquire(p, old, new) tree_cmpxchg(p, old, new, __ATOMIC_ACQUIRE)
#define arch_cmpxchg_release(p, old, new) tree_cmpxchg(p, old, new, __ATOMIC_RELEASE)

#endif /* _TREE_ASM_CMPXCHG_H */
