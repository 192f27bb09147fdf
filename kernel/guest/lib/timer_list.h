/* SPDX-License-Identifier: GPL-2.0-only */
/* What /proc/timer_list says about one CPU, or about all that are online. */
#ifndef GUEST_TIMER_LIST_H
#define GUEST_TIMER_LIST_H

#include <stdbool.h>
#include <stdint.h>

#define ALL_CPUS (-1)
/* The value of a counter that this kernel lacks. */
#define NOT_COUNTED (-1)

#define MAX_LISTED 64

/* The stock kernel has only the first two. */
enum timer_counter {
	NR_EVENTS,
	NR_HANGS,
	NR_PROGRAMS,
	NR_RESTARTS,
	NR_IN_PLACE,
	NR_EMPTY,
	NR_DEFERRED,
	COUPLED_EVENTS,
	NR_TIMER_COUNTERS
};

extern const char *const timer_counter_names[NR_TIMER_COUNTERS];

struct timer_list {
	long long counter[NR_TIMER_COUNTERS];
	char clock_read[16]; /* "inlined" or "indirect"; empty on the stock kernel */
	char device[32];
	bool high_resolution;
	bool unarmed; /* the CPU base or its device expects no interrupt */
	int nr_listed;
	int64_t expiries[MAX_LISTED]; /* of the timers that are listed first */
	int64_t hrtick_at; /* the expiry of a queued hrtick, else 0 */
	int64_t hrtick_in; /* the same, from when the reading began */
};

void timer_list_read(int cpu, struct timer_list *list);
/* The same, with the counters' growth since @start. */
void timer_list_since(const struct timer_list *start, int cpu, struct timer_list *list);

/*
 * Fail if the device of @cpu, to which the caller is pinned, is unarmed with a timer queued.
 * That is legal only inside an interrupt or schedule(), which a task never sees on its own CPU.
 * So this finds a missed rearm however slow the host is.
 */
void check_armed(int cpu);

/* Print the TAP plan, or skip without high resolution. At exit, print the paths that ran. */
void timer_test_plan(int cases);

#endif
