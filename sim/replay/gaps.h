/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Measures how much of the machine a trace does not show: stretches of one CPU,
 * and whole CPUs. Only what lies in the filter's range of time is measured.
 */
#ifndef SCHEDLAB_GAPS_H
#define SCHEDLAB_GAPS_H

#include "lookahead.h"

struct cpu_gaps {
	int64_t last_time;
	double longest_silence; /* since its last sched_switch */
	int64_t first_arrival; /* of a task that is woken on it or moved to it; or 0 */
	bool has_events;
	bool marked; /* the trace says that events are missing since @last_time */
	bool unexplained; /* it has changed tasks since its last sched_switch */
};

/* The sums are of doubles, which no timestamp can overflow. */
struct gaps {
	struct cpu_gaps *cpus; /* TRACE_MAX_CPUS of them */
	const struct lookahead *ahead;
	uint32_t traced_cpus;
	uint64_t events;
	uint64_t lost_events; /* after the first event of their CPU */
	double inner_ns; /* in gaps between two events of a CPU */
	double leading_ns; /* before the first event of a CPU whose oldest ones are lost */
};

/* Returns false if out of memory. */
bool gaps_init(struct gaps *gaps, const struct lookahead *ahead);
void gaps_destroy(struct gaps *gaps);

static inline void gaps_note_resync(struct gaps *gaps, uint32_t cpu)
{
	gaps->cpus[cpu].unexplained = true;
}

/* Call it for every event, after any gaps_note_resync() that the event gives cause for. */
void gaps_note(struct gaps *gaps, const struct trace_event *event);

/* These are for the end of the trace, and return shares from 0 to 1. */
double gaps_inner_share(const struct gaps *gaps);
double gaps_leading_share(const struct gaps *gaps);

/* Returns the first CPU that must have run a task and has no events, or TRACE_UNKNOWN. */
int32_t gaps_untraced_cpu(const struct gaps *gaps);

#endif /* SCHEDLAB_GAPS_H */
