/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SCHEDLAB_TRACE_FAIL_H
#define SCHEDLAB_TRACE_FAIL_H

#include "trace_reader.h"

#define HINT_RECORD  "Save the kernel's own text with: cat /sys/kernel/tracing/trace > FILE"
#define HINT_DAMAGED "The file is damaged. Copy or record it again."
#define HINT_MEMORY  "Free some memory, or raise the limit on it, and try again."
#define HINT_NUMBER  "No kernel prints that. Remove the line, or record the trace again."
#define HINT_UNPACK  "Unpack it first, and name the trace that it holds."

#define PERF_SCRIPT_FIELDS  "comm,pid,tid,cpu,time,event,trace"
#define PERF_SCRIPT_COMMAND "perf script --header --ns -F trace:" PERF_SCRIPT_FIELDS
#define CAUSE_PERF_COLUMNS  "perf's line has no CPU or no time"

static inline bool trace_failed(const struct trace_error *error)
{
	return error->hint != NULL;
}

/* Record an error, unless there is one already. @hint must be static. Returns false. */
bool trace_fail(struct trace_error *error, uint64_t line, const char *hint, const char *format, ...)
	__attribute__((format(printf, 4, 5), cold));

#endif /* SCHEDLAB_TRACE_FAIL_H */
