// SPDX-License-Identifier: GPL-2.0-only
/* Booting a scenario's machine, and when each rule is checked. */
#include "timer_model.h"

const struct timer_world *world;

/* Else a serial phase is the closing of a race. */
static bool began_serial;

bool has_no_races(void)
{
	return began_serial && check_is_serial();
}

void timer_world_boot(const struct timer_world *chosen)
{
	world = chosen;
	began_serial = check_is_serial();
	check_now = BOOT_TIME;
	timer_adapter_boot();

	/* No two clocks agree, so that taking one for another shows. */
	timer_adapter_set_offsets(50 * STEP, 20 * STEP, 80 * STEP);
	timer_adapter_clock_was_set(true);
	cpus_setup();
	timers_setup();
}

unsigned int choose_bit(unsigned int mask)
{
	for (unsigned int skip = check_choose(__builtin_popcount(mask)); skip; skip--)
		mask &= mask - 1;
	return __builtin_ctz(mask);
}

static void check_each_step(void)
{
	timer_rule(each_step);
	devices_check_each_step();
}

static void check_at_rest(void)
{
	timer_rule(at_rest);
	timers_check_at_rest();
	cpus_check_at_rest();
	devices_check_at_rest();
}

static u64 mix_timer(u64 code, unsigned int number)
{
	struct timer_view view = timer_adapter_view(number);

	return view.queued ? (code * 31 + view.hard) * 31 + view.cpu : code * 31;
}

/* The time, where each timer waits and for when, and the devices, mixed into one number. */
static u64 outcome(void)
{
	u64 code = check_now;

	for (unsigned int number = 0; number < world->nr_timers; number++)
		code = mix_timer(code, number);
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		code = mix_timer(code, HRTICK_OF(cpu)) * 31 + timer_adapter_device_expiry(cpu);
	return code;
}

/* When the device is written, where a timer goes and what is cached. No timer need be late. */
static const char *const policy_rules[] = {
	"DEVICE-FOLLOWS",
	"PLACEMENT",
	"NO-WASTE",
	"MECHANISM",
	"base-cache-exact",
	"short-runs",
	"window-quiet",
	"one-update-per-schedule",
	NULL,
};

static const struct check_op *const kernel_ops[] = {
	&op_timer_interrupt, &op_take_ipi, &op_reschedule, &op_return_to_user, &op_clock_worker,
	&op_softirq_thread,  NULL
};

const struct check_subsystem timer_subsystem = {
	.lock_order = timer_adapter_lock_order,
	.kernel_ops = kernel_ops,
	.each_step = check_each_step,
	.at_rest = check_at_rest,
	.outcome = outcome,
	.model = timer_adapter_model,
	.policy_rules = policy_rules,
	.refusal = timer_adapter_refusal,
	.can_reach = timer_adapter_can_reach,
	.holds_lock_of = timer_adapter_holds_lock_of,
};
