// SPDX-License-Identifier: GPL-2.0-only
/* Take CPUs offline in turn, while wandering threads sleep and restart timers on all of them. */
#include "lib/controls.h"
#include "lib/support.h"
#include "lib/timer_list.h"
#include "lib/timers.h"

#define SYNOPSIS "[HOTPLUGS]"

int main(int argc, char **argv)
{
	long goal = argc > 1 ? number_argument(argv[1], SYNOPSIS) : cpu_count() - 1;

	if (argc > 2)
		usage(SYNOPSIS);
	timer_test_plan(1);
	tap_begin("no timer is lost or early across hotplug");
	if (cpu_count() < 2) {
		tap_skip("there is only one CPU");
		return 0;
	}
	workers_add(&hotplug_load, ANY_CPU, goal);
	for (int i = 0; i < 4; i++)
		workers_add(&sleeper_load, ANY_CPU, 100);
	for (int i = 0; i < 2; i++)
		workers_add(&restarter_load, ANY_CPU, 100);
	workers_run(3 * SEC, PATIENCE_SECONDS);
	tap_pass();
	return 0;
}
