/* SPDX-License-Identifier: GPL-2.0-only */
/* Medians and their intervals. They assume no distribution, and shrug off a few bad samples. */
#ifndef SCHEDLAB_BENCH_STATS_H
#define SCHEDLAB_BENCH_STATS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CONFIDENCE_PERCENT 95

/* Fewer samples cannot give that confidence. */
#define MIN_SAMPLES 6
#define MAX_SAMPLES 1000

struct estimate {
	double median, low, high;
};

enum verdict {
	VERDICT_SAME,
	VERDICT_FASTER,
	VERDICT_SLOWER,
};

extern const char *const verdict_names[];

struct estimate estimate_median(const double *samples, size_t count);

/* The median of @theirs[i] / @ours[i]: a round's two times share its conditions. */
struct estimate estimate_speedup(const double *theirs, const double *ours, size_t count);

/* A difference counts if its interval excludes 1 and it exceeds what @control allows. */
enum verdict judge(struct estimate speedup, struct estimate control);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_BENCH_STATS_H */
