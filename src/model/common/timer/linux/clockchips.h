/* SPDX-License-Identifier: GPL-2.0-only */
/* One-shot event devices. Only a device's own CPU programs it, with interrupts off. */
#ifndef _CLOCK_LINUX_CLOCKCHIPS_H
#define _CLOCK_LINUX_CLOCKCHIPS_H

#include <linux/clocksource.h>
#include <linux/percpu.h>

/* The baseline ignores it. */
#define CLOCK_EVT_FEAT_CLOCKSOURCE_COUPLED 0x04

enum clock_event_state {
	CLOCK_EVT_STATE_SHUTDOWN,
	CLOCK_EVT_STATE_ONESHOT,
	CLOCK_EVT_STATE_ONESHOT_STOPPED,
};

/**
 * struct clock_event_device - a CPU's timer interrupt
 * @set_next_event: fire after this many ticks
 * @next_event:	the MONOTONIC time last asked for
 * @max_delta_ns: longer delays fire early
 * @min_delta_ns: shorter ones fire late, unless the device is coupled
 * @mult:	ticks are nanoseconds * @mult >> @shift
 * @shift:	see @mult
 * @state:	whether it may fire
 * @features:	CLOCK_EVT_FEAT_*
 * @cs_id:	the source whose count a coupled device compares
 */
struct clock_event_device {
	void (*set_next_event)(u64 ticks);
	ktime_t next_event;
	u64 max_delta_ns;
	u64 min_delta_ns;
	u32 mult;
	u32 shift;
	enum clock_event_state state;
	unsigned int features;
	enum clocksource_ids cs_id;
};

DECLARE_PER_CPU(struct clock_event_device, tick_cpu_device);

static inline struct clock_event_device *this_cpu_clockevent(void)
{
	return this_cpu_ptr(&tick_cpu_device);
}

/* On the CPU concerned. Either leaves its device quiet. */
void clock_cpu_starting(void);
void clock_cpu_dying(void);

/*
 * Arm @dev for the MONOTONIC time @expires, and return 0. If that time has passed,
 * a coupled device fires at once. Any other fires after its minimum delta with
 * @force, and without it is left alone: the result is then -ETIME.
 */
int clockevents_program_event(struct clock_event_device *dev, ktime_t expires, bool force);

/* The same for this CPU's device, which KTIME_MAX stops. */
int tick_program_event(ktime_t expires, int force);

#endif /* _CLOCK_LINUX_CLOCKCHIPS_H */
