// SPDX-License-Identifier: GPL-2.0-only
/*
 * Thread creation and teardown in one process. Each pool starts its threads, lets them go once all
 * exist, joins them, and begins again. So the number of the mm's users keeps rising and falling.
 */
#define _GNU_SOURCE
#include <stdatomic.h>
#include <stdio.h>

#include "lib/experiment.h"

#define SYNOPSIS "POOLS THREADS MILLISECONDS\nPOOLS and THREADS are at most 256."
#define MAX_SIZE 256

static long pool_size;
static int64_t end;
static atomic_llong created;

static void *wait_for_the_rest(void *all_exist)
{
	pthread_barrier_wait(all_exist);
	return NULL;
}

static void run_threads(long count, void *(*function)(void *), void *argument)
{
	pthread_t threads[MAX_SIZE];

	for (long i = 0; i < count; i++)
		threads[i] = start_thread(function, argument);
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void *run_pool(void *unused)
{
	pthread_barrier_t all_exist;

	pthread_barrier_init(&all_exist, NULL, pool_size);
	do {
		run_threads(pool_size, wait_for_the_rest, &all_exist);
		created += pool_size;
	} while (now(CLOCK_MONOTONIC) < end);
	pthread_barrier_destroy(&all_exist);
	return unused;
}

int main(int argc, char **argv)
{
	long long start = now(CLOCK_MONOTONIC);
	long pools;

	if (argc != 4)
		usage(SYNOPSIS);
	pools = number_argument(argv[1], SYNOPSIS);
	pool_size = number_argument(argv[2], SYNOPSIS);
	end = start + number_argument(argv[3], SYNOPSIS) * MSEC;
	if (pools > MAX_SIZE || pool_size > MAX_SIZE)
		usage(SYNOPSIS);

	run_threads(pools, run_pool, NULL);
	printf("{\"threads\": %lld, \"elapsed_ns\": %lld}\n", (long long)created,
	       now(CLOCK_MONOTONIC) - start);
	return 0;
}
