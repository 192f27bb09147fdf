// SPDX-License-Identifier: GPL-2.0-only
/* Programming event devices, and the drivers of the two kinds that the hardware has. */
#include <errno.h>

#include <linux/minmax.h>

#include <clock_hooks.h>

/* As for x86's local APIC timer, in either mode. */
#define MIN_DELTA_TICKS 15

/* Linux gives no device a shorter minimum. */
#define MIN_DELTA_NS NSEC_PER_USEC

DEFINE_PER_CPU(struct clock_event_device, tick_cpu_device);

/* The second read of the counter, which makes the delay absolute again. */
static void comparator_next_event(u64 ticks)
{
	trace_counter_read();
	clock_hw_write_comparator(clock_hw_read_relaxed(&clock_hw.counter) + ticks);
}

static void clockevents_config(struct clock_event_device *dev, u64 hz, u64 max_ticks)
{
	u64 max_scaled, min_scaled;

	clocks_calc_ns_to_cyc(&dev->mult, &dev->shift, hz, max_ticks);
	max_scaled = min_t(u64, max_ticks, UINT64_MAX >> dev->shift) << dev->shift;
	min_scaled = (u64)MIN_DELTA_TICKS << dev->shift;
	dev->max_delta_ns = max_scaled / dev->mult;
	dev->min_delta_ns = max_t(u64, (min_scaled + dev->mult - 1) / dev->mult, MIN_DELTA_NS);
}

static void clockevents_stop(struct clock_event_device *dev, enum clock_event_state state)
{
	if (dev->state == CLOCK_EVT_STATE_ONESHOT) {
		trace_clockevent_stop();
		clock_hw_stop();
	}
	dev->state = state;
	dev->next_event = KTIME_MAX;
}

void clock_cpu_starting(void)
{
	struct clock_event_device *dev = this_cpu_clockevent();

	if (clock_hw.device == CLOCK_HW_COMPARATOR) {
		dev->set_next_event = comparator_next_event;
		dev->features = CLOCK_EVT_FEAT_CLOCKSOURCE_COUPLED;
		dev->cs_id = clocksource_tsc.id;
		clockevents_config(dev, clock_hw.counter.hz, clock_hw_mask(&clock_hw.counter) / 2);
	} else {
		dev->set_next_event = clock_hw_write_countdown;
		clockevents_config(dev, clock_hw.countdown.hz, clock_hw_mask(&clock_hw.countdown));
	}
	clockevents_stop(dev, CLOCK_EVT_STATE_ONESHOT_STOPPED);
}

void clock_cpu_dying(void)
{
	clockevents_stop(this_cpu_clockevent(), CLOCK_EVT_STATE_SHUTDOWN);
}

static int clockevents_program_relative(struct clock_event_device *dev, ktime_t expires, bool force)
{
	s64 delta = ktime_sub(expires, ktime_get());

	if (delta <= 0) {
		if (!force)
			return -ETIME;
		dev->next_event = ktime_add_ns(ktime_get(), dev->min_delta_ns);
	}
	delta = clamp_t(s64, delta, dev->min_delta_ns, dev->max_delta_ns);
	dev->set_next_event((u64)delta * dev->mult >> dev->shift);
	return 0;
}

int clockevents_program_event(struct clock_event_device *dev, ktime_t expires, bool force)
{
	trace_clockevent_program();
	if (WARN_ON_ONCE(expires < 0))
		return -ETIME;

	dev->next_event = expires;
	if (dev->state == CLOCK_EVT_STATE_SHUTDOWN)
		return 0;
	WARN_ON_ONCE(dev->state != CLOCK_EVT_STATE_ONESHOT);

	if (clockevents_program_coupled(dev, expires))
		return 0;
	return clockevents_program_relative(dev, expires, force);
}

int tick_program_event(ktime_t expires, int force)
{
	struct clock_event_device *dev = this_cpu_clockevent();

	if (unlikely(expires == KTIME_MAX)) {
		if (dev->state != CLOCK_EVT_STATE_SHUTDOWN)
			clockevents_stop(dev, CLOCK_EVT_STATE_ONESHOT_STOPPED);
		return 0;
	}
	if (unlikely(dev->state == CLOCK_EVT_STATE_ONESHOT_STOPPED))
		dev->state = CLOCK_EVT_STATE_ONESHOT;
	return clockevents_program_event(dev, expires, force);
}
