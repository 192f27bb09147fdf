// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include <clock_hw.h>

static const struct clock_hw_config default_config = {
	.counter = { .hz = 2000000000, .bits = 64 },
	.device = CLOCK_HW_COMPARATOR,
};

struct clock_hw_config clock_hw;
DEFINE_PER_CPU(struct clock_hw_event, clock_hw_events);

static struct clock_hw_config selected;
static bool is_selected;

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

void clock_hw_stop(void)
{
	lockdep_assert_irqs_disabled();
	clock_hw_ack(smp_processor_id());
}

static void arm(u64 deadline)
{
	struct clock_hw_event *device = this_cpu_ptr(&clock_hw_events);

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

	arm(layer_clock() + clock_hw_time_of(countdown, ticks & clock_hw_mask(countdown)));
}
