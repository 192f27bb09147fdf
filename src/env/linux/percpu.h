/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Per-CPU data, addressed as in Linux: a pointer plus the CPU's offset. Static
 * variables are a template that env_boot() copies for each CPU.
 */
#ifndef _ENV_LINUX_PERCPU_H
#define _ENV_LINUX_PERCPU_H

#include <linux/cache.h>
#include <linux/preempt.h>

#define DECLARE_PER_CPU(type, name)	   extern typeof(type) name
#define DEFINE_PER_CPU(type, name)	   __attribute__((section("env_percpu"))) typeof(type) name
#define DEFINE_PER_CPU_ALIGNED(type, name) DEFINE_PER_CPU(type, name) ____cacheline_aligned

/* The asm keeps the compiler from assuming that the sum stays inside the template. */
#define __shift_percpu_ptr(ptr, offset)             \
	({                                          \
		uintptr_t __at = (uintptr_t)(ptr);  \
		__asm__("" : "+r"(__at));           \
		(typeof(&*(ptr)))(__at + (offset)); \
	})

#define per_cpu_ptr(ptr, cpu) __shift_percpu_ptr(ptr, layer_percpu_offset(cpu))
#define per_cpu(var, cpu)     (*per_cpu_ptr(&(var), cpu))
#define raw_cpu_ptr(ptr)      __shift_percpu_ptr(ptr, layer_this_percpu_offset())
#define this_cpu_ptr(ptr)                             \
	({                                            \
		lockdep_assert_preemption_disabled(); \
		raw_cpu_ptr(ptr);                     \
	})

/* One instruction in a kernel, so no migration can come between address and access. */
#define this_cpu_read(var)                                             \
	({                                                             \
		layer_pin(1);                                          \
		typeof(var) __value = READ_ONCE(*raw_cpu_ptr(&(var))); \
		layer_pin(-1);                                         \
		__value;                                               \
	})
#define this_cpu_write(var, val)                              \
	do {                                                  \
		typeof(var) __value_in = (val);               \
		layer_pin(1);                                 \
		WRITE_ONCE(*raw_cpu_ptr(&(var)), __value_in); \
		layer_pin(-1);                                \
	} while (0)

/* The caller keeps the task on its CPU. */
#define __this_cpu_read(var)	   READ_ONCE(*this_cpu_ptr(&(var)))
#define __this_cpu_write(var, val) WRITE_ONCE(*this_cpu_ptr(&(var)), val)

#define raw_smp_processor_id() layer_cpu()
#define smp_processor_id()                            \
	({                                            \
		lockdep_assert_preemption_disabled(); \
		raw_smp_processor_id();               \
	})
#define get_cpu()                   \
	({                          \
		preempt_disable();  \
		smp_processor_id(); \
	})
#define put_cpu() preempt_enable()

/* Zeroed, and at most a cache line. A CPU's copy takes memory once it is written. */
#define alloc_percpu(type) ((type *)layer_alloc_percpu(sizeof(type), #type))
#define free_percpu(ptr)   layer_free_percpu(ptr, sizeof(*(ptr)))

#endif /* _ENV_LINUX_PERCPU_H */
