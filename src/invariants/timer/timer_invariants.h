/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The timers' named invariants, for both variants. A broken one is reported with
 * env_violation(). They need a layer on which one CPU runs at a time.
 */
#ifndef _INVARIANTS_TIMER_TIMER_INVARIANTS_H
#define _INVARIANTS_TIMER_TIMER_INVARIANTS_H

#include <linux/hrtimer.h>

enum timer_watch_depth {
	TIMER_WATCH_HISTORY, /* constant time for each trace point */
	TIMER_WATCH_EVERY_UNLOCK, /* also timer_check_cpu() whenever a base lock is dropped */
};

/*
 * Follow the trace points, for the invariants about history. Call it after each
 * boot, before the first timer is started. The checks below depend on it.
 */
void timer_invariants_watch(enum timer_watch_depth depth);

/* One CPU's queues and device, in time linear in its timers. Skipped while it is locked. */
void timer_check_cpu(unsigned int cpu);

/* These two are for when no timer operation is under way. */
void timer_check_timer(const struct hrtimer *timer);
void timer_check_all(void);

#endif /* _INVARIANTS_TIMER_TIMER_INVARIANTS_H */
