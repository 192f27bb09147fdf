// SPDX-License-Identifier: GPL-2.0-only
/*
 * Make timers expire faster than the interrupt can run them, until it has declared a hang several
 * times. Every timer must still fire, and the CPU must take ordinary timers afterwards.
 */
#include "lib/controls.h"
#include "lib/support.h"
#include "lib/timer_list.h"
#include "lib/timers.h"

#define SYNOPSIS "[STORMS]"

/*
 * Too dense a storm is over in one pass, and too sparse a one is no storm. What lies between
 * depends on the machine, so the spacing sweeps from emulation's range down to hardware's.
 */
#define WIDEST_SPACING	  (8 * USEC)
#define NARROWEST_SPACING 20

static int64_t spacing;
static bool busy;

static long storm_round(struct worker *worker)
{
	struct timer_list before, during;

	timer_list_read(worker->cpu, &before);
	timer_storm(spacing, busy);
	timer_list_since(&before, worker->cpu, &during);
	check_armed(worker->cpu);
	if (!during.counter[NR_HANGS])
		spacing = spacing > NARROWEST_SPACING ? spacing / 2 : WIDEST_SPACING;
	return during.counter[NR_HANGS] > 0;
}

static const struct load storm = { .name = "storms that cause a hang", .round = storm_round };

static void test_storm(bool on_busy_cpu, long goal)
{
	int cpu = cpu_count() - 1;

	tap_begin(on_busy_cpu ? "a busy CPU hangs and recovers" : "an idle CPU hangs and recovers");
	busy = on_busy_cpu;
	spacing = WIDEST_SPACING;
	workers_add(&storm, cpu, goal);
	/* These start timers during the back-off too. */
	if (busy)
		workers_add(&sleeper_load, cpu, 1);
	workers_run(0, 3 * PATIENCE_SECONDS);

	workers_add(&sleeper_load, cpu, 50);
	workers_run(0, PATIENCE_SECONDS);
	tap_pass();
}

int main(int argc, char **argv)
{
	long goal = argc > 1 ? number_argument(argv[1], SYNOPSIS) : 3;

	if (argc > 2)
		usage(SYNOPSIS);
	timer_test_plan(2);
	test_storm(false, goal);
	test_storm(true, goal);
	return 0;
}
