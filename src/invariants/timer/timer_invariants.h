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

/* These three are for when no timer operation is under way. */
void timer_check_timer(const struct hrtimer *timer);
void timer_check_all(void);

/* armed-in-time by the timekeeper and the hardware alone, for steering of up to 500 ppm. */
void timer_check_punctual(const struct hrtimer *timer);

/* By the trace points: its callback runs; it is neither started nor running. */
bool timer_is_running(const struct hrtimer *timer);
bool timer_is_at_rest(const struct hrtimer *timer);

/* The timekeeper's offset for the clock base @index, which a CPU may not have seen yet. */
ktime_t timer_clock_offset(unsigned int index);

/*
 * For weak memory, where hrtimer_active() may miss a start that no barrier orders
 * before it. Put these around a start and its barrier, and around a loop of calls.
 */
void timer_unordered_begin(struct hrtimer *timer);
void timer_unordered_end(struct hrtimer *timer);

#endif /* _INVARIANTS_TIMER_TIMER_INVARIANTS_H */
