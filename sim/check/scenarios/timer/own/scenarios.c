// SPDX-License-Identifier: GPL-2.0-only
/* Clock sources and event devices, which only the project's own model can change. */
#include "timer_own.h"

static const struct clock_hw_config countdown = {
	.counter = { .hz = 2400000000, .bits = 64 },
	.device = CLOCK_HW_COUNTDOWN,
	.countdown = { .hz = 25000000, .bits = 32 },
};

TIMER_WORLD(one_timer, .nr_timers = 1, .timers = { { MONO } },
	    .requests = BIT(OVERDUE) | BIT(IN_TWO));

CHECK_SCENARIO(sources) = {
	.name = "timer/sources",
	.about = "changes of clock source and NTP steering under a coupled device",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = one_timer,
	.ops = { { &op_change_source, 2 },
		 { &op_steer, 1 },
		 { &op_update_time, 1 },
		 { &op_start, 2 },
		 { &op_time, 2 } },
	.covers = { "coupled_programs", "indirect_counter_reads", "empty_interrupts" },
};

TIMER_WORLD(older_hardware, .nr_timers = 2,
	    .timers = { { MONO }, { REAL, LAZY, .relative = true } },
	    .requests = BIT(OVERDUE) | BIT(IN_TWO) | BIT(ENDLESS_SLACK), .hardware = &countdown);

CHECK_SCENARIO(relative_device) = {
	.name = "timer/countdown",
	.about = "a device that takes a delay, with a minimum and with rounding",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = older_hardware,
	.ops = { { &op_start, 3 }, { &op_cancel, 1 }, { &op_time, 3 } },
	.covers = { "expiries", "empty_interrupts", "clockevent_stops" },
};

TIMER_WORLD(one_waiting, .nr_timers = 1, .timers = { { MONO, .due = 1 } }, .requests = BIT(IN_TWO));

CHECK_SCENARIO(source_race) = {
	.name = "timer/source-race",
	.about = "an interrupt reads the time in the middle of a change of clock source",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.setup = one_waiting,
	.ops = { { &op_change_source, 1 }, { &op_time, 1 } },
	.covers = { "indirect_counter_reads", "expiries" },
};

TIMER_WORLD(no_timers, .nr_timers = 0);

static void all_sources(void)
{
	no_timers();
	for (unsigned int source = NR_SOURCES; source--;)
		op_change_source.run(source);
}

CHECK_SCENARIO(two_changes) = {
	.name = "timer/two-changes",
	.about = "two CPUs ask for another clock source at once",
	.subsystem = &timer_subsystem,
	.cpus = 2,
	.tasks = 1,
	.setup = all_sources,
	.ops = { { &op_change_source, 2 } },
};
