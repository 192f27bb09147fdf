/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The modelled counter is the CPU's own, read as a kernel reads it. The model
 * takes it for 2 GHz whatever its rate, so the machine's time runs fast or slow.
 * Nothing depends on that, since no timer fires in a benchmark.
 */
#ifndef SCHEDLAB_BENCH_REAL_COUNTER_H
#define SCHEDLAB_BENCH_REAL_COUNTER_H

#include <linux/compiler.h>

#define REAL_COUNTER_PER_NS 2

#ifdef __x86_64__
static __always_inline u64 real_counter(void)
{
	unsigned int cpu;

	return __builtin_ia32_rdtscp(&cpu);
}

#define real_counter_relaxed() __builtin_ia32_rdtsc()
#else
static __always_inline u64 real_counter(void)
{
	u64 count;

	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(count));
	return count;
}

/* Linux has no cheaper read for arm64's timer. */
#define real_counter_relaxed() real_counter()
#endif

#define layer_clock() (real_counter() / REAL_COUNTER_PER_NS)

#include_next <clock_hw.h>

#undef clock_hw_read_relaxed
#define clock_hw_read(counter)	       real_counter()
#define clock_hw_read_relaxed(counter) real_counter_relaxed()

#endif /* SCHEDLAB_BENCH_REAL_COUNTER_H */
