// SPDX-License-Identifier: GPL-2.0-only
/* Every interleaving of a few operations. */
#include "timer_model.h"

TIMER_WORLD(one_waiting, .nr_timers = 1, .timers = { { MONO, .due = 1 } }, .requests = BIT(IN_TWO));

CHECK_SCENARIO(cancel) = {
	.name = "timer/cancel",
	.about = "a cancel and a start against a callback that may restart",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.setup = one_waiting,
	.ops = { { &op_cancel, 1 },
		 { &op_start, 1 },
		 { &op_time, 2 },
		 { &op_callback_restarts, 1 } },
	.covers = { "a cancel during the callback", "remote_starts" },
};

CHECK_SCENARIO(searching) = {
	.name = "timer/searching",
	.about = "with no locality, a start looks for another CPU while the callback runs",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.without = BIT(FEAT_TIMER_LOCALITY),
	.setup = one_waiting,
	.ops = { { &op_start, 1 }, { &op_cancel, 1 }, { &op_time, 1 } },
	.covers = { "a cancel during the callback", "target_searches" },
};

CHECK_SCENARIO(weak_active) = {
	.name = "timer/weak-active",
	.about = "hrtimer_active() and a cancel read stale values while a callback restarts",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.weak = true,
	.setup = one_waiting,
	.ops = { { &op_ask, 1 },
		 { &op_cancel, 1 },
		 { &op_time, 2 },
		 { &op_callback_restarts, 1 },
		 { &op_callback_starts, 1 } },
	.covers = { "a cancel during the callback" },
};

CHECK_SCENARIO(weak_moving) = {
	.name = "timer/weak-moving",
	.about = "a timer changes CPU and expires, while a cancel reads stale values",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.weak = true,
	.setup = one_waiting,
	.ops = { { &op_start, 1 }, { &op_cancel, 1 }, { &op_time, 1 } },
	.covers = { "remote_starts", "expiries" },
};

TIMER_WORLD(one_moving, .nr_timers = 1, .timers = { { MONO, .due = 2 } },
	    .requests = BIT(IN_ONE) | BIT(IN_THREE));

CHECK_SCENARIO(moving) = {
	.name = "timer/moving",
	.about = "two starts fight over a timer that is between CPUs, or expires",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.setup = one_moving,
	.ops = { { &op_start, 2 }, { &op_time, 1 } },
	.covers = { "remote_starts", "target_searches" },
};

TIMER_WORLD(hard_and_soft, .nr_timers = 2,
	    .timers = { { MONO, .due = 1 }, { MONO, SOFT, .due = 2 } }, .requests = BIT(OVERDUE),
	    .slices = BIT(SLICE_SHORT), .every_way_out = true);

CHECK_SCENARIO(nested) = {
	.name = "timer/nested",
	.about = "interrupts inside the softirq, and between the window and schedule()",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.setup = hard_and_soft,
	.ops = { { &op_start_in_interrupt, 1 },
		 { &op_time, 2 },
		 { &op_callback_wakes, 1 },
		 { &op_callback_restarts, 1 } },
	.covers = { "a nested interrupt", "interrupts on in a window", "a softirq callback" },
};

TIMER_WORLD(slices_only, .slices = BIT(SLICE_SHORT) | BIT(SLICE_LONG));

CHECK_SCENARIO(remote_hrtick) = {
	.name = "timer/remote-hrtick",
	.about = "wakeups from another CPU, also while the pick has dropped the lock",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = slices_only,
	.ops = { { &op_wake, 2 }, { &op_balance, 1 }, { &op_sleep, 1 }, { &op_time, 1 } },
	.covers = { "hrtick_remote_starts", "hrtick_filtered", "hrtick_expiries" },
};

TIMER_WORLD(wall_timers, .nr_timers = 2, .timers = { { MONO, SOFT, .due = 1 }, { REAL, .due = 3 } },
	    .requests = BIT(IN_TWO));

CHECK_SCENARIO(remote_start) = {
	.name = "timer/remote-start",
	.about = "a start reaches another CPU during its interrupt, window and softirq",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.setup = wall_timers,
	.ops = { { &op_start, 1 }, { &op_time, 2 }, { &op_callback_wakes, 1 } },
	.covers = { "remote_starts", "a softirq callback" },
};

CHECK_SCENARIO(weak_clock) = {
	.name = "timer/weak-clock",
	.about = "the clock is set during another CPU's interrupt, window and softirq",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.weak = true,
	.setup = wall_timers,
	.ops = { { &op_set_clock, 1 }, { &op_time, 1 } },
	.covers = { "retriggers", "a softirq callback" },
};

CHECK_SCENARIO(clock_race) = {
	.name = "timer/clock-race",
	.about = "the clock is set while a timer changes CPU, and while timers expire",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.setup = wall_timers,
	.ops = { { &op_set_clock, 1 }, { &op_start, 1 }, { &op_time, 1 } },
	.covers = { "remote_starts", "retriggers" },
};

CHECK_SCENARIO(two_timers) = {
	.name = "timer/two-timers",
	.about = "remote starts and a cancel against interrupts, windows and the softirq",
	.subsystem = &timer_subsystem,
	.tier = TIER_DEEP,
	.cpus = 2,
	.tasks = 1,
	.setup = wall_timers,
	.ops = { { &op_start, 2 }, { &op_cancel, 1 }, { &op_time, 1 }, { &op_callback_wakes, 1 } },
	.covers = { "remote_starts", "a cancel during the callback" },
};

CHECK_SCENARIO(weak_fight) = {
	.name = "timer/weak-fight",
	.about = "two starts and a cancel fight over one timer, with stale reads",
	.subsystem = &timer_subsystem,
	.tier = TIER_DEEP,
	.cpus = 2,
	.tasks = 1,
	.weak = true,
	.setup = one_moving,
	.ops = { { &op_start, 2 }, { &op_cancel, 1 }, { &op_time, 1 } },
	.covers = { "remote_starts", "a cancel during the callback" },
};
