// SPDX-License-Identifier: GPL-2.0-only
/* The passing of time, and changes to the clocks that measure it. */
#include "timer_model.h"

/* Too early for any rounding to excuse a callback. */
#define ALMOST_NS 10

/* A deadline that is further off stands for never. */
#define HORIZON_NS NSEC_PER_SEC

/* Only where operations race: a callback may then begin after the clock was set back. */
static bool went_back;

bool clock_went_back(void)
{
	return went_back;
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
		wait = sooner(wait, timer_adapter_device_expiry(cpu));
	for (unsigned int number = 0; number < world->nr_timers; number++) {
		if (timer_is_queued(number))
			wait = sooner(wait, timer_deadline(number));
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
	return is_online(check_this_cpu());
}

static void set_clock(unsigned int arg)
{
	ktime_t wall = jumps[arg].wall * STEP, boot = jumps[arg].boot * STEP;

	preempt_disable();
	went_back |= wall < 0 && !check_is_serial();
	timer_adapter_set_offsets(timer_adapter_offset(TIMER_REALTIME) + wall,
				  timer_adapter_offset(TIMER_BOOTTIME) + boot,
				  timer_adapter_offset(TIMER_TAI) + wall);
	timer_adapter_clock_was_set(boot);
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
