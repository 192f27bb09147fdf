// SPDX-License-Identifier: GPL-2.0-only
/* Longer races than family.c has. */
#include "timer_model.h"

TIMER_WORLD(one_moving, .nr_timers = 1, .timers = { { MONO, .due = 2 } },
	    .requests = BIT(IN_ONE) | BIT(IN_THREE));

TIMER_WORLD(wall_timers, .nr_timers = 2, .timers = { { MONO, SOFT, .due = 1 }, { REAL, .due = 3 } },
	    .requests = BIT(IN_TWO));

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
