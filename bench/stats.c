// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stats.h"

const char *const verdict_names[] = {
	[VERDICT_SAME] = "no measurable difference",
	[VERDICT_FASTER] = "faster",
	[VERDICT_SLOWER] = "slower",
};

static int ascending(const void *a, const void *b)
{
	double x = *(const double *)a, y = *(const double *)b;

	return (x > y) - (x < y);
}

/*
 * How many samples the interval leaves out at each end. The number of samples
 * below the true median is binomial, and the interval misses on that side if
 * there are no more of them than it leaves out.
 */
static size_t samples_outside(size_t count)
{
	double allowed = (100 - CONFIDENCE_PERCENT) / 200.0;
	double term = ldexp(1, -(int)count), tail = term;
	size_t outside = 0;

	for (;;) {
		term *= (double)(count - outside) / (double)(outside + 1);
		tail += term;
		if (tail > allowed)
			return outside;
		outside++;
	}
}

struct estimate estimate_median(const double *samples, size_t count)
{
	size_t outside = samples_outside(count);
	double sorted[MAX_SAMPLES];

	memcpy(sorted, samples, count * sizeof(*sorted));
	qsort(sorted, count, sizeof(*sorted), ascending);
	return (struct estimate){
		.median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2,
		.low = sorted[outside],
		.high = sorted[count - 1 - outside],
	};
}

struct estimate estimate_speedup(const double *theirs, const double *ours, size_t count)
{
	double ratios[MAX_SAMPLES];

	for (size_t i = 0; i < count; i++)
		ratios[i] = theirs[i] / ours[i];
	return estimate_median(ratios, count);
}

enum verdict judge(struct estimate speedup, struct estimate control)
{
	double noise = fmax(control.high, 1 / control.low);

	if (speedup.low > 1 && speedup.median > noise)
		return VERDICT_FASTER;
	if (speedup.high < 1 && speedup.median < 1 / noise)
		return VERDICT_SLOWER;
	return VERDICT_SAME;
}
