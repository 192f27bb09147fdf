/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The decisions of the hrtimer core and the hrtick, as pure functions. This
 * header needs nothing that a kernel build does not have.
 */
#ifndef _LINUX_HRTIMER_DECISIONS_H
#define _LINUX_HRTIMER_DECISIONS_H

#include <linux/ktime.h>
#include <linux/minmax.h>
#include <linux/types.h>

#define HRTIMER_MAX_PASSES     3
#define HRTIMER_MAX_BACKOFF_NS 100000000LL
#define HRTICK_MIN_DELAY_NS    10000LL
#define HRTICK_FILTER_NS       5000LL
#define HRTICK_UTIL_SHIFT      10

enum hrtimer_locality {
	HRTIMER_SEEK_BASE,
	HRTIMER_KEEP_BASE,
	HRTIMER_KEEP_BASE_IF_BUSY, /* ask hrtimer_cpu_is_busy() */
};

/**
 * hrtimer_locality - May a start leave the timer on the base that it has?
 * @online:	The calling CPU takes timers
 * @running:	The timer's callback is running
 * @local:	The base is the calling CPU's
 * @movable:	Timer migration is on, the start is not pinned, and the device
 *		is not armed for this timer
 */
static inline enum hrtimer_locality hrtimer_locality(bool online, bool running, bool local,
						     bool movable)
{
	if (!online)
		return HRTIMER_SEEK_BASE;
	if (running)
		return HRTIMER_KEEP_BASE;
	if (!local)
		return HRTIMER_SEEK_BASE;
	return movable ? HRTIMER_KEEP_BASE_IF_BUSY : HRTIMER_KEEP_BASE;
}

/* Only an isolated CPU, or one that stays idle, gains by handing a timer on. */
static inline bool hrtimer_cpu_is_busy(bool housekeeping, bool tick_stopped, bool resched)
{
	return housekeeping && (!tick_stopped || resched);
}

/*
 * May the device stay armed for @armed, in MONOTONIC time, although the lazy
 * timer behind it now has the hard expiry @expires, on a clock that is @offset ahead?
 */
static inline bool hrtimer_lazy_skips_rearm(ktime_t armed, ktime_t expires, ktime_t offset)
{
	return armed <= expires - offset;
}

/*
 * After a hang, tasks get as much time as the interrupt took. The longest hang
 * since boot would let one stall of a virtual CPU lengthen every later back-off.
 */
static inline ktime_t hrtimer_backoff_end(ktime_t now, ktime_t hang_time)
{
	return now + min_t(ktime_t, hang_time, HRTIMER_MAX_BACKOFF_NS);
}

/* The first of @last_tick + n * @period that is after @now. */
static inline ktime_t tick_next_after(ktime_t last_tick, ktime_t now, ktime_t period)
{
	if (last_tick > now)
		return last_tick;
	return last_tick + (ktime_divns(now - last_tick, period) + 1) * period;
}

/**
 * hrtick_slice_to_delay - The real time that the rest of a fair slice takes
 * @vdelta:		Deadline minus vruntime
 * @weight:		The entity's load weight
 * @nice_0_shift:	log2 of the weight at nice 0
 * @util_irq:		The share of the CPU that interrupts take, out of 1024
 */
static inline u64 hrtick_slice_to_delay(u64 vdelta, unsigned long weight, unsigned int nice_0_shift,
					unsigned long util_irq)
{
	const unsigned long whole = 1UL << HRTICK_UTIL_SHIFT;
	u64 delay = (vdelta * weight) >> nice_0_shift;

	if (!util_irq || util_irq >= whole)
		return delay;
	return (delay * (whole * whole / (whole - util_irq))) >> HRTICK_UTIL_SHIFT;
}

/* Shorter slices would flood the CPU with interrupts. An overrun runtime is negative. */
static inline u64 hrtick_clamp_delay(s64 delay)
{
	return max_t(s64, delay, HRTICK_MIN_DELAY_NS);
}

/* @queued is the expiry in the queue, not the last one wanted, so errors do not add up. */
static inline bool hrtick_change_is_small(ktime_t queued, ktime_t wanted)
{
	ktime_t change = wanted - queued;

	return change >= -HRTICK_FILTER_NS && change <= HRTICK_FILTER_NS;
}

/*
 * Does a schedule() that asked for no hrtick cancel the one that is queued? It
 * would cut into another task's slice. The same task keeps it, because the
 * deadline class does not ask again.
 */
static inline bool hrtick_is_left_over(bool switched, bool idle)
{
	return switched || idle;
}

#endif /* _LINUX_HRTIMER_DECISIONS_H */
