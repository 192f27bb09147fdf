/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a fixed number of events ahead of the replay. A trace often tells late
 * what is needed early: how many CPUs it has, how its clock relates to the
 * timers', and the thread group of a task that is only now switched in.
 */
#ifndef SCHEDLAB_LOOKAHEAD_H
#define SCHEDLAB_LOOKAHEAD_H

#include "late_hrtick.h"
#include "replay.h"
#include "table.h"

#define LOOKAHEAD_EVENTS 16384

/* What the translator makes of the function that a timer or an IPI names. */
enum symbol {
	SYMBOL_OTHER,
	SYMBOL_ADDRESS, /* it could be any */
	SYMBOL_HRTICK,
	SYMBOL_TICK,
	SYMBOL_SCHED_TIMER, /* one that schedule() itself starts and cancels */
	SYMBOL_FLUSH, /* the TLB flush handler, or a caller of it on many CPUs */
};

struct event {
	struct trace_event trace; /* its CPU set stays, but see @keeps_names */
	enum symbol symbol;
	bool prev_is_named, next_is_named; /* in a switch, by the filter */
	enum hrtick_update hrtick_update; /* in a switch and in the update that follows it */
	int64_t hrtick_expires; /* in a switch, with HRTICK_STARTED */
	void *copy; /* of the names, or of a CPU set that does not fit in @word */
	uint64_t word;
};

/* What the events in the window say about a task. */
struct task_hint {
	struct table_entry entry; /* keyed by thread id */
	uint64_t last_line;
	int32_t tgid; /* or TRACE_UNKNOWN */
	bool kthread_name;
	bool runs_user_code;
};

/* Makes up for what trace-cmd's wordings leave out of the timer events. */
struct timer_clues {
	struct table symbols; /* of the per-CPU timers, by address */
	uint64_t *last_cancels; /* by CPU */
	int64_t expiries_without_cancel; /* less those with one */
	bool has_modes;
};

struct lookahead {
	struct trace_reader *reader;
	struct event *ring;
	size_t head, count;
	bool started, ended, out_of_memory;
	bool keeps_names; /* those in sched_switch; all other strings are gone */
	struct table hints;
	const struct filter *filter; /* or NULL, as is the next */
	struct run_times *run_times;
	struct time_range range; /* the filter's, once there is an event */
	bool has_range;
	struct timer_clues timers;
	struct late_hrtick late_hrtick;

	/* These cover all events that have entered the window. */
	bool has_was_armed; /* the kernel has the field, even if the text lacks it */
	bool has_tick, has_hrtick;
	uint64_t types; /* a bit for each enum trace_event_type */
};

static inline bool lookahead_has(const struct lookahead *ahead, enum trace_event_type type)
{
	return ahead->types >> type & 1;
}

/* These say nothing of what was wanted, and must not part two events that belong together. */
static inline bool is_ignored(const struct trace_event *event)
{
	return event->type == TRACE_HRTIMER_SETUP || event->type == TRACE_HRTIMER_REARM;
}

/* Fills the window. Returns false if out of memory. */
bool lookahead_init(struct lookahead *ahead, struct trace_reader *reader,
		    const struct replay_options *options, struct run_times *run_times);
void lookahead_destroy(struct lookahead *ahead);

/* The event lasts until the next call. NULL at the end and on failure. */
const struct event *lookahead_next(struct lookahead *ahead);

/* Event @n of the window, whose first is the one returned last; NULL past its end. */
const struct event *lookahead_peek(const struct lookahead *ahead, size_t n);

/* Never NULL. */
const struct task_hint *lookahead_hint(const struct lookahead *ahead, int32_t tid);

#endif /* SCHEDLAB_LOOKAHEAD_H */
