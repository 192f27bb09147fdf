/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef INLINING_TICKS_H
#define INLINING_TICKS_H

#include <linux/compiler.h>

#if defined(__x86_64__) || defined(__aarch64__)
/* What comes before the read has finished, and what comes after it has not begun. */
static __always_inline u64 read_counter(void)
{
#ifdef __x86_64__
	u32 low, high;

	__asm__ volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
	return (u64)high << 32 | low;
#else
	u64 ticks;

	__asm__ volatile("isb; mrs %0, cntvct_el0; isb" : "=r"(ticks) : : "memory");
	return ticks;
#endif
}
#else
/* Other targets are compiled for their sizes and calls, and never linked. */
u64 read_counter(void);
#endif

#endif /* INLINING_TICKS_H */
