// SPDX-License-Identifier: GPL-2.0-only
/*
 * Restarting a queued, pinned hrtimer: base lock, queue, next event and device.
 * Also two of its parts alone: arming the device, and reading the clock.
 */
#include <linux/clockchips.h>
#include <linux/hrtimer.h>
#include <linux/minmax.h>
#include <linux/slab.h>

#include "loop_support.h"

#ifndef LINUX_TREE
#include <clock_hw.h>

#define event_device()	per_cpu_ptr(&tick_cpu_device, 0)
#define device_expiry() ((ktime_t)clock_hw_expiry(0))
#define counter_time()	((ktime_t)layer_clock())

static struct hrtimer *new_timer(enum hrtimer_restart (*function)(struct hrtimer *),
				 enum hrtimer_mode mode)
{
	struct hrtimer *timer = kzalloc_obj(struct hrtimer);

	if (timer) {
		hrtimer_init(timer, CLOCK_MONOTONIC, mode);
		timer->function = function;
	}
	return timer;
}
#endif

#define MODE HRTIMER_MODE_ABS_PINNED_HARD

/* No interrupt is delivered, so every expiry must stay in the future. */
#define LEAD (300 * NSEC_PER_SEC)

/* Lets a relative write come late by the time for which the host kept us off the CPU. */
#define DEVICE_LATE (5 * NSEC_PER_SEC)

/* Conversions round down, by a part in 2^20 of LEAD at most. */
#define DEVICE_EARLY NSEC_PER_MSEC

static struct hrtimer *timer;
static ktime_t origin, first_other, last_time;
static u64 random_state;

static enum hrtimer_restart never_runs(struct hrtimer *unused)
{
	return HRTIMER_NORESTART;
}

static struct hrtimer *start_timer(ktime_t expires)
{
	struct hrtimer *started = new_timer(never_runs, MODE);

	if (started)
		hrtimer_start(started, expires, MODE);
	return started;
}

/* The other timers start @others_at after the earliest expiry that ours can have. */
static const char *setup(unsigned int size, ktime_t others_at, ktime_t gap)
{
	if (env_boot(1, 0))
		return NO_MEMORY;
	origin = ktime_get() + LEAD;
	first_other = origin + others_at;
	random_state = RANDOM_SEED;

	for (unsigned int i = 0; i < size - 1; i++) {
		if (!start_timer(first_other + i * gap))
			return NO_MEMORY;
	}
	timer = start_timer(origin);
	return timer ? NULL : NO_MEMORY;
}

static const char *setup_first(unsigned int size)
{
	return setup(size, HRTICK_RANGE, TIMER_GAP);
}

static const char *setup_behind(unsigned int size)
{
	return setup(size, -TIMER_GAP, TIMER_GAP);
}

static void run_restart(uint64_t operations)
{
	u64 random = random_state;

	while (operations--)
		hrtimer_start(timer, origin + random_below(&random, HRTICK_RANGE), MODE);
	random_state = random;
}

static const char *setup_hrtick(unsigned int size)
{
	return setup(size, TICK_PERIOD, TICK_PERIOD);
}

static void run_hrtick(uint64_t operations)
{
	ktime_t offset = hrtimer_get_expires(timer) - origin;
	u64 random = random_state;

	while (operations--) {
		offset = next_hrtick(&random, offset);
		hrtimer_start(timer, origin + offset, MODE);
	}
	random_state = random;
}

static const char *check_device(ktime_t expires)
{
	ktime_t armed = device_expiry();

	if (event_device()->next_event != expires || armed > expires + DEVICE_LATE ||
	    armed < expires - DEVICE_EARLY)
		return "the device is not armed for the first expiry";
	return first_warning();
}

static const char *check_restart(uint64_t operations, struct bench_outcome *outcome)
{
	ktime_t first = min(hrtimer_get_expires(timer), first_other);

	if (!hrtimer_is_queued(timer))
		return "the timer is not queued";
	outcome->digest = hrtimer_get_expires(timer) - origin;
	return check_device(first);
}

static const char *setup_clock(unsigned int unused)
{
	last_time = 0;
	return setup_first(1);
}

static void run_program(uint64_t operations)
{
	struct clock_event_device *dev = event_device();
	u64 random = random_state;

	local_irq_disable();
	while (operations--)
		clockevents_program_event(dev, origin + random_below(&random, HRTICK_RANGE), true);
	local_irq_enable();
	random_state = random;
}

static const char *check_program(uint64_t operations, struct bench_outcome *outcome)
{
	ktime_t expires = event_device()->next_event;

	outcome->digest = expires - origin;
	return check_device(expires);
}

static void run_read(uint64_t operations)
{
	ktime_t now = 0;

	while (operations--)
		now = ktime_get();
	last_time = now;
}

static const char *check_read(uint64_t operations, struct bench_outcome *outcome)
{
	bool in_order = origin - LEAD <= last_time && last_time <= counter_time() + 1;

	return in_order ? first_warning() : "the clock does not follow the counter";
}

/* The size is the number of timers. */
static const struct bench_loop loops[] = {
	{ "hrtimer/restart/hrtick", 64, setup_hrtick, run_hrtick, check_restart },
	{ "hrtimer/restart/first", 64, setup_first, run_restart, check_restart },
	{ "hrtimer/restart/behind", 64, setup_behind, run_restart, check_restart },
	{ "hrtimer/expiry-to-cycles", 0, setup_clock, run_program, check_program },
	{ "hrtimer/clock-read", 0, setup_clock, run_read, check_read },
	{},
};

BENCH_MODULE(.loops = loops, .teardown = env_shutdown);
