// SPDX-License-Identifier: GPL-2.0-only
#define _GNU_SOURCE
#include "workers.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "controls.h"
#include "support.h"

#define POLLS_PER_SECOND 10

static struct worker *workers;
static unsigned int worker_count;
static pthread_barrier_t ready;
static atomic_bool stopping;

long random_below(struct worker *worker, long limit)
{
	return rand_r(&worker->seed) % limit;
}

void workers_add(const struct load *load, int cpu, long goal)
{
	struct worker *worker = calloc(1, sizeof(*worker));

	need(worker, "calloc");
	worker->load = load;
	worker->cpu = cpu;
	worker->goal = goal;
	worker->seed = ++worker_count;
	worker->next = workers;
	workers = worker;
}

static void *work(void *argument)
{
	struct worker *worker = argument;

	if (worker->cpu != ANY_CPU)
		pin(worker->cpu);
	if (worker->load->setup)
		worker->load->setup(worker);
	pthread_barrier_wait(&ready);
	while (!stopping)
		worker->steps += worker->load->round(worker);
	worker->ended = true;
	return NULL;
}

/* Patience is counted in polls, so a pause of the whole machine uses none of it. */
static void watch(struct worker *worker, int patience_seconds)
{
	long steps = worker->steps;

	if (steps != worker->steps_seen || worker->ended)
		worker->polls_without_step = 0;
	worker->steps_seen = steps;
	if (++worker->polls_without_step > patience_seconds * POLLS_PER_SECOND)
		fail("'%s' got no further for %d s, after %ld steps", worker->load->name,
		     patience_seconds, steps);
}

static void watch_until_ended(int64_t duration, int patience_seconds)
{
	int64_t end = now(CLOCK_MONOTONIC) + duration;
	bool ended = false;

	while (!ended) {
		bool reached = now(CLOCK_MONOTONIC) >= end;

		ended = true;
		for (struct worker *worker = workers; worker; worker = worker->next) {
			watch(worker, patience_seconds);
			reached &= worker->steps >= worker->goal;
			ended &= worker->ended;
		}
		if (reached)
			stopping = true;
		usleep(SEC / USEC / POLLS_PER_SECOND);
	}
}

void workers_run(int64_t duration, int patience_seconds)
{
	stopping = false;
	pthread_barrier_init(&ready, NULL, worker_count);
	for (struct worker *worker = workers; worker; worker = worker->next) {
		errno = pthread_create(&worker->thread, NULL, work, worker);
		need(!errno, "pthread_create");
	}
	watch_until_ended(duration, patience_seconds);

	while (workers) {
		struct worker *worker = workers;

		pthread_join(worker->thread, NULL);
		printf("# %s: %ld steps\n", worker->load->name, worker->steps_seen);
		workers = worker->next;
		free(worker);
	}
	worker_count = 0;
	pthread_barrier_destroy(&ready);
}
