// SPDX-License-Identifier: GPL-2.0-only
/* Deadline tasks: their throttling, their periods and their hrtick. It needs HRTICK_DL. */
#define _GNU_SOURCE
#include <sched.h>

#include "lib/controls.h"
#include "lib/support.h"
#include "lib/timer_list.h"
#include "lib/timers.h"

#define PERIOD (10 * MSEC)
#define JOBS   10

/* Far longer than any fair slice, so an hrtick that far ahead is the deadline class's. */
#define LONG_BUDGET (400 * MSEC)

static void periodic_setup(struct worker *worker)
{
	(void)worker;
	set_deadline(PERIOD / 4, PERIOD);
}

/* A yield ends the job. Delays can bunch the first few, and only lengthen the rest. */
static long periodic_round(struct worker *worker)
{
	int64_t start = now(CLOCK_MONOTONIC), elapsed;

	(void)worker;
	for (int i = 0; i < JOBS; i++)
		sched_yield();
	elapsed = now(CLOCK_MONOTONIC) - start;
	if (elapsed < JOBS / 2 * PERIOD)
		fail("%d periods of %lld ns passed in %lld ns", JOBS, (long long)PERIOD,
		     (long long)elapsed);
	return JOBS;
}

static void observer_setup(struct worker *worker)
{
	(void)worker;
	set_deadline(LONG_BUDGET, LONG_BUDGET * 5 / 4);
}

static long observer_round(struct worker *worker)
{
	struct timer_list list;

	(void)worker;
	sleep_until(now(CLOCK_MONOTONIC) + PERIOD);
	timer_list_read(sched_getcpu(), &list);
	return list.hrtick_in > LONG_BUDGET / 8;
}

static const struct load periodic = { "periodic jobs", periodic_setup, periodic_round };
static const struct load observer = { "hrticks seen queued", observer_setup, observer_round };

int main(int argc, char **argv)
{
	(void)argv;
	if (argc > 1)
		usage("");
	timer_test_plan(2);

	tap_begin("tasks are throttled, replenished and released once a period");
	for (int i = 0; i < 2; i++)
		workers_add(&deadline_hog_load, ANY_CPU, 20);
	workers_add(&periodic, ANY_CPU, 5 * JOBS);
	workers_add(&sleeper_load, ANY_CPU, 100);
	/* A stall of the host counts as an overrun, which a task repays several times over. */
	workers_run(0, 3 * PATIENCE_SECONDS);
	tap_pass();

	tap_begin("the hrtick is armed for the budget");
	workers_add(&observer, ANY_CPU, 10);
	workers_run(0, PATIENCE_SECONDS);
	tap_pass();
	return 0;
}
