/* SPDX-License-Identifier: GPL-2.0-only */
/* Only what Linux promises on every architecture, which is less than x86 gives. */
#ifndef _TREE_ASM_BARRIER_H
#define _TREE_ASM_BARRIER_H

#include <asm/alternative.h>
#include <asm/nops.h>

#include <primitives.h>

#define __mb()	layer_fence(__ATOMIC_SEQ_CST)
#define __rmb() layer_fence(__ATOMIC_ACQUIRE)
#define __wmb() layer_fence(__ATOMIC_RELEASE)

#define __smp_load_acquire(p)	  tree_load(p, __ATOMIC_ACQUIRE)
#define __smp_store_release(p, v) tree_store(p, v, __ATOMIC_RELEASE)

#define smp_mb__after_spinlock() __mb()
#define barrier_nospec()	 barrier()

#include <asm-generic/barrier.h>

#endif /* _TREE_ASM_BARRIER_H */
