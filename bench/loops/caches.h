/* SPDX-License-Identifier: GPL-2.0-only */
/* For loops that start with cold caches. */
#ifndef SCHEDLAB_BENCH_CACHES_H
#define SCHEDLAB_BENCH_CACHES_H

#include "../harness/loop.h"

/* No CPU of ours has shorter lines. */
#define EVICTED_BYTES 64

#ifdef __x86_64__
/* The prefix makes it CLFLUSHOPT, and a CPU without that ignores it. */
#define evict_line(at)	   __asm__ volatile(".byte 0x66; clflush (%0)" : : "r"(at) : "memory")
#define finish_evictions() __asm__ volatile("mfence" : : : "memory")
#define finish_loads()	   __asm__ volatile("lfence" : : : "memory")
#else
#define evict_line(at)	   __asm__ volatile("dc civac, %0" : : "r"(at) : "memory")
#define finish_evictions() __asm__ volatile("dsb ish" : : : "memory")
#define finish_loads()	   __asm__ volatile("dsb ishld; isb" : : : "memory")
#endif

static inline void evict(const void *start, size_t size)
{
	uintptr_t at = (uintptr_t)start, end = at + size;

	for (at -= at % EVICTED_BYTES; at < end; at += EVICTED_BYTES)
		evict_line(at);
}

#endif /* SCHEDLAB_BENCH_CACHES_H */
