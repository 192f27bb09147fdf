// SPDX-License-Identifier: GPL-2.0-only
/* Tasks that sleep on a timer of their own, and the rule that each sleep ends when it should. */
#include <errno.h>

#include <timer_model.h>

#include "timer_extras.h"

enum disturbance {
	UNDISTURBED,
	WOKEN_FOR_NOTHING,
	SIGNALLED,
	NR_DISTURBANCES,
};

#define NANOSLEEP	CALL_NANOSLEEP, .relative = true
#define CLOCK_NANOSLEEP CALL_CLOCK_NANOSLEEP
#define HRTIMEOUT	CALL_HRTIMEOUT

/* An absolute expiry is given from now. The first is op_nanosleep's. */
static const struct {
	const char *name;
	struct sleep sleep;
} sleeps[] = {
	{ "by the wall clock", { CLOCK_NANOSLEEP, REAL, .expiry = STEP } },
	{ "for 200 us", { NANOSLEEP, .expiry = 2 * STEP, .asks_what_is_left = true } },
	{ "in the kernel", { HRTIMEOUT, .relative = true, .expiry = STEP } },
	{ "with slack", { NANOSLEEP, .expiry = STEP, .slack = STEP } },
	{ "for no time", { NANOSLEEP, .asks_what_is_left = true } },
	{ "for a time that is none", { NANOSLEEP, .mistake = MISTAKE_BAD_TIME } },
	{ "with a bad pointer", { NANOSLEEP, .mistake = MISTAKE_UNREADABLE } },
	{ "with a bad pointer for the rest",
	  { NANOSLEEP, .expiry = STEP, .mistake = MISTAKE_UNWRITABLE } },
	{ "for a wall clock's interval",
	  { CLOCK_NANOSLEEP, REAL, .relative = true, .expiry = STEP, .asks_what_is_left = true } },
	{ "for an interval since boot",
	  { CLOCK_NANOSLEEP, BOOT, .relative = true, .expiry = STEP, .asks_what_is_left = true } },
	{ "until a past time", { CLOCK_NANOSLEEP, TAI, .expiry = -STEP } },
	{ "in the kernel, with slack", { HRTIMEOUT, .expiry = STEP, .slack = STEP } },
	{ "in the kernel, by the wall clock", { HRTIMEOUT, REAL, .expiry = STEP } },
	{ "in the kernel, for no time", { HRTIMEOUT, .relative = true } },
	{ "in the kernel, until woken", { HRTIMEOUT, .endless = true } },
};

/* The times are on the clock that measures the sleep. */
static struct sleeper {
	struct sleep sleep;
	ktime_t earliest;
	ktime_t latest; /* zero until an interval is known to have begun */
	u8 watch; /* of the clock, before the call */
	u8 disturbance;
	bool signal_waits;
	bool blocked;
} sleepers[NR_CPUS];

static struct sleeper *this_sleeper(void)
{
	return &sleepers[check_this_cpu()];
}

static ktime_t now_of(const struct sleep *sleep)
{
	return (ktime_t)check_now + offset_of_clock(sleep->clock, sleep->relative);
}

/* In a race a signal adds only the same sleep again, and one disturbed sleeper will do. */
static unsigned int nr_disturbances(void)
{
	if (check_is_serial())
		return NR_DISTURBANCES;
	return model_current() == IDLE_TASK ? SIGNALLED : WOKEN_FOR_NOTHING;
}

static void disturb(struct sleeper *sleeper)
{
	if (sleeper->sleep.endless)
		sleeper->disturbance = WOKEN_FOR_NOTHING;
	else
		sleeper->disturbance = check_choose(nr_disturbances());
	if (!sleeper->disturbance)
		return;
	/* Where operations race, time passes by itself. */
	if (check_is_serial())
		pass_time(STEP / 2);
	sleeper->signal_waits = sleeper->disturbance == SIGNALLED;
	timer_adapter_disturb_sleep(sleeper->signal_waits);
}

void timer_sleep_begins(void)
{
	struct sleeper *sleeper = this_sleeper();
	const struct sleep *sleep = &sleeper->sleep;

	if (!sleeper->latest)
		sleeper->latest = now_of(sleep) + sleep->expiry + sleep->slack;
	if (!sleeper->disturbance)
		disturb(sleeper);
	sleeper->blocked = true;
}

static bool cpu_is_quiet(unsigned int cpu)
{
	if (check_cpu_nesting(cpu) || timer_adapter_device_expiry(cpu) <= check_now ||
	    check_irq_raised(cpu, ADAPTER_CALL_FUNCTION) || check_irq_raised(cpu, ADAPTER_IRQ_WORK))
		return false;
	if (sleepers[cpu].blocked && timer_adapter_is_asleep(cpu))
		return true;
	return check_task_activity(check_cpu_current(cpu)) == TASK_RESTING;
}

/* Time passes for a sleeper once nothing else is owed. */
void timer_sleep_goes_on(void)
{
	const struct sleeper *sleeper = this_sleeper();
	ktime_t left = sleeper->latest - now_of(&sleeper->sleep), wait = (ktime_t)next_wait();

	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		if (!cpu_is_quiet(cpu))
			return;
	}
	if (sleeper->signal_waits)
		env_violation("sleep-ends", "a task sleeps on through a signal");
	if (left > 0)
		pass_time(wait && wait < left ? wait : left);
	else if (some_cpu_backs_off() || adapter_work_is_pending())
		pass_time(wait);
	else
		env_violation("sleep-ends", "a task is due at %lld, and nothing wakes it",
			      sleeper->latest);
}

void timer_sleep_restarts(s64 left)
{
	struct sleeper *sleeper = this_sleeper();
	ktime_t now = now_of(&sleeper->sleep);

	check_reach("a restarted sleep");
	sleeper->signal_waits = false;
	if (sleeper->sleep.mistake)
		env_violation("AS-ASKED", "a sleep with a wrong argument is restarted");
	if (!sleeper->sleep.asks_what_is_left)
		return;
	/* In a race, time may have passed since the call worked it out. */
	if (left <= 0 || left < sleeper->earliest - now ||
	    left > (check_is_serial() ? sleeper->latest - now : sleeper->sleep.expiry))
		env_violation("AS-ASKED", "a sleep until %lld says at %lld that %lld ns are left",
			      sleeper->earliest, now, left);
}

/* What the call may return besides zero. */
static long possible_error(const struct sleeper *sleeper)
{
	switch (sleeper->sleep.mistake) {
	case MISTAKE_BAD_TIME:
		return -EINVAL;
	case MISTAKE_UNREADABLE:
		return -EFAULT;
	case MISTAKE_UNWRITABLE:
		return sleeper->signal_waits ? -EFAULT : 0;
	default:
		if (sleeper->sleep.call != CALL_HRTIMEOUT)
			return 0;
		return sleeper->disturbance || timer_adapter_has_task_work() ? -EINTR : 0;
	}
}

void timer_sleep_ends(long result)
{
	struct sleeper *sleeper = this_sleeper();
	const struct sleep *sleep = &sleeper->sleep;
	long error = possible_error(sleeper);

	if (result != error && (result || sleep->mistake || sleep->endless))
		env_violation("AS-ASKED", "a sleep returns %ld, not %ld", result, error);
	if (!result && now_of(sleep) < sleeper->earliest &&
	    !clock_went_back_since(sleeper->watch) &&
	    !(sleeper->blocked && clock_went_back(sleep->clock)))
		env_violation("never-early", "a sleep until %lld ends at %lld", sleeper->earliest,
			      now_of(sleep));
	if (!result && sleeper->blocked)
		check_reach("a full sleep");
	*sleeper = (struct sleeper){ 0 };
}

static void go_to_sleep(unsigned int arg)
{
	struct sleeper *sleeper = this_sleeper();
	struct sleep sleep = sleeps[arg].sleep;

	sleeper->watch = clock_watch();
	sleeper->earliest = now_of(&sleep) + sleep.expiry;
	if (!sleep.relative) {
		sleep.expiry = sleeper->earliest;
		sleeper->latest = sleep.expiry + sleep.slack;
	}
	sleeper->sleep = sleep;
	timer_adapter_sleep(&sleep);
}

/* An idle task stands for a task that has left the CPU on which it started its timer. */
static enum op_chance sleep_enabled(unsigned int arg)
{
	return model_cpu_is_online() && !world->low_resolution && !world->softirq_thread &&
	       world->device == DEVICE_EXACT;
}

static const char *sleep_name(unsigned int arg)
{
	return sleeps[arg].name;
}

const struct check_op op_any_sleep = {
	.name = "any sleep on a timer",
	.kind = OP_TASK,
	.nr_args = ARRAY_SIZE(sleeps),
	.enabled = sleep_enabled,
	.run = go_to_sleep,
	.arg_name = sleep_name,
};

static enum op_chance common_sleep_enabled(unsigned int arg)
{
	return (check_is_serial() || world->sleepers_race) && sleep_enabled(arg);
}

const struct check_op op_nanosleep = {
	.name = "sleep by the wall clock",
	.kind = OP_TASK,
	.enabled = common_sleep_enabled,
	.run = go_to_sleep,
};
