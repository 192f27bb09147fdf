// SPDX-License-Identifier: GPL-2.0-only
/* What only a Linux tree has, one operation at a time. */
#include <timer_model.h>

#include "timer_extras.h"

#define SERIAL(nr_cpus) .subsystem = &timer_subsystem, .cpus = nr_cpus, .tasks = 1, .serial = true

TIMER_WORLD(one_waiting, .nr_timers = 1, .timers = { { MONO, .due = 1 } }, .requests = BIT(IN_TWO));

CHECK_SCENARIO(sleeps) = {
	.name = "timer/sleeps",
	.about = "every kind of sleep, through signals, needless wakeups and restarts",
	SERIAL(2),
	.setup = one_waiting,
	.ops = { { &op_any_sleep, 1 }, { &op_use_helpers, 1 }, { &op_time, 2 } },
	.covers = { "a full sleep", "a restarted sleep" },
};

TIMER_WORLD(wall_users, .nr_timers = 2,
	    .timers = { { REAL, .from_user = true, .due = 2 },
			{ TAI, SOFT, .from_epoch = true, .due = 3 } },
	    .requests = BIT(IN_ONE) | BIT(OVERDUE), .softirq_thread = true);

CHECK_SCENARIO(leaps) = {
	.name = "timer/leaps",
	.about = "a worker passes on a leap second, and a thread runs the softirq",
	SERIAL(2),
	.setup = wall_users,
	.ops = { { &op_leap_second, 1 },
		 { &op_start, 1 },
		 { &op_cancel, 1 },
		 { &op_remaining, 1 },
		 { &op_time, 2 } },
	.covers = { "a softirq callback" },
};

TIMER_WORLD(no_memory, .nr_timers = 3,
	    .timers = { { REAL, .due = 3 }, { BOOT, SOFT, .due = 3 }, { REAL, .relative = true } },
	    .requests = BIT(IN_ONE), .short_of_memory = true);

CHECK_SCENARIO(suspend) = {
	.name = "timer/suspend",
	.about = "a suspend, and a clock change that gets no memory",
	SERIAL(2),
	.setup = no_memory,
	.ops = { { &op_hotplug, 1 },
		 { &op_suspend, 1 },
		 { &op_set_clock, 1 },
		 { &op_start, 1 },
		 { &op_next_event, 1 },
		 { &op_time, 1 } },
	.covers = { "expiries" },
};

#define DEVICE_SCENARIO(id, kind, what, cover)                                                    \
	TIMER_WORLD(id##_world, .nr_timers = 2, .timers = { { MONO }, { REAL, .due = 3 } },       \
		    .requests = BIT(OVERDUE) | BIT(IN_ONE) | BIT(ENDLESS_SLACK), .device = kind); \
	CHECK_SCENARIO(id) = {                                                                    \
		.name = "timer/" #id "-device",                                                   \
		.about = "an event device " what,                                                 \
		SERIAL(1),                                                                        \
		.setup = id##_world,                                                              \
		.ops = { { &op_start, 3 }, { &op_cancel, 1 }, { &op_time, 2 } },                  \
		.covers = { cover },                                                              \
	}

DEVICE_SCENARIO(coupled, DEVICE_COUPLED, "that takes a count or a delay", "expiries");
DEVICE_SCENARIO(limited, DEVICE_LIMITED, "with a shortest and a longest delay", "expiries");
DEVICE_SCENARIO(slow, DEVICE_SLOW, "that misses its shortest delay", "a missed write");
