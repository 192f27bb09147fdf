/* SPDX-License-Identifier: GPL-2.0-only */
/* What ../runtime and the adapters ask of the checker, answered for CPUs that are threads. */
#ifndef _TREE_NATIVE_LAYER_H
#define _TREE_NATIVE_LAYER_H

#include <linux/smp.h>

#include "host.h"

/* Memory is zeroed, and lasts until the machine's end. */
void *native_alloc(size_t size);

#define layer_alloc(size, type)	     native_alloc(size)
#define layer_free(ptr)		     ((void)(ptr))
#define layer_free_percpu(ptr, size) ((void)(ptr))
#define layer_poison(start, size)    ((void)(start))

#define layer_set_current(task) raw_cpu_write_8(native_hot(current_task), task)

void layer_enter_cpu(unsigned int cpu);
void layer_raise_irq(unsigned int cpu, unsigned int vector);

/* The loops never get to these, so nothing defines them. */
struct layer_lock {
	u8 owner;
};

void env_violation(const char *invariant, const char *fmt, ...);
void layer_serialize(const char *what, int number);
bool tree_holds(const void *lock);

static inline unsigned int check_this_cpu(void)
{
	return raw_smp_processor_id();
}

/* With the names that the loops know from src/env. */
int env_boot(unsigned int nr_cpus, u64 unused);

#define env_shutdown	host_shutdown
#define first_warning() NULL /* a warning is a trap */

/* A process that may use the first @allowed CPUs, and a thread of it. */
struct task_struct *new_process(unsigned int allowed);
struct task_struct *new_thread(struct task_struct *parent);

void move_task(struct task_struct *task, unsigned int cpu);

/* Through schedule(). Unless @next has a stack of its own, it goes on with the caller's. */
void schedule_to(struct task_struct *next);

/* When @task first runs, it calls @function on a stack of its own. */
void give_stack(struct task_struct *task, void (*function)(void));

void native_poll_interrupts(void);

/*
 * A kernel inlines a static function that has one caller, and a loop adds callers.
 * gcc takes the word from another declaration, and clang from the new caller.
 */
#ifdef __clang__
#define KEEP_INLINED(name) static typeof(name) name
#define __inlines_callees  __always_inline __attribute__((flatten))
#else
#define KEEP_INLINED(name) static __always_inline typeof(name) name
#define __inlines_callees  __always_inline
#endif

/* For a function of the rest of Linux that need not run. Whatever its type, it returns 0. */
#define DOES_NOTHING(name) \
	asm(".pushsection .text; .globl " #name "; " #name ": xor %eax, %eax; ret; .popsection")

#endif /* _TREE_NATIVE_LAYER_H */
