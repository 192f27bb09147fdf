// SPDX-License-Identifier: GPL-2.0-only
/* Small searches of one operation at a time, which also judge the effect of each. */
#include "timer_own.h"

#define STRICT_SCENARIO(nr_cpus, nr_tasks) \
	.subsystem = &timer_subsystem, .cpus = nr_cpus, .tasks = nr_tasks, .serial = true

static const struct clock_hw_config fast_counter = {
	.counter = { .hz = 4800000000, .bits = 64 },
	.device = CLOCK_HW_COUNTDOWN,
	.countdown = { .hz = 25000000, .bits = 32 },
};

TIMER_WORLD(no_timers, .strict = true, .hardware = &fast_counter);

CHECK_SCENARIO(timekeeper) = {
	.name = "timer/timekeeper",
	.about = "the time stays true through long waits, steering and changes of source",
	STRICT_SCENARIO(1, 1),
	.setup = no_timers,
	.ops = { { &op_watched_change_source, 2 },
		 { &op_steer_to_limit, 1 },
		 { &op_keep_source, 1 },
		 { &op_wait, 2 } },
	.covers = { "indirect_counter_reads" },
};

CHECK_SCENARIO(slice_length) = {
	.name = "timer/slice-length",
	.about = "a fair slice becomes real time, for any weight and load of interrupts",
	STRICT_SCENARIO(1, 1),
	.setup = no_timers,
	.ops = { { &op_size_slice, 1 } },
};

TIMER_WORLD(eager_timers, .strict = true, .nr_timers = 3,
	    .timers = { { MONO, .due = 1 }, { REAL }, { MONO, SOFT } },
	    .requests = BIT(OVERDUE) | BIT(IN_TWO) | BIT(WITH_SLACK));

CHECK_SCENARIO(device) = {
	.name = "timer/device",
	.about = "with no lazy timer, the device follows the first one, with no needless write",
	STRICT_SCENARIO(1, 1),
	.setup = eager_timers,
	.ops = { { &op_watched_start, 2 },
		 { &op_watched_cancel, 1 },
		 { &op_time, 1 },
		 { &op_callback_restarts, 1 } },
	.covers = { "clockevent_stops", "a softirq callback" },
};

TIMER_WORLD(endless, .strict = true, .nr_timers = 2, .timers = { { MONO }, { REAL } },
	    .requests = BIT(IN_TWO) | BIT(ENDLESS_SLACK));

CHECK_SCENARIO(slack) = {
	.name = "timer/slack",
	.about = "a slack that overflows the clock leaves its timer to any other interrupt",
	STRICT_SCENARIO(1, 1),
	.setup = endless,
	.ops = { { &op_watched_start, 2 }, { &op_watched_cancel, 1 }, { &op_time, 1 } },
	.covers = { "expiries" },
};

TIMER_WORLD(soft_pair, .strict = true, .nr_timers = 2,
	    .timers = { { MONO, SOFT, .due = 2 }, { BOOT, SOFT } },
	    .requests = BIT(IN_ONE) | BIT(IN_THREE));

CHECK_SCENARIO(soft_bases) = {
	.name = "timer/soft-bases",
	.about = "softirq timers on two clocks share one time at which the softirq is raised",
	STRICT_SCENARIO(1, 1),
	.setup = soft_pair,
	.ops = { { &op_watched_start, 2 },
		 { &op_watched_cancel, 1 },
		 { &op_time, 2 },
		 { &op_callback_starts, 1 } },
	.covers = { "a softirq callback" },
};

TIMER_WORLD(eager_countdown, .strict = true, .nr_timers = 1, .timers = { { MONO } },
	    .requests = BIT(OVERDUE) | BIT(IN_TWO), .hardware = &fast_counter);

CHECK_SCENARIO(delays) = {
	.name = "timer/delays",
	.about = "a device that takes a delay says when it will fire, and gets none too short",
	STRICT_SCENARIO(1, 1),
	.setup = eager_countdown,
	.ops = { { &op_watched_start, 2 }, { &op_watched_cancel, 1 }, { &op_time, 2 } },
	.covers = { "expiries" },
};

TIMER_WORLD(movable, .strict = true, .nr_timers = 2, .timers = { { MONO }, { REAL, .due = 2 } },
	    .requests = BIT(IN_ONE) | BIT(IN_THREE));

CHECK_SCENARIO(placement) = {
	.name = "timer/placement",
	.about = "the CPU that each start chooses, and those that a clock change disturbs",
	STRICT_SCENARIO(2, 1),
	.setup = movable,
	.ops = { { &op_watched_start, 2 },
		 { &op_watched_nohz, 2 },
		 { &op_sleep, 1 },
		 { &op_set_clock, 1 } },
	.covers = { "remote_starts", "retriggers" },
};

TIMER_WORLD(competing, .strict = true, .nr_timers = 1, .timers = { { MONO, .due = 3 } },
	    .requests = BIT(IN_THREE), .slices = BIT(SLICE_SHORT) | BIT(SLICE_ALMOST_SHORT));

CHECK_SCENARIO(slices) = {
	.name = "timer/slices",
	.about = "the hrtick is started, moved and cancelled only when a slice needs that",
	STRICT_SCENARIO(1, 2),
	.setup = competing,
	.ops = { { &op_wake, 2 }, { &op_dequeue, 1 }, { &op_yield, 1 }, { &op_time, 1 } },
	.covers = { "hrtick_filtered", "hrtick_expiries", "to user mode" },
};

CHECK_SCENARIO(old_ways) = {
	.name = "timer/old-ways",
	.about = "a mechanism that is switched off is not used",
	STRICT_SCENARIO(2, 2),
	.without = EVERY_MECHANISM,
	.setup = competing,
	.ops = { { &op_watched_start, 2 },
		 { &op_watched_nohz, 2 },
		 { &op_wake, 1 },
		 { &op_yield, 1 },
		 { &op_time, 1 } },
	.covers = { "remote_starts", "hrtick_expiries" },
};

TIMER_WORLD(one_pinned, .strict = true, .nr_timers = 1, .timers = { { MONO, .due = 1 } },
	    .requests = BIT(PINNED));

CHECK_SCENARIO(back_off) = {
	.name = "timer/back-off",
	.about = "a back-off has its full length, and does not outlast an unplug",
	STRICT_SCENARIO(2, 1),
	.setup = one_pinned,
	.ops = { { &op_time, 1 },
		 { &op_callback_hangs, 1 },
		 { &op_sleep, 1 },
		 { &op_hotplug, 2 },
		 { &op_watched_start, 1 } },
	.covers = { "hangs", "retriggers" },
};

TIMER_WORLD(only_ticks, .strict = true, .nr_timers = 2,
	    .timers = { { REAL, .due = 2 }, { REAL, .relative = true } }, .requests = BIT(IN_ONE),
	    .low_resolution = true);

CHECK_SCENARIO(periodic) = {
	.name = "timer/periodic",
	.about = "at low resolution, no timer writes the device",
	STRICT_SCENARIO(1, 1),
	.setup = only_ticks,
	.ops = { { &op_watched_start, 1 }, { &op_set_clock, 1 }, { &op_time, 1 }, { &op_tick, 1 } },
	.covers = { "expiries" },
};
