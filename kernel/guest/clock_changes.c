// SPDX-License-Identifier: GPL-2.0-only
/* Timers across steps of the clock, steering and changes of the clocksource. For guests only. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/controls.h"
#include "lib/support.h"
#include "lib/timer_list.h"
#include "lib/timers.h"

#define NEAR (200 * MSEC)

/* The step comes from another CPU, which must tell this one that its first timer has changed. */
static long step_round(struct worker *worker)
{
	int realtime = timer_open(CLOCK_REALTIME), monotonic = timer_open(CLOCK_MONOTONIC);
	int cpu = worker->steps % cpu_count();
	int64_t start;
	bool in_time;

	pin(cpu);
	start = now(CLOCK_MONOTONIC);
	timer_arm(monotonic, start + HOUR);
	timer_arm(realtime, now(CLOCK_REALTIME) + NEAR);
	pin((cpu + 1) % cpu_count());
	step_realtime(-HOUR);
	in_time = now(CLOCK_MONOTONIC) < start + NEAR;

	sleep_until(start + NEAR + NEAR / 4);
	if (in_time && timer_has_fired(realtime))
		fail("a timer on CPU %d ignored a step back", cpu);
	step_realtime(3 * HOUR);
	timer_wait(realtime, start);
	if (timer_has_fired(monotonic))
		fail("a step fired a CLOCK_MONOTONIC timer on CPU %d", cpu);
	step_realtime(-2 * HOUR);
	close(realtime);
	close(monotonic);
	return 1;
}

static const struct load steps = { .name = "steps", .round = step_round };

static void run_timer_load(void)
{
	workers_add(&sleeper_load, ANY_CPU, 100);
	workers_add(&sleeper_load, cpu_count() - 1, 100);
	workers_add(&restarter_load, ANY_CPU, 100);
	workers_run(0, PATIENCE_SECONDS);
}

/* The stock kernel does not say how it reads the clock. */
static void check_clock_read(const char *clocksource)
{
	bool tsc = !strcmp(clocksource, "tsc");
	struct timer_list list;

	timer_list_read(0, &list);
	if (!*list.clock_read)
		return;
	printf("# ran: clocksource=%s clock_read=%s\n", clocksource, list.clock_read);
	if (strcmp(list.clock_read, tsc ? "inlined" : "indirect") != 0)
		fail("the read of %s is %s", clocksource, list.clock_read);
}

static void use_clocksource(const char *name)
{
	int64_t before = now(CLOCK_MONOTONIC);

	set_clocksource(name);
	if (now(CLOCK_MONOTONIC) < before)
		fail("CLOCK_MONOTONIC went backwards at the change to %s", name);
	check_clock_read(name);
	run_timer_load();
}

static void test_clocksources(void)
{
	char original[CLOCKSOURCE_NAME_SIZE];
	struct clocksources sources;

	tap_begin("timers work on each clocksource");
	available_clocksources(&sources);
	if (sources.count < 2) {
		tap_skip("there is only one");
		return;
	}
	current_clocksource(original);
	for (int i = 0; i < sources.count; i++) {
		if (strcmp(sources.name[i], original) != 0)
			use_clocksource(sources.name[i]);
	}
	use_clocksource(original);
	tap_pass();
}

int main(int argc, char **argv)
{
	(void)argv;
	if (argc > 1)
		usage("");
	timer_test_plan(3);
	/* A machine without a battery starts in 1970, from where there is no stepping back. */
	if (now(CLOCK_REALTIME) < 24 * HOUR)
		step_realtime(24 * HOUR);

	tap_begin("steps move CLOCK_REALTIME timers, and no others");
	workers_add(&steps, ANY_CPU, cpu_count());
	workers_run(0, PATIENCE_SECONDS);
	tap_pass();

	tap_begin("no timer is lost or early while the clock is steered");
	workers_add(&clock_setter_load, ANY_CPU, 30);
	run_timer_load();
	tap_pass();

	test_clocksources();
	return 0;
}
