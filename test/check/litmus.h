/* SPDX-License-Identifier: GPL-2.0-only */
/* What a translated litmus test stands on. Every primitive ends in one of src/env's. */
#ifndef _TEST_CHECK_LITMUS_H
#define _TEST_CHECK_LITMUS_H

#include <linux/rcupdate.h>

#include "threads.h"

#define MAX_VARIABLES 8
#define MAX_REGISTERS 16
#define VALUE_BITS    3

typedef raw_spinlock_t spinlock_t;

#define spin_lock(lock)	     raw_spin_lock(lock)
#define spin_unlock(lock)    raw_spin_unlock(lock)
#define atomic_inc_return(a) atomic_add_return(1, a)

/* With no grace periods, a reader only has to stay on its CPU. */
#define layer_rcu_read_lock()	preempt_disable()
#define layer_rcu_read_unlock() preempt_enable()

static __always_inline int cmpxchg(int *p, int expected, int value)
{
	try_cmpxchg(p, &expected, value);
	return expected;
}

static __always_inline bool atomic_add_unless(atomic_t *a, int n, int unless)
{
	int old = atomic_read(a);

	while (old != unless && !try_cmpxchg(&a->counter, &old, old + n))
		;
	return old != unless;
}

/* All the tests share these, so that a state stays small. */
static union {
	long value;
	spinlock_t lock;
} variables[MAX_VARIABLES];
static long registers[MAX_REGISTERS];

#define ADDRESS(n) ((long)&variables[n])

static __unhooked void keep_register(unsigned int n, long value)
{
	registers[n] = value;
}

/* A pointer counts as its variable's number. */
static u64 append(u64 outcome, long value)
{
	if (value >= ADDRESS(0))
		value = (value - ADDRESS(0)) / (long)sizeof(variables[0]);
	if (value < 0 || value >> VALUE_BITS)
		env_violation("LITMUS", "%ld does not fit in an outcome", value);
	return outcome << VALUE_BITS | value;
}

#endif /* _TEST_CHECK_LITMUS_H */
