/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SCHEDLAB_BENCH_STOPWATCH_H
#define SCHEDLAB_BENCH_STOPWATCH_H

#include <stdint.h>

#include "counters.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each is per operation. */
struct sample {
	double ns; /* of the calling thread's CPU time; 0 if there was no result */
	double wall_ns;
	double counts[NR_COUNTERS];
};

/* Have Google Benchmark time one call of @run. */
struct sample stopwatch_time(void (*run)(uint64_t operations), uint64_t operations);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_BENCH_STOPWATCH_H */
