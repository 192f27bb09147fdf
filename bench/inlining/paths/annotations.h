/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that differs between the arms. The build defines one of ARM_*, and PROBED
 * for a copy that times the tail.
 */
#ifndef INLINING_ANNOTATIONS_H
#define INLINING_ANNOTATIONS_H

#include "../sampler.h"

/* __subject marks a function that the arms are about, and __helper a small one that it calls. */
#if defined(ARM_OUT_OF_LINE)
#define __subject __attribute__((__noinline__, __unused__))
#define __helper  __inline__
#elif defined(ARM_ALWAYS)
#define __subject __inline__ __attribute__((__always_inline__))
#define __helper  __subject
#else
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
#define REGION	     "tail"
#define tail_begin() (sampler.tail_started = read_counter())
#define tail_end()   (sampler.tail += read_counter() - sampler.tail_started)
#else
#define REGION	     "whole"
#define PROBED	     0
#define tail_begin() ((void)0)
#define tail_end()   ((void)0)
#endif

/* A path is three loops, one for each state of the branch predictor. */
/* clang-format off */
#define PATH_LOOPS(path, run, check)						\
	{ path "/" REGION "/warm", WARM_BATCH, sampler_setup_warm, run, check },	\
	{ path "/" REGION "/ibpb", 1, sampler_setup_ibpb, run, check },		\
	{ path "/" REGION "/thrash", 1, sampler_setup_thrash, run, check }
/* clang-format on */

#endif /* INLINING_ANNOTATIONS_H */
