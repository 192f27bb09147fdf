// SPDX-License-Identifier: GPL-2.0-only
/* What only the project's own model allows: other clock sources and devices, and misuse. */
#include <family.h>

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

static enum op_chance is_unqueued(unsigned int arg)
{
	return !timer_is_queued(0);
}

static void start_without_callback(unsigned int arg)
{
	enum hrtimer_restart (*callback)(struct hrtimer * timer) = timers[0].function;

	timers[0].function = NULL;
	check_expects_warning = true;
	timer_adapter_start(0, (struct timer_start){ .expiry = clock_now(0) + STEP });
	check_expects_warning = false;
	if (timer_is_queued(0))
		env_violation("AS-ASKED", "a timer with no callback is queued");
	timers[0].function = callback;
}

static const struct check_op op_start_without_callback = {
	.name = "start without a callback",
	.kind = OP_TASK,
	.enabled = is_unqueued,
	.run = start_without_callback,
};

CHECK_SCENARIO(misuse) = {
	.name = "timer/misuse",
	.about = "a start that the code warns of is refused, and leaves the timer usable",
	.subsystem = &timer_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = one_timer,
	.ops = { { &op_start_without_callback, 1 }, { &op_start, 1 }, { &op_time, 1 } },
	.covers = { "expiries" },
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

TIMER_WORLD(tick_and_hrtick, .nr_timers = 1, .timers = { { MONO, .due = 1 } },
	    .requests = BIT(IN_TWO), .slices = BIT(SLICE_SHORT), .callbacks_wait = true);

#define WITHOUT(id, key, help) \
	{ "no-" key, "only this mechanism is off", tick_and_hrtick, .without = BIT(FEAT_##id) },

/* No mechanism may count on another, as each can be switched off alone. */
CHECK_FAMILY(mechanisms) = {
	.name = "timer",
	.subsystem = &timer_subsystem,
	.ops = { &op_time, &op_start, &op_cancel, &op_callback_restarts, &op_callback_wakes,
		 &op_nohz, &op_wake, &op_sleep, &op_yield },
	.starts = { TIMER_FEATURES(WITHOUT) },
	.sizes = { { "sequences", .serial = true, .any = 4, .cpus = 1, .tasks = 2 } },
};
