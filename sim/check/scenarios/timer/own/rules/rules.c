// SPDX-License-Identifier: GPL-2.0-only
/* The validators of src/invariants, which read the queues and follow the trace points. */
#include <clock_invariants.h>
#include <timer_invariants.h>

#include "timer_own.h"

static void watch(void)
{
	timer_invariants_watch(TIMER_WATCH_EVERY_UNLOCK);
	watch_clock_invariants();
	if (world->strict)
		effects_setup();
}

static void each_step(void)
{
	check_clock_matches_source();
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		if (hrtimer_window_open(per_cpu_ptr(&hrtimer_bases, cpu)) &&
		    !check_cpu_irqs_disabled(cpu))
			check_reach("interrupts on in a window");
	}
}

static void check_timer(const struct hrtimer *timer)
{
	timer_check_timer(timer);
	timer_check_punctual(timer);
}

static void at_rest(void)
{
	timer_check_all();
	for (unsigned int number = 0; number < world->nr_timers; number++)
		check_timer(&timers[number]);
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		check_timer(&cpu_rq(cpu)->hrtick_timer);
	if (world->strict)
		effects_check_at_rest();
}

static void enter(unsigned int number, bool cancels)
{
	if (cancels && timer_is_running(&timers[number]))
		check_reach("a cancel during the callback");
	timer_unordered_begin(&timers[number]);
}

static void leave(unsigned int number)
{
	timer_unordered_end(&timers[number]);
}

const struct timer_rules timer_rules = { watch, each_step, at_rest, enter, leave };
