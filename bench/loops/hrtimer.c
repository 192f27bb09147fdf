// SPDX-License-Identifier: GPL-2.0-only
/* Restarting a queued, pinned hrtimer: base lock, queue, next event and device. */
#include <linux/clockchips.h>
#include <linux/hrtimer.h>
#include <linux/minmax.h>
#include <linux/slab.h>

#include <clock_hw.h>

#include "loop_support.h"

#define MODE HRTIMER_MODE_ABS_PINNED_HARD

/* No interrupt is delivered, so every expiry must stay in the future. */
#define LEAD (600 * NSEC_PER_SEC)

/* Lets a relative write come late by the time for which the host kept us off the CPU. */
#define DEVICE_SLACK (5 * NSEC_PER_SEC)

static struct hrtimer *timer;
static ktime_t origin, first_other;
static u64 random_state;

static enum hrtimer_restart never_runs(struct hrtimer *unused)
{
	return HRTIMER_NORESTART;
}

static struct hrtimer *start_timer(ktime_t expires)
{
	struct hrtimer *started = kzalloc_obj(struct hrtimer);

	if (!started)
		return NULL;
	hrtimer_init(started, CLOCK_MONOTONIC, MODE);
	started->function = never_runs;
	hrtimer_start(started, expires, MODE);
	return started;
}

/* The other timers start @others_at after the earliest expiry that ours can have. */
static const char *setup(unsigned int size, ktime_t others_at)
{
	if (env_boot(1, 0))
		return NO_MEMORY;
	origin = ktime_get() + LEAD;
	first_other = origin + others_at;
	random_state = RANDOM_SEED;

	for (unsigned int i = 0; i < size - 1; i++) {
		if (!start_timer(first_other + i * TIMER_GAP))
			return NO_MEMORY;
	}
	timer = start_timer(origin);
	return timer ? NULL : NO_MEMORY;
}

static const char *setup_first(unsigned int size)
{
	return setup(size, HRTICK_RANGE);
}

static const char *setup_behind(unsigned int size)
{
	return setup(size, -TIMER_GAP);
}

static void run_restart(uint64_t operations)
{
	u64 random = random_state;

	while (operations--)
		hrtimer_start(timer, origin + random_below(&random, HRTICK_RANGE), MODE);
	random_state = random;
}

static const char *check_restart(uint64_t operations, struct bench_outcome *outcome)
{
	ktime_t first = min(hrtimer_get_expires(timer), first_other);

	if (!hrtimer_is_queued(timer))
		return "the timer is not queued";
	if (per_cpu(tick_cpu_device, 0).next_event != first ||
	    clock_hw_expiry(0) > (u64)(first + DEVICE_SLACK))
		return "the device is not armed for the first timer";
	outcome->digest = hrtimer_get_expires(timer) - origin;
	return first_warning();
}

const struct bench_loop schedlab_bench_loops[] = {
	{ "first", setup_first, run_restart, NULL, check_restart, env_shutdown },
	{ "behind", setup_behind, run_restart, NULL, check_restart, env_shutdown },
	{},
};
