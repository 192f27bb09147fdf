// SPDX-License-Identifier: GPL-2.0-only
/* Print the rate of this x86 machine's TSC, in kHz. Being preempted does not spoil the result. */
#include <stdint.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

struct sample {
	uint64_t cycles, ns;
};

/* Of many readings of the clock, the one that two readings of the TSC enclose most tightly. */
static struct sample take_sample(void)
{
	uint64_t tightest = UINT64_MAX;
	struct sample best = { 0 };

	for (int i = 0; i < 100; i++) {
		uint64_t before = __builtin_ia32_rdtsc(), width;
		struct timespec time;

		clock_gettime(CLOCK_MONOTONIC_RAW, &time);
		width = __builtin_ia32_rdtsc() - before;
		if (width < tightest) {
			tightest = width;
			best.cycles = before;
			best.ns = time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
		}
	}
	return best;
}

int main(void)
{
	struct sample first = take_sample(), last;

	usleep(50000);
	last = take_sample();
	printf("%.0f\n", 1e6 * (double)(last.cycles - first.cycles) / (double)(last.ns - first.ns));
	return 0;
}
