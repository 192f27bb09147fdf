// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/param.h>

#include "gaps.h"

/* A CPU that is given a task shows some event within this time. */
#define MAX_WAIT_NS 20000000

bool gaps_init(struct gaps *gaps, const struct lookahead *ahead)
{
	*gaps = (struct gaps){ .cpus = calloc(TRACE_MAX_CPUS, sizeof(*gaps->cpus)),
			       .ahead = ahead };
	return gaps->cpus;
}

void gaps_destroy(struct gaps *gaps)
{
	free(gaps->cpus);
}

static double chosen_ns(const struct gaps *gaps, int64_t from, int64_t to)
{
	from = MAX(from, gaps->ahead->range.from);
	to = MIN(to, gaps->ahead->range.to);
	return from < to ? (double)(to - from) : 0;
}

/* A marker has the time of the event before it, which may be another CPU's. */
static void note_loss(struct gaps *gaps, struct cpu_gaps *cpu, const struct trace_event *marker)
{
	const struct time_range *range = &gaps->ahead->range;

	cpu->marked = true;
	if (cpu->has_events && marker->loss.count > 0 && cpu->last_time < range->to &&
	    marker->time_ns >= range->from)
		gaps->lost_events += MIN(marker->loss.count, UINT32_MAX);
}

static void note_first_event(struct gaps *gaps, struct cpu_gaps *cpu, int64_t time)
{
	const struct trace_summary *trace = trace_summary(gaps->ahead->reader);

	cpu->has_events = true;
	gaps->traced_cpus++;
	/* Not every way to read a buffer marks where each CPU begins. */
	if (cpu->marked || trace->overwritten_events)
		gaps->leading_ns += chosen_ns(gaps, trace->first_time_ns, time);
}

/* A gap that is not marked shows only later, and is taken to be the longest silence. */
static void note_silence(struct gaps *gaps, struct cpu_gaps *cpu, double ns)
{
	cpu->longest_silence = cpu->marked ? ns : MAX(cpu->longest_silence, ns);
	if (!cpu->marked && !cpu->unexplained)
		return;
	gaps->inner_ns += cpu->longest_silence;
	cpu->longest_silence = 0;
}

static void note_arrival(struct cpu_gaps *cpu, int64_t time)
{
	cpu->first_arrival = cpu->first_arrival ?: time;
}

void gaps_note(struct gaps *gaps, const struct trace_event *event)
{
	struct cpu_gaps *cpu = &gaps->cpus[event->cpu];

	if (event->type == TRACE_LOSS) {
		note_loss(gaps, cpu, event);
		return;
	}
	if (!cpu->has_events)
		note_first_event(gaps, cpu, event->time_ns);
	else
		note_silence(gaps, cpu, chosen_ns(gaps, cpu->last_time, event->time_ns));
	if (event->type == TRACE_SCHED_SWITCH)
		cpu->longest_silence = 0;
	cpu->marked = cpu->unexplained = false;
	cpu->last_time = event->time_ns;

	if (!time_is_in(&gaps->ahead->range, event->time_ns))
		return;
	gaps->events++;
	if (event->type == TRACE_SCHED_MIGRATE_TASK)
		note_arrival(&gaps->cpus[event->migrate.dest_cpu], event->time_ns);
	else if (event->type == TRACE_SCHED_WAKEUP || event->type == TRACE_SCHED_WAKEUP_NEW)
		note_arrival(&gaps->cpus[event->wakeup.target_cpu], event->time_ns);
}

static double share_of_cpu_time(const struct gaps *gaps, double ns)
{
	const struct trace_summary *trace = trace_summary(gaps->ahead->reader);
	double all = chosen_ns(gaps, trace->first_time_ns, trace->last_time_ns) * gaps->traced_cpus;

	return all > 0 ? MIN(ns / all, 1) : 0;
}

/* A buffer overflows in a burst, so the time that is missing can be short. */
double gaps_inner_share(const struct gaps *gaps)
{
	double lost = (double)gaps->lost_events;
	double of_events = lost > 0 ? lost / (lost + (double)gaps->events) : 0;

	return MAX(of_events, share_of_cpu_time(gaps, gaps->inner_ns));
}

double gaps_leading_share(const struct gaps *gaps)
{
	return share_of_cpu_time(gaps, gaps->leading_ns);
}

int32_t gaps_untraced_cpu(const struct gaps *gaps)
{
	int64_t end = trace_summary(gaps->ahead->reader)->last_time_ns;

	for (int32_t id = 0; id < TRACE_MAX_CPUS; id++) {
		const struct cpu_gaps *cpu = &gaps->cpus[id];

		if (!cpu->has_events && cpu->first_arrival &&
		    end - cpu->first_arrival > MAX_WAIT_NS)
			return id;
	}
	return TRACE_UNKNOWN;
}
