// SPDX-License-Identifier: GPL-2.0-only
/* Longer sequences than family.c has. One operation at a time is cheap, and finds slips in logic. */
#include "timer_model.h"

TIMER_WORLD(one_queue, .nr_timers = 3, .timers = { { MONO }, { MONO, .due = 2 }, { MONO } },
	    .requests = BIT(IN_ONE) | BIT(IN_THREE) | BIT(WITH_SLACK));

CHECK_SCENARIO(queue) = {
	.name = "timer/queue",
	.about = "three timers in one queue: slack, ties, restarts in place and not",
	.subsystem = &timer_subsystem,
	.tier = TIER_TOUR,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = one_queue,
	.ops = { { &op_start, 3 }, { &op_cancel, 1 }, { &op_time, 1 } },
	.covers = { "kept_in_place", "cancels", "expiries" },
};

TIMER_WORLD(three_bases, .nr_timers = 3,
	    .timers = { { MONO }, { REAL, LAZY, .due = 2 }, { BOOT, SOFT } },
	    .requests = BIT(OVERDUE) | BIT(IN_ONE) | BIT(RELATIVE));

CHECK_SCENARIO(bases) = {
	.name = "timer/bases",
	.about = "a hardirq, a lazy and a softirq timer on three clocks",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = three_bases,
	.ops = { { &op_start, 2 }, { &op_cancel, 1 }, { &op_time, 2 }, { &op_time_almost, 1 } },
	.covers = { "lazy_skips", "empty_interrupts", "a softirq callback" },
};

CHECK_SCENARIO(callbacks) = {
	.name = "timer/callbacks",
	.about = "callbacks that restart, and start or cancel any timer on any base",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = three_bases,
	.ops = { { &op_start, 2 },
		 { &op_time, 2 },
		 { &op_callback_restarts, 1 },
		 { &op_callback_starts, 1 },
		 { &op_callback_cancels, 1 } },
	.covers = { "cancels", "retries", "a softirq callback" },
};

TIMER_WORLD(short_cuts, .nr_timers = 3,
	    .timers = { { MONO, .from_user = true },
			{ MONO, LAZY, .due = 2 },
			{ REAL, SOFT, .from_user = true } },
	    .requests = BIT(OVERDUE) | BIT(IN_ONE) | BIT(WITH_SLACK));

CHECK_SCENARIO(lazy) = {
	.name = "timer/lazy",
	.about = "a lazy timer moves both ways, beside starts that may refuse an expired timer",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = short_cuts,
	.ops = { { &op_start, 2 },
		 { &op_cancel, 1 },
		 { &op_time, 2 },
		 { &op_sleep, 1 },
		 { &op_nohz, 1 } },
	.covers = { "lazy_skips", "a softirq callback" },
};

TIMER_WORLD(due_together, .nr_timers = 3,
	    .timers = { { MONO, .due = 1 }, { MONO, .due = 1 }, { MONO, .due = 2 } },
	    .requests = BIT(OVERDUE) | BIT(IN_TWO));

CHECK_SCENARIO(neighbours) = {
	.name = "timer/neighbours",
	.about = "callbacks move and cancel the timers that are next to run in their own queue",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = due_together,
	.ops = { { &op_time, 2 },
		 { &op_callback_restarts, 1 },
		 { &op_callback_starts, 1 },
		 { &op_callback_cancels, 1 } },
	.covers = { "cancels", "restarts" },
};

TIMER_WORLD(one_unqueued, .nr_timers = 1, .timers = { { MONO } }, .requests = BIT(WITH_SLACK));

CHECK_SCENARIO(forward) = {
	.name = "timer/forward",
	.about = "a timer moves on by whole periods from any distance, and keeps its slack",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = one_unqueued,
	.ops = { { &op_start, 1 }, { &op_cancel, 1 }, { &op_forward, 1 } },
};

TIMER_WORLD(two_waiting, .nr_timers = 2, .timers = { { MONO, .due = 1 }, { MONO, SOFT, .due = 3 } },
	    .requests = BIT(OVERDUE) | BIT(IN_TWO));

CHECK_SCENARIO(hang) = {
	.name = "timer/hang",
	.about = "callbacks that outlast their period: retries, and changes during a back-off",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = two_waiting,
	.ops = { { &op_start, 1 },
		 { &op_cancel, 1 },
		 { &op_time, 3 },
		 { &op_callback_overruns, 1 },
		 { &op_callback_hangs, 2 } },
	.covers = { "retries", "hangs" },
};

CHECK_SCENARIO(storm) = {
	.name = "timer/storm",
	.about = "an interrupt ends, although a timer is overdue again after each callback",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = due_together,
	.ops = { { &op_time, 2 }, { &op_callback_never_keeps_up, 1 } },
	.covers = { "hangs" },
};

TIMER_WORLD(every_exit, .nr_timers = 2, .timers = { { MONO, .due = 1 }, { MONO, SOFT, .due = 2 } },
	    .requests = BIT(IN_ONE), .slices = BIT(SLICE_SHORT), .every_way_out = true);

CHECK_SCENARIO(exits) = {
	.name = "timer/exits",
	.about = "every way out of the interrupt, with and without a reschedule or other work",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 2,
	.serial = true,
	.setup = every_exit,
	.ops = { { &op_start, 1 },
		 { &op_time, 2 },
		 { &op_wake, 1 },
		 { &op_sleep, 1 },
		 { &op_callback_wakes, 1 },
		 { &op_callback_adds_work, 1 },
		 { &op_callback_restarts, 1 } },
	.covers = { "to user mode", "to the kernel", "to the idle loop", "to a guest", "task work",
		    "a softirq callback", "hrtick_expiries" },
};

TIMER_WORLD(any_slice, .nr_timers = 1, .timers = { { MONO, .due = 2 } },
	    .slices = BIT(NR_SLICES) - 1);

CHECK_SCENARIO(hrtick) = {
	.name = "timer/hrtick",
	.about = "picks, repicks, enqueues and dequeues, with every kind of slice",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 2,
	.serial = true,
	.setup = any_slice,
	.ops = { { &op_wake, 1 },
		 { &op_dequeue, 1 },
		 { &op_sleep, 1 },
		 { &op_yield, 1 },
		 { &op_balance, 1 },
		 { &op_time, 1 } },
	.covers = { "a repick", "hrtick_filtered", "hrtick_expiries", "lazy_skips" },
};

TIMER_WORLD(two_movable, .nr_timers = 2, .timers = { { MONO, .due = 2 }, { MONO, SOFT } },
	    .requests = BIT(IN_ONE) | BIT(IN_THREE) | BIT(PINNED));

CHECK_SCENARIO(migration) = {
	.name = "timer/migration",
	.about = "an idle CPU stops its tick and hands timers to a busy one",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.serial = true,
	.setup = two_movable,
	.ops = { { &op_start, 3 }, { &op_cancel, 1 }, { &op_nohz, 2 }, { &op_time, 1 } },
	.covers = { "remote_starts", "target_searches", "expiries" },
};

TIMER_WORLD(wall_clocks, .nr_timers = 3,
	    .timers = { { REAL, .due = 2 }, { TAI, SOFT, .due = 3 }, { BOOT, .due = 3 } },
	    .requests = BIT(IN_ONE) | BIT(RELATIVE));

CHECK_SCENARIO(clock_set) = {
	.name = "timer/clock-set",
	.about = "the clocks jump both ways under hardirq and softirq timers",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.serial = true,
	.setup = wall_clocks,
	.ops = { { &op_set_clock, 2 }, { &op_start, 1 }, { &op_time, 2 } },
	.covers = { "retriggers", "empty_interrupts" },
};

TIMER_WORLD(two_kinds, .nr_timers = 2, .timers = { { MONO, .due = 2 }, { REAL, SOFT } },
	    .requests = BIT(IN_ONE));

CHECK_SCENARIO(hotplug) = {
	.name = "timer/hotplug",
	.about = "CPUs go down and are rolled back, and start timers while they are down",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.serial = true,
	.setup = two_kinds,
	.ops = { { &op_hotplug, 2 },
		 { &op_start, 2 },
		 { &op_sleep, 1 },
		 { &op_set_clock, 1 },
		 { &op_time, 1 } },
	.covers = { "retriggers", "remote_starts", "expiries" },
};

TIMER_WORLD(ticking, .nr_timers = 2, .timers = { { MONO, .due = 2 }, { REAL, SOFT } },
	    .requests = BIT(IN_ONE), .low_resolution = true);

CHECK_SCENARIO(low_resolution) = {
	.name = "timer/low-resolution",
	.about = "only a periodic tick runs the timers, through hotplug and a clock change",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.serial = true,
	.setup = ticking,
	.ops = { { &op_hotplug, 1 },
		 { &op_start, 1 },
		 { &op_set_clock, 1 },
		 { &op_nohz, 1 },
		 { &op_time, 1 },
		 { &op_tick, 2 } },
	.covers = { "retriggers", "a softirq callback" },
};

TIMER_WORLD(tick_and_slices, .nr_timers = 2, .timers = { { MONO, .due = 1 }, { MONO } },
	    .requests = BIT(IN_TWO), .slices = BIT(SLICE_SHORT));

CHECK_SCENARIO(switched_off) = {
	.name = "timer/switched-off",
	.about = "timers, the tick and the hrtick, with every new mechanism off",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 2,
	.serial = true,
	.without = EVERY_MECHANISM,
	.setup = tick_and_slices,
	.ops = { { &op_start, 2 },
		 { &op_wake, 1 },
		 { &op_sleep, 1 },
		 { &op_nohz, 2 },
		 { &op_time, 2 } },
	.covers = { "head_timer_reads", "hrtick_expiries", "restarts" },
};

TIMER_WORLD(everything, .nr_timers = 3,
	    .timers = { { MONO, .due = 1 }, { REAL, LAZY }, { TAI, SOFT, .due = 2 } },
	    .requests = BIT(OVERDUE) | BIT(IN_TWO) | BIT(WITH_SLACK), .slices = BIT(SLICE_SHORT),
	    .every_way_out = true);

#define MIXED_OPS                                                                              \
	&op_start, &op_cancel, &op_time, &op_callback_hangs, &op_wake, &op_sleep, &op_hotplug, \
		&op_set_clock

CHECK_SCENARIO(mixed) = {
	.name = "timer/mixed",
	.about = "hangs, hotplug, clock changes and the hrtick together",
	.subsystem = &timer_subsystem,
	.tier = TIER_DEEP,
	.cpus = 2,
	.tasks = 2,
	.serial = true,
	.setup = everything,
	.pools[PHASE_RACE] = { 5, { MIXED_OPS } },
	.covers = { "hangs", "retriggers", "hrtick_remote_starts" },
	ON_LINUX(.pools[PHASE_RACE] = { 4, { MIXED_OPS } }),
};
