/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * High resolution timers, as both the new code and the baseline offer them.
 * A driver delivers the device's interrupt with env_interrupt(LOCAL_TIMER_VECTOR, ...).
 */
#ifndef _TIMER_COMMON_LINUX_HRTIMER_H
#define _TIMER_COMMON_LINUX_HRTIMER_H

#include <time.h>

#include <linux/hrtimer_defs.h>
#include <linux/ktime.h>
#include <linux/timekeeping.h>

enum hrtimer_mode {
	HRTIMER_MODE_ABS = 0x00,
	HRTIMER_MODE_REL = 0x01,
	HRTIMER_MODE_PINNED = 0x02,
	HRTIMER_MODE_SOFT = 0x04,
	HRTIMER_MODE_HARD = 0x08,
	HRTIMER_MODE_LAZY_REARM = 0x10, /* for hrtimer_init() of a hardirq timer; 6.12 ignores it */

	HRTIMER_MODE_ABS_PINNED = HRTIMER_MODE_ABS | HRTIMER_MODE_PINNED,
	HRTIMER_MODE_REL_PINNED = HRTIMER_MODE_REL | HRTIMER_MODE_PINNED,
	HRTIMER_MODE_ABS_SOFT = HRTIMER_MODE_ABS | HRTIMER_MODE_SOFT,
	HRTIMER_MODE_REL_SOFT = HRTIMER_MODE_REL | HRTIMER_MODE_SOFT,
	HRTIMER_MODE_ABS_PINNED_SOFT = HRTIMER_MODE_ABS_PINNED | HRTIMER_MODE_SOFT,
	HRTIMER_MODE_ABS_HARD = HRTIMER_MODE_ABS | HRTIMER_MODE_HARD,
	HRTIMER_MODE_REL_HARD = HRTIMER_MODE_REL | HRTIMER_MODE_HARD,
	HRTIMER_MODE_ABS_PINNED_HARD = HRTIMER_MODE_ABS_PINNED | HRTIMER_MODE_HARD,
};

/* For clock_was_set(): the bases whose clocks have jumped. */
#define CLOCK_SET_WALL                                                                          \
	(BIT(HRTIMER_BASE_REALTIME) | BIT(HRTIMER_BASE_REALTIME_SOFT) | BIT(HRTIMER_BASE_TAI) | \
	 BIT(HRTIMER_BASE_TAI_SOFT))
#define CLOCK_SET_BOOT (BIT(HRTIMER_BASE_BOOTTIME) | BIT(HRTIMER_BASE_BOOTTIME_SOFT))

/* Set @timer->function afterwards. A relative REALTIME timer runs on MONOTONIC. */
void hrtimer_init(struct hrtimer *timer, clockid_t clock_id, enum hrtimer_mode mode);

/* Start or restart @timer. It runs no earlier than @tim, and is due @delta_ns later. */
void hrtimer_start_range_ns(struct hrtimer *timer, ktime_t tim, u64 delta_ns,
			    enum hrtimer_mode mode);

/* Returns 1 if @timer was queued, 0 if it was not, and -1 if its callback is running. */
int hrtimer_try_to_cancel(struct hrtimer *timer);

/* The same, but waits for a running callback. */
int hrtimer_cancel(struct hrtimer *timer);

/* Is @timer queued, running or moving between CPUs? Takes no lock. */
bool hrtimer_active(struct hrtimer *timer);

/* Advance a timer that is not queued by whole intervals, past @now. Returns how many. */
u64 hrtimer_forward(struct hrtimer *timer, ktime_t now, ktime_t interval);

/* This CPU's next event in MONOTONIC time, were @exclude not there; or KTIME_MAX. */
u64 hrtimer_next_event_without(const struct hrtimer *exclude);

/* Call it, with interrupts on, after a change of the clock offsets. */
void clock_was_set(unsigned int bases);

/*
 * Like booting with highres=off: no timer writes the device, and each timer
 * interrupt is a periodic tick. Call it before the first timer is started.
 */
void hrtimer_disable_highres(void);

static inline void hrtimer_start(struct hrtimer *timer, ktime_t tim, enum hrtimer_mode mode)
{
	hrtimer_start_range_ns(timer, tim, 0, mode);
}

static inline bool hrtimer_is_queued(const struct hrtimer *timer)
{
	return READ_ONCE(timer->is_queued);
}

static inline ktime_t hrtimer_get_expires(const struct hrtimer *timer)
{
	return timer->node.expires;
}

static inline ktime_t hrtimer_get_softexpires(const struct hrtimer *timer)
{
	return timer->_softexpires;
}

/* A sum that overflows, or is negative, becomes the last whole second that there is. */
static inline ktime_t ktime_add_safe(ktime_t time, u64 delta)
{
	ktime_t sum = (ktime_t)((u64)time + delta);

	if (sum < 0 || sum < time || sum < (ktime_t)delta)
		return KTIME_MAX / NSEC_PER_SEC * NSEC_PER_SEC;
	return sum;
}

static inline void hrtimer_set_expires_range_ns(struct hrtimer *timer, ktime_t time, u64 delta)
{
	timer->_softexpires = time;
	timer->node.expires = ktime_add_safe(time, delta);
}

static inline void hrtimer_set_expires(struct hrtimer *timer, ktime_t time)
{
	timer->_softexpires = time;
	timer->node.expires = time;
}

static inline void hrtimer_start_expires(struct hrtimer *timer, enum hrtimer_mode mode)
{
	ktime_t soft = hrtimer_get_softexpires(timer);

	hrtimer_start_range_ns(timer, soft, hrtimer_get_expires(timer) - soft, mode);
}

#endif /* _TIMER_COMMON_LINUX_HRTIMER_H */
