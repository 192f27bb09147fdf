// SPDX-License-Identifier: GPL-2.0-only
/* The timekeeper against true time. Its steering and its waits are too large for any timer. */
#include <errno.h>

#include <clock_hooks.h>

#include "timer_own.h"

/* The factors are right to about two parts in a million. */
#define TOLERANCE_SHIFT 19

/* How far a CPU's counter may be behind the others. */
#define LAG_NS NSEC_PER_USEC

/* No source has a larger shift. */
#define FRACTION_BITS 32

enum wait {
	WAIT_SHORT,
	WAIT_IDLE,
	WAIT_PAUSED,
	NR_WAITS
};

/* What the last call that counts has asked for. */
static s32 steering_ppb;

static s64 cycle_ns(void)
{
	return NSEC_PER_SEC / tk_core.clock->hw.hz + 1;
}

/* MONOTONIC with its fraction of a nanosecond. */
static __int128 exact_time(void)
{
	const struct timekeeper *tk = &tk_core;
	u64 cycles = clock_hw_cycles_at(&tk->clock->hw, check_now) -
		     clock_hw_cycles_at(&tk->clock->hw, tk->updated_at);
	__int128 since = (__int128)cycles * tk->mult + tk->base_frac;

	return ((__int128)tk->base << FRACTION_BITS) + (since << (FRACTION_BITS - tk->shift));
}

static void check_lagging_read(void)
{
	ktime_t now = ktime_get(), lagging;

	pass_time(-LAG_NS);
	lagging = ktime_get();
	pass_time(LAG_NS);
	if (lagging > now || lagging < now - 2 * LAG_NS)
		env_violation("TRUE-TIME", "a counter that lags reads %lld at %lld", lagging, now);
}

/* With a shorter reach, a coupled device would fire again and again on the way to a timer. */
static void check_conversions(void)
{
	const struct timekeeper *tk = &tk_core;
	u64 cycles;

	if (ktime_expiry_to_cycles(CSID_GENERIC, tk->base, &cycles))
		env_violation("clock-matches-source", "an expiry is converted for no source");
	if (ktime_expiry_to_cycles(tk->clock->id, tk->base + NSEC_PER_SEC, &cycles) &&
	    cycles - tk->cycle_last < tk->clock->hw.hz / 2)
		env_violation("coupled-accurate", "the conversion does not reach a second ahead");
}

/* A change to the timekeeper loses only what a smaller shift cannot hold. */
static void check_time_kept(__int128 before)
{
	__int128 lost = before - exact_time();

	if (lost < 0 || lost >> (FRACTION_BITS - tk_core.shift))
		env_violation("TRUE-TIME", "the time steps back by %lld / 2^32 ns", (s64)lost);
	check_conversions();
	check_lagging_read();
}

static u64 wait_ns(enum wait wait)
{
	if (wait == WAIT_IDLE)
		return tk_core.clock->max_idle_ns;
	return wait == WAIT_SHORT ? STEP + 37 : 7200 * NSEC_PER_SEC;
}

/* A counter that never wraps also outlasts a virtual machine's pause. */
static enum op_chance wait_enabled(unsigned int wait)
{
	u64 age = check_now + wait_ns(wait) - tk_core.updated_at;

	return age <= tk_core.clock->max_idle_ns ||
	       (wait == WAIT_PAUSED && tk_core.clock->hw.bits == 64);
}

static void wait_and_read(unsigned int wait)
{
	s64 real = wait_ns(wait), tolerance = (real >> TOLERANCE_SHIFT) + 2 * cycle_ns();
	s64 expected = real + real / NSEC_PER_SEC * steering_ppb +
		       real % NSEC_PER_SEC * steering_ppb / NSEC_PER_SEC;
	ktime_t before = ktime_get(), passed;

	if (wait == WAIT_IDLE && real < TK_TICK_NSEC)
		env_violation("TRUE-TIME", "the source cannot be left alone from tick to tick");
	pass_time(real);
	passed = ktime_get() - before;
	if (passed < expected - tolerance || passed > expected + tolerance)
		env_violation("TRUE-TIME", "the clock advances by %lld ns, not %lld", passed,
			      expected);
}

static const char *wait_name(unsigned int wait)
{
	static const char *const names[NR_WAITS] = { "100 us", "the longest idle time", "2 hours" };

	return names[wait];
}

const struct check_op op_wait = {
	.name = "wait",
	.kind = OP_TASK,
	.nr_args = NR_WAITS,
	.enabled = wait_enabled,
	.run = wait_and_read,
	.arg_name = wait_name,
};

static void steer_to_limit(unsigned int faster)
{
	s32 sign = faster ? 1 : -1;
	__int128 before = exact_time();

	steering_ppb = sign * TK_MAX_STEER_PPB;
	if (timekeeping_steer(steering_ppb) || timekeeping_steer(steering_ppb + sign) != -EINVAL)
		env_violation("AS-ASKED", "steering does not end at %d ppb", steering_ppb);
	check_time_kept(before);
}

static const char *limit_name(unsigned int faster)
{
	return op_steer.arg_name(faster);
}

const struct check_op op_steer_to_limit = {
	.name = "steer by a tenth",
	.kind = OP_TASK,
	.nr_args = 2,
	.run = steer_to_limit,
	.arg_name = limit_name,
};

static void watched_change_source(unsigned int source)
{
	__int128 before = exact_time();

	op_change_source.run(source);
	steering_ppb = 0;
	check_time_kept(before);
}

WATCHED_OP(change_source, "change the source", NR_SOURCES);

/* Installing the source that is in use changes nothing, and leaves the steering on. */
static void keep_source(unsigned int arg)
{
	__int128 before = exact_time();

	update_wall_time();
	timekeeping_notify(tk_core.clock);
	check_time_kept(before);
}

const struct check_op op_keep_source = {
	.name = "update, and keep the source",
	.kind = OP_TASK,
	.run = keep_source,
};
