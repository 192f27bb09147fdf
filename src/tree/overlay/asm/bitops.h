/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_ASM_BITOPS_H
#define _TREE_ASM_BITOPS_H

#include <linux/bits.h>
#include <linux/compiler.h>

#include <asm/barrier.h>

#define BIT_64(n) (U64_C(1) << (n))

#define __tree_bit(call, nr, addr, mask, order)                                           \
	(tree_rmw(call, (unsigned long *)(addr) + BIT_WORD(nr), mask, __ATOMIC_##order) & \
	 BIT_MASK(nr))

#define arch_set_bit(nr, addr)	 ((void)__tree_bit(CALL_OR, nr, addr, BIT_MASK(nr), RELAXED))
#define arch_clear_bit(nr, addr) ((void)__tree_bit(CALL_AND, nr, addr, ~BIT_MASK(nr), RELAXED))
#define arch_clear_bit_unlock(nr, addr) \
	((void)__tree_bit(CALL_AND, nr, addr, ~BIT_MASK(nr), RELEASE))
#define arch_test_and_set_bit(nr, addr)	     __tree_bit(CALL_OR, nr, addr, BIT_MASK(nr), SEQ_CST)
#define arch_test_and_set_bit_lock(nr, addr) __tree_bit(CALL_OR, nr, addr, BIT_MASK(nr), ACQUIRE)
#define arch_test_and_clear_bit(nr, addr)    __tree_bit(CALL_AND, nr, addr, ~BIT_MASK(nr), SEQ_CST)
#define arch___clear_bit_unlock		     arch_clear_bit_unlock

/* Not modelled: a search that gets to one of these is incomplete. */
void arch_change_bit(long nr, volatile unsigned long *addr);
bool arch_test_and_change_bit(long nr, volatile unsigned long *addr);
bool arch_xor_unlock_is_negative_byte(unsigned long mask, volatile unsigned long *addr);

#define arch___set_bit		   generic___set_bit
#define arch___clear_bit	   generic___clear_bit
#define arch___change_bit	   generic___change_bit
#define arch___test_and_set_bit	   generic___test_and_set_bit
#define arch___test_and_clear_bit  generic___test_and_clear_bit
#define arch___test_and_change_bit generic___test_and_change_bit

/* Functions, as Linux compares their types. */
static __always_inline bool arch_test_bit(unsigned long nr, const volatile unsigned long *addr)
{
	return tree_load(addr + BIT_WORD(nr), __ATOMIC_RELAXED) & BIT_MASK(nr);
}

static __always_inline bool arch_test_bit_acquire(unsigned long nr,
						  const volatile unsigned long *addr)
{
	return tree_load(addr + BIT_WORD(nr), __ATOMIC_ACQUIRE) & BIT_MASK(nr);
}

#define __arch_hweight8(w)  __builtin_popcount((u8)(w))
#define __arch_hweight16(w) __builtin_popcount((u16)(w))
#define __arch_hweight32(w) ((unsigned int)__builtin_popcount(w))
#define __arch_hweight64(w) ((unsigned long)__builtin_popcountll(w))

#include <asm-generic/bitops/builtin-__ffs.h>
#include <asm-generic/bitops/builtin-__fls.h>
#include <asm-generic/bitops/builtin-ffs.h>
#include <asm-generic/bitops/builtin-fls.h>
#include <asm-generic/bitops/ffz.h>
#include <asm-generic/bitops/fls64.h>
#include <asm-generic/bitops/sched.h>
#include <asm-generic/bitops/const_hweight.h>
#include <asm-generic/bitops/instrumented-atomic.h>
#include <asm-generic/bitops/instrumented-non-atomic.h>
#include <asm-generic/bitops/instrumented-lock.h>
#include <asm-generic/bitops/le.h>
#include <asm-generic/bitops/ext2-atomic-setbit.h>

#endif /* _TREE_ASM_BITOPS_H */
