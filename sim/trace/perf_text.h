/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the text of "perf script" differs from the kernel's, after the columns. */
#ifndef SCHEDLAB_PERF_TEXT_H
#define SCHEDLAB_PERF_TEXT_H

#include "scan.h"

#define PERF_SWITCH_RECORD "PERF_RECORD_SWITCH_CPU_WIDE"

struct perf_cpu {
	int32_t running;
	char name[COMM_MAX + 1]; /* of that task, from switch records */
	bool has_sched_switch;
	/* From the first record of a switch, for the second. */
	bool preempted;
	int32_t arriving;
};

/* Starts zeroed. */
struct perf_tasks {
	bool foreign_ids; /* the id column is of a pid namespace, or is the process's */
	bool has_task_switches; /* records that do not name the other task or the CPU */
	char names[2][COMM_MAX + 1]; /* of the last switch */
	struct perf_cpu cpus[TRACE_MAX_CPUS];
};

/* Does @text, which follows a timestamp, begin as only perf's events do? */
bool is_perf_event(const char *text);

/* Is @text, a line without its indent, a frame of a call chain? */
bool is_perf_frame(const char *text);

/*
 * Step over "[PERIOD] [SYSTEM:]EVENT[/TERMS/][:MODIFIERS]:". Returns the length
 * of the EVENT, which is at *@name, or 0.
 */
size_t perf_scan_event_name(struct scan *scan, const char **name);

/* Make @event->tid, which may be TRACE_UNKNOWN, the kernel's id of the running task. */
void perf_resolve_task(struct perf_tasks *tasks, struct trace_event *event);

/* The tracepoint fires before the records of the same switch, and says more. */
static inline bool perf_traces_switches(const struct perf_tasks *tasks, uint32_t cpu)
{
	return tasks->cpus[cpu].has_sched_switch;
}

/*
 * Read the rest of a PERF_SWITCH_RECORD, whose task has the @name. A switch has two,
 * OUT and IN. Returns true for the second, with @event made into a sched_switch.
 */
bool perf_scan_switch(struct perf_tasks *tasks, struct scan *scan, const char *name,
		      size_t name_length, struct trace_event *event);

#endif /* SCHEDLAB_PERF_TEXT_H */
