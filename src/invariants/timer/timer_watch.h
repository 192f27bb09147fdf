/* SPDX-License-Identifier: GPL-2.0-only */
/* What the observer remembers. Fields go back to zero, so that the checker sees few states. */
#ifndef _INVARIANTS_TIMER_TIMER_WATCH_H
#define _INVARIANTS_TIMER_TIMER_WATCH_H

#include <clock_internal.h>
#include <timer_invariants.h>
#include <timer_trace.h>

#ifndef layer_peek_clock
#define layer_peek_clock() layer_clock()
#endif

enum backoff_state {
	BACKOFF_NONE,
	BACKOFF_DUE, /* a hang was found, and the next write starts the back-off */
	BACKOFF_RUNNING,
};

struct cpu_watch {
	bool locked;
	bool in_interrupt;
	bool retrigger_due;
	bool rearm_due; /* an interrupt has begun, and its window has not closed */
	bool in_schedule;
	bool hrtick_wanted; /* in this schedule() */
	u8 rearms;
	u8 hrtick_updates;
	u8 empty_interrupts; /* in a row, and close together */
	enum backoff_state backoff;
	ktime_t interrupt_at;
	ktime_t hang_at;
	s64 longest_backoff;
	u64 empty_interrupt_at;
	u64 overdue_write_at; /* if the last write was for a time that had passed */
	const struct hrtimer *running[2]; /* in hardirq, in softirq */
	const struct task_struct *prev;
	ktime_t picked_at;
	s64 slice; /* of a pick that needs the hrtick */
};

struct machine_watch {
	enum timer_watch_depth depth;
	unsigned int clock_changes; /* under way */
	unsigned long owed; /* timers started, and neither cancelled nor run */
};

DECLARE_PER_CPU(struct cpu_watch, timer_cpu_watch);
extern struct machine_watch timer_machine_watch;

static inline struct cpu_watch *watch_of(unsigned int cpu)
{
	return per_cpu_ptr(&timer_cpu_watch, cpu);
}

/* MONOTONIC by the hardware. Returns false while the timekeeper is being changed. */
static inline bool monotonic_now(ktime_t *now)
{
	const struct timekeeper *tk = &tk_core;
	s64 cycles;

	if (tk->seq.sequence & 1)
		return false;
	cycles = clock_hw_cycles_at(&tk->clock->hw, layer_peek_clock()) -
		 clock_hw_cycles_at(&tk->clock->hw, tk->updated_at);
	/* In two parts, so that it stays exact when a replay's time jumps by months. */
	*now = tk->base + (cycles >> tk->shift) * tk->mult +
	       (ktime_t)((cycles & ((1ULL << tk->shift) - 1)) * tk->mult >> tk->shift);
	return true;
}

#endif /* _INVARIANTS_TIMER_TIMER_WATCH_H */
