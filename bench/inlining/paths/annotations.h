/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that differs between the arms. The build defines one of ARM_*, and PROBED
 * for a copy that times the tail.
 */
#ifndef INLINING_ARM_H
#define INLINING_ARM_H

#include <copy.h>
#include <sampler.h>

/* __subject marks a function that the arms are about, and __helper a small one that it calls. */
#if defined(ARM_OUT_OF_LINE)
#define ARM_NAME  "out-of-line"
#define __subject __attribute__((__noinline__, __unused__))
#define __helper  __inline__
#elif defined(ARM_ALWAYS)
#define ARM_NAME  "always"
#define __subject __inline__ __attribute__((__always_inline__))
#define __helper  __subject
#else
#ifdef ARM_ADDED_CALLS
#define ARM_NAME "added-calls"
#else
#define ARM_NAME "choice"
#endif
#define __subject __attribute__((__unused__))
#define __helper  __inline__
#endif

/* The scheduler's own section, which is linked far from the other functions. */
#define __sched __attribute__((section(".sched.text")))

#ifdef ARM_ADDED_CALLS
/* The assembly keeps the functions from being merged or dropped. */
#define DEFINE_ADDED_CALL(n)                                \
	static noinline void added_call_##n(void)           \
	{                                                   \
		__asm__ volatile("" : : "i"(n) : "memory"); \
	}

DEFINE_ADDED_CALL(1)
DEFINE_ADDED_CALL(2)
DEFINE_ADDED_CALL(3)
DEFINE_ADDED_CALL(4)

/* The positive control. */
#define added_calls() (added_call_1(), added_call_2(), added_call_3(), added_call_4(), (void)0)
#else
#define added_calls() ((void)0)
#endif

#ifdef PROBED
#define tail_begin() (sampler.tail_started = read_counter())
#define tail_end()   (sampler.tail += read_counter() - sampler.tail_started)
#else
#define PROBED	     0
#define tail_begin() ((void)0)
#define tail_end()   ((void)0)
#endif

#define DEFINE_COPY(path, run, check)                                                    \
	static const struct copy run##_copy = { path " " ARM_NAME, PROBED, run, check }; \
	static const struct copy *const run##_entry                                      \
		__attribute__((section("copies"), used)) = &run##_copy

#endif /* INLINING_ARM_H */
