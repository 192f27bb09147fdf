// SPDX-License-Identifier: GPL-2.0-only
/* The event devices' interrupts, and the rule that each comes in time. */
#include "timer_model.h"

/* Where rounding makes a device fire early, only the handler's own time ends the repeats. */
#define HANDLER_NS 50

/* A device has a shortest delay. */
#define LATENESS_NS (STEP / 20)

/* An interrupt that took time may leave timers overdue, so that tasks get as long to run. */
static struct back_off {
	u64 until; /* zero if there is none */
	u64 longest; /* of the interrupts */
} back_offs[NR_CPUS];

static bool is_late(unsigned int cpu, ktime_t deadline)
{
	return deadline != KTIME_MAX &&
	       timer_adapter_device_expiry(cpu) > max_t(u64, deadline, check_now) + LATENESS_NS;
}

static void note_back_off(unsigned int cpu, u64 took, bool clock_was_set)
{
	struct back_off *back_off = &back_offs[cpu];
	u64 fires = timer_adapter_device_expiry(cpu);
	/* Other CPUs may have made the interrupt give up on a timer, and then taken it away. */
	bool may_be_gone = !has_no_races() && (took || clock_was_set);

	/* Even if no back-off shows now: it may have run out during the softirq. */
	back_off->longest = max(back_off->longest, took);
	if (!may_be_gone && !(took && is_late(cpu, first_deadline(cpu, 0))))
		return;
	if (fires > check_now + back_off->longest + LATENESS_NS)
		return;
	if (has_no_races() && fires > check_now + took + LATENESS_NS &&
	    !timer_adapter_avoids_long_back_off())
		env_violation("backoff-holds", "a hang of %llu ns stops CPU %u's timers for %llu",
			      took, cpu, fires - check_now);
	check_reach("hangs");
	back_off->until = fires;
}

void forget_back_off(void)
{
	back_offs[check_this_cpu()].until = 0;
}

bool some_cpu_backs_off(void)
{
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		if (back_offs[cpu].until)
			return true;
	}
	return false;
}

/* Where operations race, a device may only look as if it were backing off. */
void devices_check_each_step(void)
{
	for (unsigned int cpu = 0; has_no_races() && cpu < check_nr_cpus(); cpu++) {
		u64 until = back_offs[cpu].until, fires = timer_adapter_device_expiry(cpu);

		if (until && fires + LATENESS_NS < until)
			env_violation("backoff-holds",
				      "CPU %u backs off until %llu, and is armed for %llu", cpu,
				      until, fires);
	}
}

static void check_in_time(unsigned int number, unsigned int cpu)
{
	ktime_t deadline = timer_deadline(number), until = (ktime_t)back_offs[cpu].until;

	if (!is_late(cpu, max(deadline, until)))
		return;
	if (timer_adapter_device_expiry(cpu) == KTIME_MAX)
		env_violation("armed-in-time", "timer %s is due at %lld, and CPU %u is not armed",
			      timer_name(number), deadline, cpu);
	else
		env_violation("armed-in-time",
			      "timer %s is due at %lld, and CPU %u sleeps until %llu",
			      timer_name(number), deadline, cpu, timer_adapter_device_expiry(cpu));
}

void devices_check_at_rest(void)
{
	for_each_queued_timer(number)
	{
		unsigned int cpu = timer_adapter_view(number).cpu;

		if (!is_online(cpu))
			env_violation("online-base", "timer %s is queued on offline CPU %u",
				      timer_name(number), cpu);
		else if (timer_adapter_needs_device(cpu) && !timer_adapter_clock_rounds())
			check_in_time(number, cpu);
	}
}

static enum timer_origin choose_origin(void)
{
	if (check_cpu_nesting(check_this_cpu()) > 1 || !current_rests())
		return ORIGIN_KERNEL;
	if (model_current() == IDLE_TASK)
		return ORIGIN_IDLE;
	if (!world->every_way_out)
		return ORIGIN_USER;
	return choose_bit(BIT(ORIGIN_USER) | BIT(ORIGIN_KERNEL) | BIT(ORIGIN_GUEST));
}

bool device_has_fired(void)
{
	return timer_adapter_device_expiry(check_this_cpu()) <= check_now;
}

void take_timer_interrupt(unsigned int arg)
{
	static const char *const ways_out[] = {
		[ORIGIN_USER] = "to user mode",
		[ORIGIN_KERNEL] = "to the kernel",
		[ORIGIN_IDLE] = "to the idle loop",
		[ORIGIN_GUEST] = "to a guest",
	};
	enum timer_origin from = choose_origin();
	s64 offset = timer_adapter_offset(TIMER_REALTIME);
	u64 began = check_now;

	check_reach(ways_out[from]);
	forget_back_off();
	timer_adapter_interrupt(from);
	note_back_off(check_this_cpu(), check_now - began,
		      timer_adapter_offset(TIMER_REALTIME) != offset);
	if (timer_adapter_clock_rounds() && device_has_fired())
		pass_time(HANDLER_NS);
}

static enum op_chance interrupt_enabled(unsigned int arg)
{
	return device_has_fired() ? OP_MUST : OP_NO;
}

const struct check_op op_timer_interrupt = {
	.name = "timer interrupt",
	.kind = OP_INTERRUPT,
	.enabled = interrupt_enabled,
	.run = take_timer_interrupt,
};

static enum op_chance tick_enabled(unsigned int arg)
{
	return !timer_adapter_needs_device(check_this_cpu()) && model_cpu_is_online();
}

static void tick(unsigned int arg)
{
	ktime_t first;

	take_timer_interrupt(0);
	first = first_deadline(check_this_cpu(), 0);
	/* Timers that another CPU has handed over are seen when its call arrives. */
	if (check_irq_raised(check_this_cpu(), ADAPTER_CALL_FUNCTION))
		return;
	if (check_is_serial() && first <= (ktime_t)check_now)
		env_violation("armed-in-time", "a tick at %llu leaves a timer that is due at %lld",
			      check_now, first);
}

const struct check_op op_tick = {
	.name = "periodic tick",
	.kind = OP_INTERRUPT,
	.enabled = tick_enabled,
	.run = tick,
};
