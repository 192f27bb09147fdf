// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "lookahead.h"

/* Either kernel starts the hrtick for a wakeup too, so the place of a start says less. */
#define START_VOTES  1
#define CANCEL_VOTES 2

/* From sched_switch to the end of schedule(), even under emulation. */
#define MAX_LATE_NS 250000

struct late_hrtick_cpu {
	struct event *last_switch; /* if that was the CPU's latest event */
	uint64_t switch_line; /* tells whether it is still in the window */
	int64_t switch_time;
	uint64_t hrtick; /* its address */
	enum hrtick_update last_update; /* what the CPU's latest event was, */
	int64_t update_time; /* when, */
	bool followed_switch; /* and whether it came directly after a switch */
	bool queued;
	bool queued_since_switch;
};

bool late_hrtick_init(struct late_hrtick *late)
{
	*late = (struct late_hrtick){ .cpus = calloc(TRACE_MAX_CPUS, sizeof(*late->cpus)) };
	return late->cpus;
}

void late_hrtick_destroy(struct late_hrtick *late)
{
	free(late->cpus);
}

static enum hrtick_update update_in(struct late_hrtick_cpu *cpu, const struct event *event)
{
	const struct trace_event *trace = &event->trace;
	bool in_task = !trace->flags.hardirq && !trace->flags.softirq;
	bool cancels = trace->type == TRACE_HRTIMER_CANCEL;

	if (trace->type == TRACE_HRTIMER_START && event->symbol == SYMBOL_HRTICK) {
		cpu->hrtick = trace->hrtimer.id;
		cpu->queued = true;
		return in_task ? HRTICK_STARTED : HRTICK_UNCHANGED;
	}
	if (trace->type == TRACE_LOSS || ((cancels || trace->type == TRACE_HRTIMER_EXPIRE_ENTRY) &&
					  trace->hrtimer.id == cpu->hrtick)) {
		cpu->queued = cpu->queued_since_switch = false;
		return cancels && in_task ? HRTICK_CANCELLED : HRTICK_UNCHANGED;
	}
	return HRTICK_UNCHANGED;
}

/*
 * The CPU's last event was an update, and @next follows it. In a trace of few
 * kinds of events, an update can lie directly between two calls of schedule().
 * Then it belongs to the nearer one.
 */
static int vote_on_update(const struct late_hrtick_cpu *cpu, const struct trace_event *next,
			  enum hrtick_update next_update)
{
	int votes = cpu->last_update == HRTICK_STARTED ? START_VOTES : CANCEL_VOTES;
	bool leads_to_switch = next->type == TRACE_SCHED_SWITCH || next_update == HRTICK_STARTED;
	int64_t before = cpu->update_time - cpu->switch_time;
	int64_t after = next->time_ns - cpu->update_time;

	if (cpu->followed_switch && (!leads_to_switch || before < after))
		return votes;
	if (cpu->followed_switch && before == after)
		return 0;
	return leads_to_switch || cpu->last_update == HRTICK_CANCELLED ? -votes : 0;
}

static void note_switch(struct late_hrtick *late, struct late_hrtick_cpu *cpu, struct event *event)
{
	/* Linux 6.12 would have cancelled it. */
	if (cpu->queued_since_switch && late->has_cancels)
		late->votes += CANCEL_VOTES;
	cpu->queued_since_switch = cpu->queued;
	cpu->last_switch = event;
	cpu->switch_line = event->trace.line;
	cpu->switch_time = event->trace.time_ns;
}

void late_hrtick_note(struct late_hrtick *late, struct event *event)
{
	const struct trace_event *trace = &event->trace;
	struct late_hrtick_cpu *cpu = &late->cpus[trace->cpu];
	enum hrtick_update update = update_in(cpu, event);
	struct event *last_switch = cpu->last_switch;

	event->hrtick_update = HRTICK_UNCHANGED;
	late->has_cancels |= trace->type == TRACE_HRTIMER_CANCEL;
	late->certain |= (trace->type == TRACE_HRTIMER_REARM && !trace->rearm.probed) ||
			 trace->type == TRACE_HRTIMER_START_EXPIRED;
	/* The change of mm comes between the two. */
	if (trace->type == TRACE_TLB_FLUSH || is_ignored(trace))
		return;

	if (cpu->last_update != HRTICK_UNCHANGED)
		late->votes += vote_on_update(cpu, trace, update);
	cpu->last_update = update;
	cpu->update_time = trace->time_ns;
	cpu->followed_switch = last_switch && trace->time_ns - cpu->switch_time <= MAX_LATE_NS;
	cpu->last_switch = NULL;
	if (trace->type == TRACE_SCHED_SWITCH) {
		note_switch(late, cpu, event);
	} else if (update != HRTICK_UNCHANGED && last_switch &&
		   last_switch->trace.line == cpu->switch_line) {
		event->hrtick_update = last_switch->hrtick_update = update;
		last_switch->hrtick_expires = trace->hrtimer.expires;
	}
}
