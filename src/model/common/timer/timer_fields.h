/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TIMER_COMMON_TIMER_FIELDS_H
#define _TIMER_COMMON_TIMER_FIELDS_H

#include <linux/hrtimer_types.h>
#include <linux/smp.h>

/* hrtick_time is the expiry last asked for; hrtick_csd brings a remote request to its CPU. */
#define RQ_TIMER_FIELDS                        \
	RQ_VARIANT_FIELDS ktime_t hrtick_time; \
	struct hrtimer hrtick_timer;           \
	call_single_data_t hrtick_csd;

#endif /* _TIMER_COMMON_TIMER_FIELDS_H */
