// SPDX-License-Identifier: GPL-2.0-only
/* Touch one page and discard it with MADV_DONTNEED, while threads spin on three other CPUs. */
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../guest/lib/shootdowns.h"
#include "lib/experiment.h"

#define SYNOPSIS "MILLISECONDS"
#define SPINNERS 3
/* Calls for each read of the clock. */
#define BATCH 32

int main(int argc, char **argv)
{
	long long calls = 0, duration, start, elapsed, received;
	size_t size = getpagesize();
	int spinners;
	char *page;

	if (argc != 2)
		usage(SYNOPSIS);
	duration = number_argument(argv[1], SYNOPSIS) * MSEC;
	page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	need(page != MAP_FAILED, "mmap");
	spinners = start_spinners(SPINNERS);

	received = shootdowns();
	start = now(CLOCK_MONOTONIC);
	do {
		for (int i = 0; i < BATCH; i++) {
			*(volatile char *)page = 1;
			need(!madvise(page, size, MADV_DONTNEED), "madvise");
		}
		calls += BATCH;
		elapsed = now(CLOCK_MONOTONIC) - start;
	} while (elapsed < duration);

	printf("{\"spinners\": %d, \"calls\": %lld, \"elapsed_ns\": %lld", spinners, calls,
	       elapsed);
	if (received >= 0)
		printf(", \"shootdowns\": %lld", shootdowns() - received);
	puts("}");
	return 0;
}
