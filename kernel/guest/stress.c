// SPDX-License-Identifier: GPL-2.0-only
/*
 * Everything at once, in one address space: timers and storms of them, hotplug, clock changes,
 * deadline tasks, pipes, threads that come, move and go, and memory that is unmapped under them.
 * For guests only. The loads check what they can, and a debug kernel checks the rest.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/controls.h"
#include "lib/pipes.h"
#include "lib/support.h"
#include "lib/timer_list.h"
#include "lib/timers.h"

#define SYNOPSIS		 "SECONDS"
#define MAX_THREADS		 24
#define PAGES			 32
#define HOTPLUGS_PER_CLOCKSOURCE 10

/* At times all the loads share one CPU, under KASAN. The kernel's own watchdogs are stricter. */
#define STRESS_PATIENCE_SECONDS 300

static long storm_round(struct worker *worker)
{
	try_pin(random_below(worker, cpu_count()));
	timer_storm(500 << random_below(worker, 5), random_below(worker, 2));
	sleep_until(now(CLOCK_MONOTONIC) + 200 * MSEC);
	return 1;
}

/* One worker does both, since a change of clocksource takes CPUs offline too. */
static long machine_round(struct worker *worker)
{
	struct clocksources sources;

	if (cpu_count() > 1)
		hotplug_load.round(worker);
	if (worker->steps % HOTPLUGS_PER_CLOCKSOURCE == HOTPLUGS_PER_CLOCKSOURCE - 1) {
		/* Every other change is back to the best one, which has the fast paths. */
		long change = worker->steps / HOTPLUGS_PER_CLOCKSOURCE;

		available_clocksources(&sources);
		set_clocksource(sources.name[change % 2 ? 0 : random_below(worker, sources.count)]);
	}
	sleep_until(now(CLOCK_MONOTONIC) + 500 * MSEC);
	return 1;
}

static void *short_life(void *argument)
{
	try_pin((long)argument);
	sched_yield();
	sleep_until(now(CLOCK_MONOTONIC) + MSEC);
	return NULL;
}

static long churn_round(struct worker *worker)
{
	int count = 1 + random_below(worker, MAX_THREADS);
	pthread_t threads[MAX_THREADS];

	for (int i = 0; i < count; i++) {
		long cpu = random_below(worker, cpu_count());

		errno = pthread_create(&threads[i], NULL, short_life, (void *)cpu);
		need(!errno, "pthread_create");
	}
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	return count;
}

static long unmap_round(struct worker *worker)
{
	size_t page = getpagesize(), size = (1 + random_below(worker, PAGES)) * page;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	volatile char *bytes = memory;
	int home = sched_getcpu();
	bool travel = !random_below(worker, 8);

	need(memory != MAP_FAILED, "mmap");
	for (size_t i = 0; i < size; i += page)
		bytes[i] = 1;
	/* The translations stay behind on this CPU, unless the flush reaches it. */
	if (travel)
		try_pin(random_below(worker, cpu_count()));
	need(!madvise(memory, size, MADV_DONTNEED), "madvise");
	if (travel)
		try_pin(home);
	for (size_t i = 0; i < size; i += page) {
		if (bytes[i])
			fail("a discarded page can still be read");
	}
	need(!mprotect(memory, size, PROT_READ), "mprotect");
	need(!munmap(memory, size), "munmap");
	if (travel)
		try_pin(random_below(worker, cpu_count()));
	return 1;
}

static long pipe_round(struct worker *worker)
{
	struct echo echo;
	long trips = 1 + random_below(worker, 200);

	echo_start(&echo, trips);
	echo_round_trips(&echo, trips);
	echo_finish(&echo);
	return trips;
}

static const struct load storms = { .name = "timer storms", .round = storm_round };
static const struct load machine = { .name = "hotplug and clocksource", .round = machine_round };
static const struct load churn = { .name = "thread churn", .round = churn_round };
static const struct load unmapper = { .name = "unmapper", .round = unmap_round };
static const struct load pipes = { .name = "pipes", .round = pipe_round };

static const struct {
	const struct load *load;
	int workers;
} mix[] = {
	{ &storms, 1 },	      { &machine, 1 },	      { &clock_setter_load, 1 },
	{ &sleeper_load, 3 }, { &restarter_load, 2 }, { &deadline_hog_load, 2 },
	{ &churn, 2 },	      { &unmapper, 3 },	      { &pipes, 2 },
};

int main(int argc, char **argv)
{
	char original[CLOCKSOURCE_NAME_SIZE];
	long seconds;

	if (argc != 2)
		usage(SYNOPSIS);
	seconds = number_argument(argv[1], SYNOPSIS);
	timer_test_plan(1);
	tap_begin("every load keeps going");
	current_clocksource(original);
	for (int i = 0; i < ARRAY_SIZE(mix); i++) {
		for (int j = 0; j < mix[i].workers; j++)
			workers_add(mix[i].load, ANY_CPU, 1);
	}
	workers_run(seconds * SEC, STRESS_PATIENCE_SECONDS);
	set_clocksource(original);
	tap_pass();
	return 0;
}
