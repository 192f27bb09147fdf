// SPDX-License-Identifier: GPL-2.0-only
/* The helpers of hrtimer.h that no other operation needs, on a timer that never expires. */
#include "timer_tree.h"

#define expect(what, found, wanted)                                                              \
	do {                                                                                     \
		s64 __found = (found), __wanted = (wanted);                                      \
                                                                                                 \
		if (__found != __wanted)                                                         \
			env_violation("AS-ASKED", what " is %lld, not %lld", __found, __wanted); \
	} while (0)

static enum hrtimer_restart never_runs(struct hrtimer *timer)
{
	env_violation("never-early", "a timer runs, and no time has passed");
	return HRTIMER_NORESTART;
}

static void expect_range(const struct hrtimer *timer, ktime_t soft, ktime_t hard)
{
	expect("the soft expiry", hrtimer_get_softexpires(timer), soft);
	expect("the hard expiry", hrtimer_get_expires(timer), hard);
}

void timer_adapter_use_helpers(enum timer_clock clock)
{
	ktime_t now = ktime_get() + timer_adapter_offset(clock);
	struct hrtimer timer;

	memset(&timer, 0xff, sizeof(timer));
#if HAVE_hrtimer_setup
	hrtimer_setup_on_stack(&timer, never_runs, tree_clocks[clock], HRTIMER_MODE_ABS);
#else
	hrtimer_init_on_stack(&timer, tree_clocks[clock], HRTIMER_MODE_ABS);
	timer.function = never_runs;
#endif
	expect("a new timer's activity", hrtimer_active(&timer), false);
	expect("a timer's time", hrtimer_cb_get_time(&timer), now);

	hrtimer_set_expires(&timer, now);
	expect_range(&timer, now, now);
	hrtimer_set_expires_range(&timer, now - 2 * STEP, STEP);
	expect_range(&timer, now - 2 * STEP, now - STEP);
	expect("the number of overruns", hrtimer_forward_now(&timer, STEP), 2);
	hrtimer_restart(&timer);
	expect_range(&timer, now, now + STEP);
	expect("a cancel's answer", hrtimer_cancel(&timer), 1);

	hrtimer_start(&timer, KTIME_MAX, HRTIMER_MODE_REL);
	expect("an endless timer's distance", hrtimer_get_remaining(&timer) > KTIME_MAX / 2, true);
	expect("a cancel's answer", hrtimer_cancel(&timer), 1);
	destroy_hrtimer_on_stack(&timer);
	forget_timer_statistics();
}
