/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_COMPILER_H
#define _ENV_LINUX_COMPILER_H

#include <linux/math.h>
#include <linux/minmax.h>
#include <linux/types.h>

#include <layer.h>

#undef __always_inline
#define __always_inline inline __attribute__((always_inline))
#define noinline	__attribute__((noinline))
#define __aligned(n)	__attribute__((aligned(n)))
#define __maybe_unused	__attribute__((unused))
#define __always_unused __attribute__((unused))
#define __cold		__attribute__((cold))
#define __must_check	__attribute__((warn_unused_result))
#define __noreturn	__attribute__((noreturn))
#define __printf(f, a)	__attribute__((format(printf, f, a)))

/* C++ has an attribute of this name. */
#ifndef __cplusplus
#define fallthrough __attribute__((__fallthrough__))
#endif

/* These guide sparse and the kernel's linker script, and mean nothing here. */
#define __percpu
#define __rcu
#define __read_mostly
#define __must_hold(lock)

#define likely(x)   __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define barrier()   __asm__ volatile("" ::: "memory")

/* The compiler forgets what it knew of the value. */
#define OPTIMIZER_HIDE_VAR(var) __asm__("" : "+r"(var))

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
