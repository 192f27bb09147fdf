/* SPDX-License-Identifier: GPL-2.0-only */
/* What the timers need to know of the periodic tick, which is a timer of the driver's. */
#ifndef _TIMER_COMMON_LINUX_TICK_H
#define _TIMER_COMMON_LINUX_TICK_H

#include <linux/hrtimer.h>

/* Say whether the calling CPU is idle with its tick stopped. After boot none is. */
void tick_nohz_set_stopped(bool stopped);
bool tick_nohz_tick_stopped(void);

/*
 * Let the calling CPU's stopped @tick run again, at the first @last_tick + n *
 * @period that is after @now. @tick may be queued, for the end of the idle time.
 */
void tick_nohz_restart(struct hrtimer *tick, ktime_t last_tick, ktime_t now, ktime_t period);

/*
 * The sysctl kernel.timer_migration, which is on after boot: a CPU for which
 * idle_rq() holds may hand the timers that are not pinned to a busy one.
 */
void timers_set_migration(bool on);

#endif /* _TIMER_COMMON_LINUX_TICK_H */
