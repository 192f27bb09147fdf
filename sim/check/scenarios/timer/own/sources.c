// SPDX-License-Identifier: GPL-2.0-only
/* Changes of the clock source, and NTP steering. */
#include <clock_internal.h>

#include "timer_own.h"

/* The most that an NTP daemon asks for. */
#define STEER_PPB 500000

/* The first is what the boot gives its own source. */
static const int ratings[NR_SOURCES] = { 300, 301, 200, 100 };

/* Those that are registered after boot, on first use. */
static struct clocksource late_sources[NR_SOURCES - 1];

/* Steering or a change of source has taken MONOTONIC off the grid. */
static bool drifted;

bool timer_adapter_clock_rounds(void)
{
	return drifted || world->hardware;
}

static struct clocksource *source_of(enum source source)
{
	return source == SOURCE_BOOT ? &clocksource_tsc : &late_sources[source - 1];
}

static void register_source(enum source source)
{
	struct clocksource *cs = source_of(source);
	enum source old = SOURCE_BOOT;

	while (source_of(old) != tk_core.clock)
		old++;

	cs->read = clocksource_hw_read;
	if (source == SOURCE_OTHER) {
		cs->hw = (struct clock_hw_counter){ .hz = 17000000, .bits = 32 };
	} else {
		cs->hw = clock_hw.counter;
		cs->id = clocksource_tsc.id;
		cs->flags = CLOCK_SOURCE_HAS_COUPLED_CLOCK_EVENT;
	}
	if (source == SOURCE_NARROW)
		cs->hw.bits = 32;
	cs->rating = ratings[source];
	clocksource_register(cs);
	if (tk_core.clock != source_of(ratings[source] > ratings[old] ? source : old))
		env_violation("AS-ASKED", "a registration leaves the lower rated source in use");
}

/* Linux stops the other CPUs for a change, so with timers it has no race with them. */
static enum op_chance source_enabled(unsigned int source)
{
	if (!check_is_serial() && check_nr_cpus() > 1 && world->nr_timers)
		return OP_NO;
	return online_enabled(source) && tk_core.clock != source_of(source);
}

static void change_source(unsigned int source)
{
	drifted |= source == SOURCE_OTHER;
	if (!source_of(source)->read)
		register_source(source);
	timekeeping_notify(source_of(source));
}

static const char *source_name(unsigned int source)
{
	static const char *const names[NR_SOURCES] = {
		"to that of the boot",
		"to the same counter, registered anew",
		"to its low 32 bits",
		"to a slow counter",
	};

	return names[source];
}

const struct check_op op_change_source = {
	.name = "change the source",
	.kind = OP_TASK,
	.nr_args = NR_SOURCES,
	.enabled = source_enabled,
	.run = change_source,
	.arg_name = source_name,
};

static void steer(unsigned int faster)
{
	drifted = true;
	WARN_ON_ONCE(timekeeping_steer(faster ? STEER_PPB : -STEER_PPB));
}

static const char *steer_name(unsigned int faster)
{
	return faster ? "faster" : "slower";
}

const struct check_op op_steer = {
	.name = "steer",
	.kind = OP_TASK,
	.nr_args = 2,
	.enabled = online_enabled,
	.run = steer,
	.arg_name = steer_name,
};

static void update_time(unsigned int arg)
{
	update_wall_time();
}

const struct check_op op_update_time = {
	.name = "update the timekeeper",
	.kind = OP_TASK,
	.enabled = online_enabled,
	.run = update_time,
};
