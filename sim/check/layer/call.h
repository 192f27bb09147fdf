/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The one door from checked code into the explorer. check_call() saves the
 * caller's registers on its stack and moves to the explorer's, so the explorer
 * can leave the caller stopped there, and no bookkeeping becomes part of a state.
 */
#ifndef _CHECK_LAYER_CALL_H
#define _CHECK_LAYER_CALL_H

/* Plain numbers, since the assembly stubs use them too. */
#define CALL_PLAIN_READ	 0 /* address, nothing, optionally the caller */
#define CALL_PLAIN_WRITE 1 /* likewise */
#define CALL_LOAD	 2 /* address */
#define CALL_STORE	 3 /* address, value */
#define CALL_XCHG	 4 /* address, value */
#define CALL_ADD	 5 /* address, value */
#define CALL_OR		 6 /* address, value */
#define CALL_AND	 7 /* address, value */
#define CALL_CMPXCHG	 8 /* address, new value, expected value */
#define CALL_FENCE	 9
#define CALL_SPIN_LOCK	 10 /* lock */
#define CALL_MUTEX_LOCK	 11 /* lock */
#define CALL_UNLOCK	 12 /* lock */
#define CALL_IRQS	 13 /* disabled */
#define CALL_PREEMPT	 14 /* change of the count */
#define CALL_WHICH_CPU	 15
#define CALL_RAISE_IRQ	 16 /* CPU, vector */
#define CALL_RELAX	 17
#define CALL_BEGIN	 18
#define CALL_END	 19
#define CALL_CHOOSE	 20 /* number of alternatives */
#define CALL_ALLOC	 21 /* size, type, per CPU */
#define CALL_FREE	 22 /* address, per CPU */
#define CALL_LOCK_INIT	 23 /* lock, name */
#define CALL_SWITCH	 24 /* task */
#define CALL_HARDWARE	 25 /* what it does, and a number for the {} in that */
#define CALL_VIOLATION	 26 /* invariant, format, arguments */
#define CALL_AVOID	 27 /* name of a known bug */
#define CALL_CUT	 28
#define CALL_TRYLOCK	 29 /* spinlock */

/* The first argument holds the call, its __ATOMIC_* order, and the size of the access. */
#define CALL_ORDER_SHIFT 8
#define CALL_SIZE_SHIFT	 16
#define CALL_KIND(call, order, size) \
	((call) | (order) << CALL_ORDER_SHIFT | (size) << CALL_SIZE_SHIFT)

#ifndef __ASSEMBLER__
unsigned long check_call(unsigned long kind, unsigned long a, unsigned long b, unsigned long c);
#endif

#endif /* _CHECK_LAYER_CALL_H */
