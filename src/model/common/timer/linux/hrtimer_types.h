/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TIMER_COMMON_LINUX_HRTIMER_TYPES_H
#define _TIMER_COMMON_LINUX_HRTIMER_TYPES_H

#include <linux/types.h>
#include <hrtimer_variant.h>

enum hrtimer_restart {
	HRTIMER_NORESTART,
	HRTIMER_RESTART,
};

/* Belongs to the trace observer. It fits into what would be padding. */
struct hrtimer_shadow {
	u16 ran_on;
	u8 askers;
	bool owed : 1;
	bool rested : 1;
};

/**
 * struct hrtimer - A high resolution timer
 * @node:		Its place in the queue, and the hard expiry: the latest it should run
 * @_softexpires:	The earliest it may run
 * @function:		The callback, which runs with the base unlocked
 * @base:		The clock base, whose CPU base's lock covers the timer
 * @is_queued:		Read without the lock. Stays set throughout a restart or a migration
 * @is_soft:		The callback runs in the softirq
 * @is_lazy:		Moving it later, or cancelling it, need not write the device
 * @shadow:		Unused by the timer code
 */
struct hrtimer {
	hrtimer_node_t node;
	ktime_t _softexpires;
	enum hrtimer_restart (*function)(struct hrtimer *timer);
	struct hrtimer_clock_base *base;
	bool is_queued;
	bool is_soft;
	bool is_lazy;
	struct hrtimer_shadow shadow;
};

#endif /* _TIMER_COMMON_LINUX_HRTIMER_TYPES_H */
