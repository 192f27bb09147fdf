// SPDX-License-Identifier: GPL-2.0-only
/* The passing of time, and changes to the clocks that measure it. */
#include "timer_model.h"

/* Too early for any rounding to excuse a callback. */
#define ALMOST_NS 10

/* A deadline that is further off stands for never. */
#define HORIZON_NS NSEC_PER_SEC

u8 nr_clock_steps;

/* Odd during a step back, whose offsets may be seen before it ends. */
static u8 back_sequence;

/* It stands for the timekeeper's lock. */
static bool stepping;

/* In flight. Tasks are frozen while the time of a suspend is added, so that overlaps no other. */
static u8 changes, suspends;

bool clock_went_back(enum timer_clock clock)
{
	return back_sequence && !has_no_races() && (clock == TIMER_REALTIME || clock == TIMER_TAI);
}

u8 clock_watch(void)
{
	return back_sequence & ~1;
}

bool clock_went_back_since(u8 watch)
{
	return watch != back_sequence;
}

void pass_time(u64 ns)
{
	WRITE_ONCE(check_now, check_now + ns);
}

static u64 sooner(u64 wait, u64 instant)
{
	return instant > check_now && instant - check_now < wait ? instant - check_now : wait;
}

/* Nothing but a reading of the clock changes before. */
u64 next_wait(void)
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
	[JUMP_FORWARD] = { "forward", 2, 0 },
	[JUMP_BACK] = { "back", -1, 0 },
	[JUMP_SUSPEND] = { "after a suspend", 1, 1 },
};

bool clock_can_step(enum jump jump)
{
	if (world->jumps && !(world->jumps & BIT(jump)))
		return false;
	/* Linux refuses a time at which it would have booted before 1970. */
	if (jump == JUMP_BACK && timer_adapter_offset(TIMER_REALTIME) < STEP)
		return false;
	if (jump == JUMP_SUSPEND && (changes || adapter_work_is_pending()))
		return false;
	return model_cpu_is_online() && !stepping && !suspends;
}

void step_clocks(int wall, int boot)
{
	stepping = true;
	back_sequence += wall < 0;
	timer_adapter_set_offsets(timer_adapter_offset(TIMER_REALTIME) + wall * STEP,
				  timer_adapter_offset(TIMER_BOOTTIME) + boot * STEP,
				  timer_adapter_offset(TIMER_TAI) + wall * STEP);
	nr_clock_steps++;
	back_sequence += wall < 0;
	stepping = false;
}

static enum op_chance jump_enabled(unsigned int arg)
{
	return clock_can_step(arg);
}

static void set_clock(unsigned int arg)
{
	int boot = jumps[arg].boot;

	changes++;
	suspends += boot;
	preempt_disable();
	step_clocks(jumps[arg].wall, boot);
	timer_adapter_clock_was_set(boot);
	preempt_enable();
	suspends -= boot;
	changes--;
}

static const char *jump_name(unsigned int arg)
{
	return jumps[arg].name;
}

const struct check_op op_set_clock = {
	.name = "set the clock",
	.kind = OP_TASK,
	.nr_args = ARRAY_SIZE(jumps),
	.enabled = jump_enabled,
	.run = set_clock,
	.arg_name = jump_name,
};
