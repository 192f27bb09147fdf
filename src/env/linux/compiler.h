/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_COMPILER_H
#define _ENV_LINUX_COMPILER_H

#include <linux/types.h>

#include <layer.h>

#undef __always_inline
#define __always_inline inline __attribute__((always_inline))
#define noinline	__attribute__((noinline))
#define __aligned(n)	__attribute__((aligned(n)))
#define __maybe_unused	__attribute__((unused))
#define __noreturn	__attribute__((noreturn))
#define __printf(f, a)	__attribute__((format(printf, f, a)))

/* These guide sparse and the kernel's linker script, and mean nothing here. */
#define __percpu
#define __rcu
#define __read_mostly

#define likely(x)   __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define barrier()   __asm__ volatile("" ::: "memory")

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))

#define READ_ONCE(x)	   layer_load(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, val) layer_store(&(x), val, __ATOMIC_RELAXED)

/* The accesses in @expr may race. The checker still tries every order of them. */
#define data_race(expr)                      \
	({                                   \
		layer_allow_races(1);        \
		__auto_type __racy = (expr); \
		layer_allow_races(-1);       \
		__racy;                      \
	})

#endif /* _ENV_LINUX_COMPILER_H */
