// SPDX-License-Identifier: GPL-2.0-only
#include <linux/hrtimer.h>

#include <cid_hooks.h>
#include <env.h>

#include "state.h"

/* More CPUs than threads, which keeps the process in task mode. */
#define MACHINE_CPUS 8

#define NR_TIMERS 64
#define TIMER_GAP NSEC_PER_MSEC

/* No interrupt is delivered, so every expiry must stay in the future. */
#define TIMER_LEAD (24 * 3600 * NSEC_PER_SEC)

struct state state;

static bool start_threads(void)
{
	state.threads[0] = copy_process(NULL, CLONE_KIND_PROCESS);
	if (!state.threads[0])
		return false;
	state.threads[1] = copy_process(state.threads[0], CLONE_KIND_THREAD);
	if (!state.threads[1])
		return false;
	schedule_to(state.threads[1]);
	schedule_to(state.threads[0]);
	return true;
}

static enum hrtimer_restart expire(struct hrtimer *timer)
{
	return HRTIMER_NORESTART;
}

static void start_timers(void)
{
	static struct hrtimer timers[NR_TIMERS];
	ktime_t first = ktime_get() + TIMER_LEAD;

	for (unsigned int i = 0; i < NR_TIMERS; i++) {
		hrtimer_init(&timers[i], CLOCK_MONOTONIC, TIMER_MODE);
		timers[i].function = expire;
		hrtimer_start(&timers[i], first + i * TIMER_GAP, TIMER_MODE);
	}
	state.timer = &timers[1];
	state.origin = hrtimer_get_expires(state.timer);
}

bool state_setup(void)
{
	if (state.timer)
		return true;
	if (env_boot(MACHINE_CPUS, 0) || !start_threads())
		return false;
	start_timers();
	return true;
}

/* Check *@done against what was asked for, and clear it for the next copy. */
static const char *check_count(unsigned long *done, unsigned long operations)
{
	const struct env_violation *violation = env_first_violation();
	bool complete = *done == operations;

	*done = 0;
	if (violation)
		return violation->detail;
	return complete ? NULL : "it did not do every operation";
}

const char *state_check_cid(unsigned long operations)
{
	unsigned int cid = task_mm_cid(current);

	if (cid == task_mm_cid(state.threads[1]))
		return "two threads have the same ID";
	if (cid >= ARRAY_SIZE(state.threads))
		return "the running task's ID is not below the number of threads";
	return check_count(&state.switches, operations);
}

const char *state_check_timer(unsigned long operations)
{
	if (!hrtimer_is_queued(state.timer))
		return "the timer is not queued";
	if (hrtimer_get_expires(state.timer) != state.origin + (ktime_t)(operations % TIMER_RANGE))
		return "the timer does not have its last expiry";
	return check_count(&state.restarts, operations);
}
