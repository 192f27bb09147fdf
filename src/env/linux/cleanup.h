/* SPDX-License-Identifier: GPL-2.0-only */
/* guard() and scoped_guard(): a lock that is released on every way out of a scope. */
#ifndef _ENV_LINUX_CLEANUP_H
#define _ENV_LINUX_CLEANUP_H

#include <linux/compiler.h>

struct env_guard {
	void *lock;
	unsigned long flags;
};

/* @acquire and @release are statements about `lock` and `flags`. */
#define ENV_DEFINE_GUARD(name, type, acquire, release)                         \
	static __always_inline struct env_guard env_guard_##name(type *lock)   \
	{                                                                      \
		unsigned long flags = 0;                                       \
                                                                               \
		acquire;                                                       \
		return (struct env_guard){ lock, flags };                      \
	}                                                                      \
	static __always_inline void env_unguard_##name(struct env_guard *held) \
	{                                                                      \
		type *lock __maybe_unused = (type *)held->lock;                \
		unsigned long flags __maybe_unused = held->flags;              \
                                                                               \
		release;                                                       \
	}

/* For what has no lock to name, such as guard(irq)(). */
#define ENV_DEFINE_BARE_GUARD(name, acquire, release)                          \
	ENV_DEFINE_GUARD(bare_##name, void, acquire, release)                  \
	static __always_inline struct env_guard env_guard_##name(void)         \
	{                                                                      \
		return env_guard_bare_##name(NULL);                            \
	}                                                                      \
	static __always_inline void env_unguard_##name(struct env_guard *held) \
	{                                                                      \
		env_unguard_bare_##name(held);                                 \
	}

#define __env_paste(a, b)  a##b
#define __env_unique(a, b) __env_paste(a, b)
#define __env_guard(name, variable)              \
	struct env_guard variable __maybe_unused \
		__attribute__((cleanup(env_unguard_##name))) = env_guard_##name

#define guard(name) __env_guard(name, __env_unique(guard_, __COUNTER__))

/* Leaving by the label tells the compiler that the body runs once, so it may end in a return. */
#define __env_scoped_guard(name, done, ...)                            \
	for (__env_guard(name, scope)(__VA_ARGS__);; ({ goto done; })) \
		if (0) {                                               \
done:                                                                  \
			break;                                         \
		} else

#define scoped_guard(name, ...) \
	__env_scoped_guard(name, __env_unique(done_, __COUNTER__), __VA_ARGS__)

#endif /* _ENV_LINUX_CLEANUP_H */
