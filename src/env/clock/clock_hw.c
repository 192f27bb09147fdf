// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include <linux/percpu.h>

#include <clock_hw.h>

struct event_device {
	bool armed;
	/* A comparator's cycles since boot, or the time at which a countdown ends. */
	u64 deadline;
};

static const struct clock_hw_config default_config = {
	.counter = { .hz = 2000000000, .bits = 64 },
	.device = CLOCK_HW_COMPARATOR,
};

struct clock_hw_config clock_hw;

static struct clock_hw_config selected;
static bool is_selected;
static DEFINE_PER_CPU(struct event_device, event_devices);

static bool within_limits(const struct clock_hw_counter *counter)
{
	return counter->hz && counter->hz <= CLOCK_HW_MAX_HZ && counter->bits >= 16 &&
	       counter->bits <= 64;
}

int clock_hw_select(const struct clock_hw_config *config)
{
	if (!within_limits(&config->counter))
		return -EINVAL;
	if (config->device == CLOCK_HW_COUNTDOWN && !within_limits(&config->countdown))
		return -EINVAL;

	selected = *config;
	is_selected = true;
	return 0;
}

void clock_hw_boot(void)
{
	clock_hw = is_selected ? selected : default_config;
	is_selected = false;
}

/* The first nanosecond at which @cycles are complete. */
static u64 time_of_cycles(const struct clock_hw_counter *counter, u64 cycles)
{
	u64 hz = counter->hz;

	return cycles / hz * NSEC_PER_SEC + (cycles % hz * NSEC_PER_SEC + hz - 1) / hz;
}

u64 clock_hw_expiry(unsigned int cpu)
{
	const struct event_device *device = per_cpu_ptr(&event_devices, cpu);

	if (!device->armed)
		return CLOCK_HW_NEVER;
	if (clock_hw.device == CLOCK_HW_COUNTDOWN)
		return device->deadline;
	return time_of_cycles(&clock_hw.counter, device->deadline);
}

/* Forgets the deadline, so that all quiet devices are the same state to the checker. */
void clock_hw_ack(unsigned int cpu)
{
	struct event_device *device = per_cpu_ptr(&event_devices, cpu);

	device->armed = false;
	device->deadline = 0;
}

void clock_hw_stop(void)
{
	lockdep_assert_irqs_disabled();
	clock_hw_ack(smp_processor_id());
}

static void arm(u64 deadline)
{
	struct event_device *device = this_cpu_ptr(&event_devices);

	lockdep_assert_irqs_disabled();
	device->armed = true;
	device->deadline = deadline;
}

/* A value more than half the counter's range ahead counts as passed. */
static u64 unwrap(u64 cycles)
{
	u64 mask = clock_hw_mask(&clock_hw.counter);
	u64 now = clock_hw_cycles_at(&clock_hw.counter, layer_clock());
	u64 ahead = (cycles - now) & mask;

	return ahead > mask / 2 ? now : now + ahead;
}

void clock_hw_write_comparator(u64 cycles)
{
	arm(clock_hw.counter.bits == 64 ? cycles : unwrap(cycles));
}

void clock_hw_write_countdown(u64 ticks)
{
	const struct clock_hw_counter *countdown = &clock_hw.countdown;

	arm(layer_clock() + time_of_cycles(countdown, ticks & clock_hw_mask(countdown)));
}
