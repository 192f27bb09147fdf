// SPDX-License-Identifier: GPL-2.0-only
/* Booting a scenario's machine, and the invariants that no trace point checks. */
#include <clock_invariants.h>

#include "timer_model.h"

/* Late enough for a timer to be overdue. */
#define BOOT_TIME (10 * STEP)

const struct timer_world *world;

void timer_world_boot(const struct timer_world *chosen)
{
	world = chosen;
	check_now = BOOT_TIME;
	if (world->hardware && clock_hw_select(world->hardware))
		env_fatal("SETUP", "there is no such hardware");
	model_boot();
	if (world->low_resolution)
		hrtimer_disable_highres();
	timer_invariants_watch(TIMER_WATCH_EVERY_UNLOCK);
	watch_clock_invariants();
	if (world->strict)
		effects_setup();

	/* No two clocks agree, so that taking one for another shows. */
	timekeeping_set_offsets(50 * STEP, 20 * STEP, 80 * STEP);
	clock_was_set(CLOCK_SET_WALL | CLOCK_SET_BOOT);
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
	check_clock_matches_source();
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		if (hrtimer_window_open(per_cpu_ptr(&hrtimer_bases, cpu)) &&
		    !check_cpu_irqs_disabled(cpu))
			check_reach("interrupts on in a window");
	}
}

static void check_timer(const struct hrtimer *timer)
{
	timer_check_timer(timer);
	timer_check_punctual(timer);
}

static void check_at_rest(void)
{
	timer_check_all();
	timers_check_at_rest();
	cpus_check_at_rest();
	for (unsigned int number = 0; number < world->nr_timers; number++)
		check_timer(&timers[number]);
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		check_timer(&cpu_rq(cpu)->hrtick_timer);
	if (world->strict)
		effects_check_at_rest();
}

static u64 mix_timer(u64 code, const struct hrtimer *timer)
{
	if (!timer->is_queued)
		return code * 31;
	return (code * 31 + timer->node.expires) * 31 + timer->base->cpu_base->cpu;
}

/* The time, where each timer waits and for when, and the devices, mixed into one number. */
static u64 outcome(void)
{
	u64 code = check_now;

	for (unsigned int number = 0; number < world->nr_timers; number++)
		code = mix_timer(code, &timers[number]);
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		code = mix_timer(code, &cpu_rq(cpu)->hrtick_timer) * 31 + clock_hw_expiry(cpu);
	return code;
}

static const struct lock_rule lock_order[] = {
	{ .name = "clocksource_mutex" },
	{ .name = "pi_lock", .irqs_off = "IRQS-OFF" },
	{ .name = "rq->__lock", .irqs_off = "IRQS-OFF" },
	{ .name = "cpu_base->lock", .irqs_off = "lock-irqs-off" },
	{ .name = "tk->lock", .irqs_off = "IRQS-OFF" },
	{ 0 },
};

static const struct check_op *const kernel_ops[] = { &op_timer_interrupt, &op_take_ipi,
						     &op_reschedule, &op_return_to_user, NULL };

const struct check_subsystem timer_subsystem = {
	.lock_order = lock_order,
	.kernel_ops = kernel_ops,
	.each_step = check_each_step,
	.at_rest = check_at_rest,
	.outcome = outcome,
	.model = "the linked queue, the decisions and the coupled conversion are what the kernel "
		 "compiles; the hrtimer core, the timekeeper, the entry code and the scheduler "
		 "are a model",
};
