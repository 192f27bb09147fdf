// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two busy threads with slices of 3 ms share a CPU with a sleeper. A turn lasts from when one of
 * the two takes over until the other does. Without the hrtick, a slice ends only when a tick or a
 * wakeup comes along.
 */
#define _GNU_SOURCE
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/experiment.h"

#define SYNOPSIS "TURNS [CPU]"
#define SLICE	 (3 * MSEC)
/* In step with neither the slice nor a tick. */
#define SLEEP (7300 * USEC)
/* Until both threads have their slices, and have run. */
#define WARM_UP_TURNS 4

static _Atomic(void *) holder;
static atomic_long changes;
static long wanted;
static int64_t *times;

static void *take_turns(void *self)
{
	set_fair_slice(SLICE);
	if (fair_slice() != SLICE)
		skip("a task can choose its slice only from Linux 6.12 on");
	while (changes < wanted) {
		long change;

		if (atomic_exchange(&holder, self) == self)
			continue;
		change = changes++;
		if (change < wanted)
			times[change] = now(CLOCK_MONOTONIC);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[2];
	struct spread spread;
	long turns;

	if (argc < 2 || argc > 3)
		usage(SYNOPSIS);
	turns = number_argument(argv[1], SYNOPSIS);
	wanted = WARM_UP_TURNS + turns + 1;
	times = calloc(wanted, sizeof(*times));
	need(times, "calloc");
	pin(argc > 2 ? cpu_argument(argv[2], SYNOPSIS) : last_cpu());

	for (int i = 0; i < ARRAY_SIZE(threads); i++)
		threads[i] = start_thread(take_turns, &threads[i]);
	while (changes < wanted)
		usleep(SLEEP / USEC);
	for (int i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);

	for (long i = 0; i < turns; i++)
		times[i] = llabs(times[WARM_UP_TURNS + i + 1] - times[WARM_UP_TURNS + i]);
	spread = spread_of(times, turns);
	printf("{\"slice_ns\": %lld, \"turns\": %ld, ", (long long)SLICE, turns);
	printf("\"median_ns\": %lld, \"p99_ns\": %lld, \"longest_ns\": %lld}\n", spread.median,
	       spread.p99, spread.longest);
	return 0;
}
