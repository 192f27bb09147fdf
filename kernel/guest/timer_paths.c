// SPDX-License-Identifier: GPL-2.0-only
/* Show that each fast path of the hrtick series runs where this machine allows it. */
#include <sched.h>
#include <string.h>

#include "lib/controls.h"
#include "lib/support.h"
#include "lib/timer_list.h"
#include "lib/timers.h"

static long spinner_round(struct worker *worker)
{
	spin_until(now(CLOCK_MONOTONIC) + random_below(worker, 5 * MSEC));
	sched_yield();
	return 1;
}

static const struct load spinner = { .name = "spinner", .round = spinner_round };

/* Tasks that preempt and yield to one another restart the hrtick, and waking from idle the tick. */
static void run_load(struct timer_list *growth)
{
	struct timer_list start;

	timer_list_read(ALL_CPUS, &start);
	for (int i = 0; i < 3; i++)
		workers_add(&spinner, cpu_count() - 1, 30);
	workers_add(&sleeper_load, 0, 50);
	workers_run(SEC, PATIENCE_SECONDS);
	timer_list_since(&start, ALL_CPUS, growth);
}

static void test_path(const char *name, bool ran, const char *excuse)
{
	tap_begin(name);
	if (ran)
		tap_pass();
	else if (excuse)
		tap_skip(excuse);
	else
		fail("this path never ran");
}

static const char *why_not_coupled(const char *device, bool tsc)
{
	if (sizeof(long) < 8)
		return "not on a 32-bit machine";
	if (!strcmp(device, "arch_sys_timer") || (tsc && !strcmp(device, "lapic-deadline")))
		return NULL;
	return "the device does not compare with the clocksource's counter";
}

int main(int argc, char **argv)
{
	char clocksource[CLOCKSOURCE_NAME_SIZE];
	struct timer_list list;
	bool tsc;

	(void)argv;
	if (argc > 1)
		usage("");
	timer_test_plan(4);
	run_load(&list);
	current_clocksource(clocksource);
	tsc = !strcmp(clocksource, "tsc");

	test_path("a timer restarts in place", list.counter[NR_IN_PLACE] > 0, NULL);
	test_path("schedule() rearms the device", list.counter[NR_DEFERRED] > 0,
		  sizeof(long) < 8 ? "the interrupt rearms it here" : NULL);
	test_path("the clock read is inlined", !strcmp(list.clock_read, "inlined"),
		  tsc ? NULL : "the clocksource is not the TSC");
	test_path("the device is coupled", list.counter[COUPLED_EVENTS] > 0,
		  why_not_coupled(list.device, tsc));
	return 0;
}
