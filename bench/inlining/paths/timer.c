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

static void run_timer(uint64_t operations)
{
	sampler_begin(operations);
	while (sampler_step())
		restart_timer(state.timer, state.origin + ++state.restarts % TIMER_RANGE);
}

static const char *check_timer(uint64_t operations, struct bench_outcome *outcome)
{
	return state_check_timer(sampler_end(outcome, PROBED));
}

static const struct bench_loop loops[] = {
	PATH_LOOPS("timer", run_timer, check_timer),
	{},
};

BENCH_MODULE(.loops = loops, .times_itself = true);
