// SPDX-License-Identifier: GPL-2.0-only
/* The other operations that only Linux has. */
#include <timer_model.h>

#include "timer_extras.h"

/* Further than any expiry is in a young machine, and nearer than any two clocks are. */
#define REACH_NS (15 * STEP)

static enum op_chance remaining_enabled(unsigned int number)
{
	return number < world->nr_timers - world->nr_bystanders && timer_is_queued(number);
}

static bool machine_is_young(void)
{
	return check_now <= BOOT_TIME + 5 * STEP && nr_clock_steps <= 2;
}

/* In a race the timer may be set anew, but the answer is still by its own clock. */
static void ask_remaining(unsigned int number)
{
	ktime_t expected = timer_adapter_view(number).hard - clock_now(number);
	ktime_t answer = timer_adapter_remaining(number, check_is_serial() && check_choose(2));
	bool in_reach = answer >= -REACH_NS && answer <= REACH_NS + timer_adapter_resolution();

	if (answer != expected && (check_is_serial() || (machine_is_young() && !in_reach)))
		env_violation("AS-ASKED", "timer %s is said to have %lld ns left, and has %lld",
			      timer_name(number), answer, expected);
}

const struct check_op op_remaining = {
	.name = "time left of",
	.kind = OP_TASK,
	.nr_args = MAX_TIMERS,
	.enabled = remaining_enabled,
	.run = ask_remaining,
	.arg_name = timer_name,
};

/* Whether the idle loop may ask, and has one right answer. */
static enum op_chance next_event_enabled(unsigned int arg)
{
	return online_enabled(arg) && world_has_nohz() && !timer_adapter_softirq_is_raised() &&
	       !adapter_work_is_pending();
}

/* At high resolution the device is armed for the timers, so there need be no answer. */
static void ask_next_event(unsigned int arg)
{
	ktime_t expected = first_deadline(check_this_cpu(), 0), answer;

	local_irq_disable();
	answer = timer_adapter_next_event();
	local_irq_enable();
	if (check_is_serial() && answer != expected &&
	    (world->low_resolution || answer != KTIME_MAX))
		env_violation("NEXT-EVENT", "the first timer is at %lld, not %lld", expected,
			      answer);
}

const struct check_op op_next_event = {
	.name = "ask for the next event",
	.kind = OP_TASK,
	.enabled = next_event_enabled,
	.run = ask_next_event,
};

static void use_helpers(unsigned int clock)
{
	timer_adapter_use_helpers(clock);
}

const struct check_op op_use_helpers = {
	.name = "use the helpers",
	.kind = OP_TASK,
	.nr_args = NR_TIMER_CLOCKS,
	.enabled = online_enabled,
	.run = use_helpers,
};

static enum op_chance leap_enabled(unsigned int inserted)
{
	return clock_can_step(inserted ? JUMP_BACK : JUMP_FORWARD);
}

/* The tick does this, and leaves the timers to a worker. */
static void leap(unsigned int inserted)
{
	local_irq_disable();
	step_clocks(inserted ? -1 : 1, 0);
	timer_adapter_clock_was_set_delayed();
	local_irq_enable();
}

static const char *leap_name(unsigned int inserted)
{
	return inserted ? "inserted" : "left out";
}

const struct check_op op_leap_second = {
	.name = "a leap second is",
	.kind = OP_TASK,
	.nr_args = 2,
	.enabled = leap_enabled,
	.run = leap,
	.arg_name = leap_name,
};

static enum op_chance worker_enabled(unsigned int arg)
{
	return op_run_work.enabled(arg);
}

static void work(unsigned int arg)
{
	op_run_work.run(arg);
	timer_adapter_plan_sleep();
}

const struct check_op op_clock_worker = {
	.name = "run work",
	.kind = OP_TASK,
	.enabled = worker_enabled,
	.run = work,
};

static enum op_chance suspend_enabled(unsigned int arg)
{
	return check_is_serial() && adapter_online_cpus() == BIT(check_this_cpu()) &&
	       clock_can_step(JUMP_SUSPEND);
}

static void suspend(unsigned int arg)
{
	local_irq_disable();
	forget_back_off();
	timer_adapter_suspend();
	step_clocks(2, 2);
	timer_adapter_resume();
	local_irq_enable();
}

const struct check_op op_suspend = {
	.name = "suspend and resume",
	.kind = OP_TASK,
	.enabled = suspend_enabled,
	.run = suspend,
};

static enum op_chance softirq_enabled(unsigned int arg)
{
	if (!world->softirq_thread || !timer_adapter_softirq_is_raised())
		return OP_NO;
	return online_enabled(arg) ? OP_MUST : OP_NO;
}

static void run_softirq(unsigned int arg)
{
	timer_adapter_run_softirq();
}

const struct check_op op_softirq_thread = {
	.name = "ksoftirqd",
	.kind = OP_TASK,
	.enabled = softirq_enabled,
	.run = run_softirq,
};
