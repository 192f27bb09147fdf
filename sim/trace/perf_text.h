/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the text of "perf script" differs from the kernel's, after the columns. */
#ifndef SCHEDLAB_PERF_TEXT_H
#define SCHEDLAB_PERF_TEXT_H

#include "scan.h"

/* Starts zeroed. */
struct perf_tasks {
	bool foreign_ids; /* the id column is of a pid namespace, or is the process's */
	int32_t running[TRACE_MAX_CPUS];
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

#endif /* SCHEDLAB_PERF_TEXT_H */
