// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "lookahead.h"

struct late_hrtick_cpu {
	struct event *last_switch; /* if that was the CPU's latest event */
	uint64_t switch_line; /* tells whether it is still in the window */
	uint64_t hrtick; /* its address */
	bool just_started;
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

	if (trace->flags.hardirq || trace->flags.softirq)
		return HRTICK_UNCHANGED;
	if (trace->type == TRACE_HRTIMER_START && event->symbol == SYMBOL_HRTICK) {
		cpu->hrtick = trace->hrtimer.id;
		return HRTICK_STARTED;
	}
	if (trace->type == TRACE_HRTIMER_CANCEL && trace->hrtimer.id == cpu->hrtick)
		return HRTICK_CANCELLED;
	return HRTICK_UNCHANGED;
}

void late_hrtick_note(struct late_hrtick *late, struct event *event)
{
	struct late_hrtick_cpu *cpu = &late->cpus[event->trace.cpu];
	enum hrtick_update update = update_in(cpu, event);
	struct event *last_switch = cpu->last_switch;

	event->hrtick_update = HRTICK_UNCHANGED;
	/* The change of mm comes between the two. */
	if (event->trace.type == TRACE_TLB_FLUSH)
		return;

	cpu->last_switch = NULL;
	if (event->trace.type == TRACE_SCHED_SWITCH) {
		late->votes -= cpu->just_started;
		cpu->last_switch = event;
		cpu->switch_line = event->trace.line;
	} else if (update != HRTICK_UNCHANGED && last_switch &&
		   last_switch->trace.line == cpu->switch_line) {
		event->hrtick_update = last_switch->hrtick_update = update;
		last_switch->hrtick_expires = event->trace.hrtimer.expires;
		late->votes += update == HRTICK_STARTED;
	}
	cpu->just_started = update == HRTICK_STARTED;
}
