/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The checker's layer. Every primitive is a call into the explorer, which
 * decides whether another CPU, an interrupt or a preemption comes first. Plain
 * accesses get there too, through the compiler's -fsanitize=thread hooks.
 */
#ifndef _CHECK_LAYER_LAYER_H
#define _CHECK_LAYER_LAYER_H

#include <linux/types.h>

#include <call.h>
#include <events.h>
#include <violation.h>

#define LAYER_DEBUG	    1
#define LAYER_FEATURES_VARY 1
/* A Linux tree has its own, of the same value. */
#ifndef LINUX_TREE
#define NR_CPUS 8
#endif
/* Padding would only make states larger. */
#define LAYER_CACHE_BYTES 8

struct task_struct;

#define __call(call, a, b, c) \
	check_call(call, (unsigned long)(a), (unsigned long)(b), (unsigned long)(c))
/* NOLINTBEGIN(bugprone-sizeof-expression): what is accessed may well be a pointer. */
#define __access(call, p, order, v, expected) \
	((typeof((void)0, *(p)))__call(CALL_KIND(call, order, sizeof(*(p))), p, v, expected))
/* NOLINTEND(bugprone-sizeof-expression) */

#define __CALL_exchange_n CALL_XCHG
#define __CALL_fetch_add  CALL_ADD
#define __CALL_fetch_or	  CALL_OR
#define __CALL_fetch_and  CALL_AND

#define layer_load(p, order)	   ({ __access(CALL_LOAD, p, order, 0, 0); })
#define layer_store(p, v, order)   ((void)__access(CALL_STORE, p, order, (typeof(*(p)))(v), 0))
#define layer_rmw(op, p, v, order) ({ __access(__CALL_##op, p, order, v, 0); })
#define layer_cmpxchg(p, oldp, v)                                                                  \
	({                                                                                         \
		typeof(*(p)) __expected = *(oldp);                                                 \
		typeof(*(p)) __found = __access(CALL_CMPXCHG, p, __ATOMIC_SEQ_CST, v, __expected); \
		*(oldp) = __found;                                                                 \
		__found == __expected;                                                             \
	})

#define layer_fence(order)	((void)__call(CALL_KIND(CALL_FENCE, order, 0), 0, 0, 0))
#define layer_fence_after_rmw() layer_fence(__ATOMIC_SEQ_CST)
#define layer_relax()		((void)__call(CALL_RELAX, 0, 0, 0))

/* Enter or leave a data_race(). */
void layer_allow_races(int n);

/* An instruction that serializes: a full barrier, and a step of its own in any memory model. */
#define layer_serialize(what, number) ((void)__call(CALL_HARDWARE, what, number, 0))

/* The context that holds it, plus one. */
struct layer_lock {
	u8 owner;
};

#define layer_lock_init(lock, name) ((void)__call(CALL_LOCK_INIT, lock, name, 0))
#define layer_spin_lock(lock)	    ((void)__call(CALL_SPIN_LOCK, lock, 0, 0))
#define layer_spin_trylock(lock)    ((bool)__call(CALL_TRYLOCK, lock, 0, 0))
#define layer_mutex_lock(lock)	    ((void)__call(CALL_MUTEX_LOCK, lock, 0, 0))
#define layer_unlock(lock)	    ((void)__call(CALL_UNLOCK, lock, 0, 0))
bool layer_lock_held(const struct layer_lock *lock);

unsigned int layer_cpu(void);
struct task_struct *layer_current(void);
uintptr_t layer_percpu_offset(unsigned int cpu);
bool layer_irqs_disabled(void);
int layer_preempt_count(void);
void layer_preempt_add(int n);

#define layer_this_percpu_offset()	  layer_percpu_offset(layer_cpu())
#define layer_pin(n)			  layer_preempt_add(n)
#define layer_set_current(t)		  ((void)__call(CALL_SWITCH, t, 0, 0))
#define layer_set_irqs_disabled(disabled) ((void)__call(CALL_IRQS, !!(disabled), 0, 0))
#define layer_raise_irq(cpu, vector)	  ((void)__call(CALL_RAISE_IRQ, cpu, vector, 0))

/* Marks memory as never written, and returns @start. It is no scheduling point. */
void *layer_poison(void *start, size_t size);

/* For a bit of a cpumask, which may have room for more CPUs than there are. */
#define layer_checked_cpu(cpu)                                                \
	({                                                                    \
		unsigned int __checked = (cpu);                               \
		if (__checked >= layer_nr_cpus())                             \
			layer_fail_cpu_number(__FILE__, __LINE__, __checked); \
		__checked;                                                    \
	})
/* With these attributes, the check leaves the accesses around it as they were. */
unsigned int layer_nr_cpus(void) __attribute__((__const__));
void layer_fail_cpu_number(const char *file, int line, int cpu) __attribute__((__noreturn__));

/*
 * @index, where the address of that element of @array is taken: see check/elements.py. Nothing is
 * checked for a pointer or a flexible array, nor for a constant, which marks an end on purpose.
 */
#define layer_element(array, index)                                            \
	__builtin_choose_expr(                                                 \
		__layer_is_constant(index) || !__layer_elements(array), index, \
		__layer_element((long)(index), __layer_elements(array), __FILE__, __LINE__))
#define __layer_is_constant(x) \
	__builtin_types_compatible_p(typeof(1 ? (void *)((long)(x)*0) : (int *)0), int *)
/* In a struct, a flexible array has a size too: zero. */
#define __layer_struct_bytes(members) sizeof(struct __attribute__((__packed__)){ members })
#define __layer_array_bytes(array)    (__layer_struct_bytes(char first; typeof(array) rest;) - 1)
#define __layer_is_array(x)	      (!__builtin_types_compatible_p(typeof(x), typeof(&(x)[0])))
#define __layer_elements(array) \
	(__layer_is_array(array) * __layer_array_bytes(array) / sizeof((array)[0]))
void layer_fail_element(const char *file, int line, long index) __attribute__((__noreturn__));

static inline __attribute__((__always_inline__)) long __layer_element(long index, long count,
								      const char *file, int line)
{
	if (index == count)
		layer_fail_element(file, line, index);
	return index;
}

/* A setup sets this to make every per-CPU allocation fail. */
extern bool check_percpu_full;

/* A serial scenario sets this around a deliberate misuse, to see what follows the warning. */
extern bool check_expects_warning;

#define layer_alloc(size, type) ((void *)__call(CALL_ALLOC, size, type, false))
#define layer_alloc_percpu(size, type) \
	(check_percpu_full ? NULL : (void *)__call(CALL_ALLOC, size, type, true))
#define layer_free(ptr)		     ((void)__call(CALL_FREE, ptr, false, 0))
#define layer_free_percpu(ptr, size) ((void)__call(CALL_FREE, ptr, true, 0))

/* The new code has no RCU readers, so an object is gone as soon as it is freed. */
#define layer_free_rcu(ptr) layer_free(ptr)

/* Time moves only when a scenario's operation stores to this, with WRITE_ONCE(). */
extern u64 check_now;
#define layer_clock() layer_load(&check_now, __ATOMIC_RELAXED)

/* For validators, which must not be scheduling points. */
#define layer_peek_clock() check_now

void layer_event(enum env_event event);

static inline enum env_account layer_account(enum env_account account)
{
	return ACCOUNT_NONE;
}

/* Only while a scenario is set up. The explorer has laid the CPUs out before the boot. */
void layer_enter_cpu(unsigned int cpu);
#define layer_boot()	 0
#define layer_shutdown() ((void)0)

#endif /* _CHECK_LAYER_LAYER_H */
