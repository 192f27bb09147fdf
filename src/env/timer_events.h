/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_TIMER_EVENTS_H
#define _ENV_TIMER_EVENTS_H

#define CLOCK_EVENTS(X)                              \
	X(CLOCKEVENT_PROGRAM, "clockevent_programs") \
	X(CLOCKEVENT_COUPLED, "coupled_programs")    \
	X(CLOCKEVENT_STOP, "clockevent_stops")       \
	X(COUNTER_READ, "counter_reads")             \
	X(INDIRECT_COUNTER_READ, "indirect_counter_reads")

#define CLOCK_FEATURES(X)                                                          \
	X(INLINE_READ, "inline-read", "read the counter without an indirect call") \
	X(COUPLED_CLOCKEVENT, "coupled-clockevent", "arm the device without reading the counter")

#define TIMER_EVENTS(X)                              \
	CLOCK_EVENTS(X)                              \
	X(TIMER_START, "starts")                     \
	X(TIMER_RESTART, "restarts")                 \
	X(TIMER_IN_PLACE, "kept_in_place")           \
	X(TIMER_REMOTE_START, "remote_starts")       \
	X(TIMER_CANCEL, "cancels")                   \
	X(TIMER_EXPIRE, "expiries")                  \
	X(TIMER_HEAD_READ, "head_timer_reads")       \
	X(TIMER_TARGET_SEARCH, "target_searches")    \
	X(TIMER_LAZY_SKIP, "lazy_skips")             \
	X(TIMER_INTERRUPT, "interrupts")             \
	X(TIMER_EMPTY_INTERRUPT, "empty_interrupts") \
	X(TIMER_DEFERRED_REARM, "deferred_rearms")   \
	X(TIMER_RETRY, "retries")                    \
	X(TIMER_HANG, "hangs")                       \
	X(TIMER_RETRIGGER, "retriggers")             \
	X(HRTICK_REQUEST, "hrtick_requests")         \
	X(HRTICK_FILTERED, "hrtick_filtered")        \
	X(HRTICK_REMOTE, "hrtick_remote_starts")     \
	X(HRTICK_FIRE, "hrtick_expiries")            \
	X(TREE_INSERT, "tree_inserts")               \
	X(TREE_ERASE, "tree_erases")

#define TIMER_FEATURES(X)                                                                        \
	CLOCK_FEATURES(X)                                                                        \
	X(IN_PLACE, "in-place", "leave a restarted timer where it is if the order holds")        \
	X(BASE_CACHE, "base-cache", "keep each clock base's first expiry in the base")           \
	X(TIMER_LOCALITY, "timer-locality", "keep a busy CPU's timers without seeking a target") \
	X(LAZY_REARM, "lazy-rearm", "leave the device armed early when the hrtick moves later")  \
	X(DEFERRED_REARM, "deferred-rearm",                                                      \
	  "arm the device after schedule(), not in the interrupt")                               \
	X(HRTICK_DEFER, "hrtick-defer", "update the hrtick once, at the end of schedule()")      \
	X(HRTICK_FILTER, "hrtick-filter", "ignore hrtick changes of up to 5 microseconds")       \
	X(TICK_RESTART, "tick-restart", "restart the tick without cancelling it first")

#endif /* _ENV_TIMER_EVENTS_H */
