// SPDX-License-Identifier: GPL-2.0-only
/* The passing of time, and changes to the clocks that measure it. */
#include <clock_internal.h>

#include "timer_model.h"

/* Too early for any rounding to excuse a callback. */
#define ALMOST_NS 10

/* A deadline that is further off stands for never. */
#define HORIZON_NS NSEC_PER_SEC

/* The most that an NTP daemon asks for. */
#define STEER_PPB 500000

/* The first is what the boot gives its own source. */
static const int ratings[NR_SOURCES] = { 300, 301, 200, 100 };

/* Those that are registered after boot, on first use. */
static struct clocksource late_sources[NR_SOURCES - 1];

/* Steering or a change of source has taken MONOTONIC off the grid. */
static bool drifted;

bool clock_rounds(void)
{
	return drifted || world->hardware;
}

void pass_time(u64 ns)
{
	WRITE_ONCE(check_now, check_now + ns);
}

static u64 sooner(u64 wait, u64 instant)
{
	return instant > check_now && instant - check_now < wait ? instant - check_now : wait;
}

/* Until a device fires or a timer is due. Nothing but a reading of the clock changes before. */
static u64 next_wait(void)
{
	u64 wait = HORIZON_NS;

	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		wait = sooner(wait, clock_hw_expiry(cpu));
	for (unsigned int number = 0; number < world->nr_timers; number++) {
		if (timers[number].is_queued)
			wait = sooner(wait, timer_deadline(&timers[number]));
	}
	return wait == HORIZON_NS ? 0 : wait;
}

static enum op_chance time_enabled(unsigned int arg)
{
	return next_wait() ? OP_MAY : OP_NO;
}

static void reach_deadline(unsigned int arg)
{
	pass_time(next_wait());
}

const struct check_op op_time = {
	.name = "next deadline",
	.kind = OP_INSTANT,
	.enabled = time_enabled,
	.run = reach_deadline,
};

static enum op_chance almost_enabled(unsigned int arg)
{
	return next_wait() > ALMOST_NS;
}

static void approach_deadline(unsigned int arg)
{
	pass_time(next_wait() - ALMOST_NS);
}

const struct check_op op_time_almost = {
	.name = "just before a deadline",
	.kind = OP_INSTANT,
	.enabled = almost_enabled,
	.run = approach_deadline,
};

static const struct clock_jump {
	const char *name;
	int wall, boot;
} jumps[] = {
	{ "forward", 2, 0 },
	{ "back", -1, 0 },
	{ "after a suspend", 1, 1 },
};

static enum op_chance online_enabled(unsigned int arg)
{
	return cpu_online(check_this_cpu());
}

static void check_jump(const ktime_t *before, ktime_t wall, ktime_t boot)
{
	ktime_t now = ktime_get();

	if (ktime_get_real() - now != before[TK_OFFS_REAL] + wall ||
	    ktime_get_boottime() - now != before[TK_OFFS_BOOT] + boot ||
	    ktime_get_clocktai() - now != before[TK_OFFS_TAI] + wall)
		env_violation("AS-ASKED", "a clock does not read what it was set to");
}

static void set_clock(unsigned int arg)
{
	ktime_t wall = jumps[arg].wall * STEP, boot = jumps[arg].boot * STEP;
	const ktime_t offs[] = { tk_core.offs[0], tk_core.offs[1], tk_core.offs[2] };

	preempt_disable();
	timekeeping_set_offsets(offs[TK_OFFS_REAL] + wall, offs[TK_OFFS_BOOT] + boot,
				offs[TK_OFFS_TAI] + wall);
	if (world->strict)
		check_jump(offs, wall, boot);
	clock_was_set(CLOCK_SET_WALL | (boot ? CLOCK_SET_BOOT : 0));
	preempt_enable();
}

static const char *jump_name(unsigned int arg)
{
	return jumps[arg].name;
}

const struct check_op op_set_clock = {
	.name = "set the clock",
	.kind = OP_TASK,
	.nr_args = ARRAY_SIZE(jumps),
	.enabled = online_enabled,
	.run = set_clock,
	.arg_name = jump_name,
};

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

/* Linux stops the other CPUs for a change. */
static enum op_chance source_enabled(unsigned int source)
{
	if (!check_is_serial() && check_nr_cpus() > 1)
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
