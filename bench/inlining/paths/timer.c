// SPDX-License-Identifier: GPL-2.0-only
/* Restarting a queued, pinned hrtimer that keeps its place in the queue. */
#include "reannotate.h"

#include <linux/hrtimer.h>

/* Its callers are in other files. */
noinline typeof(hrtimer_start_range_ns) hrtimer_start_range_ns;

#include <hrtimer_start.c> /* NOLINT(bugprone-suspicious-include) */

/* In place of hrtick_start(). */
noinline __sched void restart_timer(struct hrtimer *timer, ktime_t expires)
{
	added_calls();
	hrtimer_start_range_ns(timer, expires, 0, TIMER_MODE);
}

static void run_timer(void)
{
	while (sampler_step())
		restart_timer(machine.timer, machine.origin + ++machine.restarts % TIMER_RANGE);
}

DEFINE_COPY("timer", run_timer, machine_check_timer);
