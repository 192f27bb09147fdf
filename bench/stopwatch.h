/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SCHEDLAB_BENCH_STOPWATCH_H
#define SCHEDLAB_BENCH_STOPWATCH_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Have Google Benchmark time one call of @run. Returns the calling thread's CPU
 * time in nanoseconds per operation, or 0 if there was no result.
 */
double stopwatch_time(void (*run)(uint64_t operations), uint64_t operations);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_BENCH_STOPWATCH_H */
