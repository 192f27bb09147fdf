// SPDX-License-Identifier: GPL-2.0-only
/*
 * Periodic wakeups, as cyclictest makes them, on CPUs that are idle, busy in user mode and busy in
 * the kernel. None may come early or be lost.
 *
 * A wakeup leads to schedule(), which rearms the device whatever the interrupt's return path
 * forgot. So each one follows a decoy: a timer that fires first and wakes nobody.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "lib/controls.h"
#include "lib/support.h"
#include "lib/timer_list.h"
#include "lib/timers.h"

#define SYNOPSIS	  "[WAKEUPS_PER_CPU [CPUS]]"
#define PERIOD		  (2 * MSEC)
#define BUSY_TIME	  (20 * MSEC)
#define BUSY_ROUNDS	  20
#define WAKEUPS_PER_ROUND 5

/*
 * An idle CPU cannot check that it is armed, and a stray interrupt rescues it sooner or later. So
 * it fails if most wakeups are this late. On a busy CPU, a starved host alone can do that.
 */
#define VERY_LATE	(500 * MSEC)
#define ENOUGH_TO_JUDGE 40

static atomic_long wakeups, very_late;
static bool idle;

static void cyclic_setup(struct worker *worker)
{
	(void)worker;
	set_fifo();
}

static long cyclic_round(struct worker *worker)
{
	int decoy = timer_open(CLOCK_MONOTONIC);

	for (int i = 0; i < WAKEUPS_PER_ROUND; i++) {
		int64_t start = now(CLOCK_MONOTONIC);

		timer_arm(decoy, start + PERIOD / 4 + random_below(worker, PERIOD / 4));
		very_late += sleep_until(start + PERIOD) > VERY_LATE;
		if (!timer_has_fired(decoy))
			timer_wait(decoy, start);
		if (++wakeups >= ENOUGH_TO_JUDGE && idle && very_late > wakeups / 2)
			fail("%ld of %ld wakeups were more than %d ms late", (long)very_late,
			     (long)wakeups, (int)(VERY_LATE / MSEC));
	}
	close(decoy);
	check_armed(worker->cpu);
	return WAKEUPS_PER_ROUND;
}

static long user_round(struct worker *worker)
{
	spin_until(now(CLOCK_MONOTONIC) + BUSY_TIME);
	check_armed(worker->cpu);
	return 1;
}

static long kernel_round(struct worker *worker)
{
	static char sink[256 * 1024];
	int64_t end = now(CLOCK_MONOTONIC) + BUSY_TIME;
	int zero = open("/dev/zero", O_RDONLY);

	need(zero >= 0, "/dev/zero");
	while (now(CLOCK_MONOTONIC) < end)
		need(read(zero, sink, sizeof(sink)) > 0, "/dev/zero");
	close(zero);
	check_armed(worker->cpu);
	return 1;
}

static const struct load cyclic = { "cyclic", cyclic_setup, cyclic_round };
static const struct load busy_user = { .name = "busy in user mode", .round = user_round };
static const struct load busy_kernel = { .name = "busy in the kernel", .round = kernel_round };

static void test_beside(const struct load *background, long goal, int cpus)
{
	tap_begin(background ? background->name : "idle");
	wakeups = very_late = 0;
	idle = !background;
	for (int cpu = cpu_count() - 1; cpu >= 0 && cpus--; cpu--) {
		workers_add(&cyclic, cpu, goal);
		if (background)
			workers_add(background, cpu, BUSY_ROUNDS);
	}
	workers_run(0, PATIENCE_SECONDS);
	printf("# wakeups=%ld very_late=%ld\n", (long)wakeups, (long)very_late);
	tap_pass();
}

int main(int argc, char **argv)
{
	long goal = argc > 1 ? number_argument(argv[1], SYNOPSIS) : 200;
	int cpus = argc > 2 ? number_argument(argv[2], SYNOPSIS) : 2;

	if (argc > 3)
		usage(SYNOPSIS);
	timer_test_plan(3);
	test_beside(&busy_user, goal, cpus);
	test_beside(&busy_kernel, goal, cpus);
	test_beside(NULL, goal > ENOUGH_TO_JUDGE ? goal : ENOUGH_TO_JUDGE, cpus);
	return 0;
}
