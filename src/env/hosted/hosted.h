/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The half of a layer that the simulator and native threads share: CPU context
 * and memory, on top of libc. The layer defines LAYER_THREAD_LOCAL first.
 */
#ifndef _ENV_HOSTED_HOSTED_H
#define _ENV_HOSTED_HOSTED_H

#include <linux/types.h>

#include <events.h>
#include <violation.h>

#define NR_CPUS		  4096
#define LAYER_CACHE_BYTES 64

#ifndef LAYER_PERCPU_SKEW
#define LAYER_PERCPU_SKEW 0
#endif

/* The distance between two CPUs' copies of a per-CPU object. */
#define PERCPU_UNIT_BYTES (16384UL + LAYER_PERCPU_SKEW)

struct task_struct;

/* What a real CPU keeps in registers. */
struct cpu_context {
	uintptr_t percpu_offset;
	struct task_struct *task;
	unsigned int cpu;
	int preempt_count;
	bool irqs_disabled;
	bool entered;
};

extern LAYER_THREAD_LOCAL struct cpu_context this_context;
extern uintptr_t percpu_base_offset;

#define layer_cpu()		   (+this_context.cpu)
#define layer_current()		   (this_context.task)
#define layer_set_current(t)	   ((void)(this_context.task = (t)))
#define layer_this_percpu_offset() (this_context.percpu_offset)
#define layer_percpu_offset(cpu)   (percpu_base_offset + (uintptr_t)(cpu)*PERCPU_UNIT_BYTES)
#define layer_irqs_disabled()	   (this_context.irqs_disabled)
#define layer_preempt_count()	   (this_context.preempt_count)

/* Nothing migrates in the middle of an operation on these layers. */
#define layer_pin(n) ((void)0)

static inline void layer_set_irqs_disabled(bool disabled)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	this_context.irqs_disabled = disabled;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

static inline void layer_preempt_add(int n)
{
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	this_context.preempt_count += n;
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* Make the calling thread @cpu. No other thread may be that CPU. */
void layer_enter_cpu(unsigned int cpu);
void layer_leave_cpu(void);

/* A lock is free, or names its holder: a CPU for a spinlock, a task for a mutex. */
struct layer_lock {
	uintptr_t owner;
};

#define layer_lock_init(lock, name) ((void)((lock)->owner = 0))
#define spin_owner_id()		    ((uintptr_t)layer_cpu() + 1)
#define mutex_owner_id()	    ((uintptr_t)layer_current())

static inline bool layer_lock_held(const struct layer_lock *lock)
{
	uintptr_t owner = __atomic_load_n(&lock->owner, __ATOMIC_RELAXED);

	return owner && (owner == spin_owner_id() || owner == mutex_owner_id());
}

int layer_boot(void);
void layer_shutdown(void);

void *layer_alloc(size_t size, const char *type);
void layer_free(void *ptr);
void *layer_alloc_percpu(size_t size, const char *type);
void layer_free_percpu(void *ptr, size_t size);

/* For tests: objects not yet freed, and making the @nth allocation from now fail. */
size_t env_live_allocations(void);
void env_fail_allocation(unsigned int nth);

/* For the layers. */
int hosted_boot(void);
void hosted_shutdown(void);
size_t hosted_object_size(const void *ptr);
void hosted_free(void *ptr);
int percpu_boot(void);
void percpu_shutdown(void);
void heap_shutdown(void);
bool allocation_should_fail(void);

#endif /* _ENV_HOSTED_HOSTED_H */
