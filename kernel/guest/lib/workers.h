/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Threads that repeat a round of work while the main thread watches them.
 *
 * A virtual CPU can stall for seconds, so nothing here has to be fast. A run lasts until every
 * worker has reached its goal, and fails only when one gets nowhere for a long time.
 */
#ifndef GUEST_WORKERS_H
#define GUEST_WORKERS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

#define ANY_CPU		 (-1)
#define PATIENCE_SECONDS 60

struct worker;

struct load {
	const char *name;
	/* Optional. Every worker's setup ends before any round begins. */
	void (*setup)(struct worker *worker);
	/* Returns the steps that it made toward the goal. */
	long (*round)(struct worker *worker);
};

struct worker {
	const struct load *load;
	int cpu;
	long goal;
	atomic_long steps;

	unsigned int seed;
	pthread_t thread;
	atomic_bool ended;
	/* The watching thread's own. */
	long steps_seen, polls_without_step;
	struct worker *next;
};

void workers_add(const struct load *load, int cpu, long goal);
/* Run the added workers for at least @duration, print their steps, and forget them. */
void workers_run(int64_t duration, int patience_seconds);

/* From 0 to @limit - 1, in a sequence that is fixed for each worker. */
long random_below(struct worker *worker, long limit);

#endif
