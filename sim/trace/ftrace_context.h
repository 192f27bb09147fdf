/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns that begin an event line. */
#ifndef SCHEDLAB_FTRACE_CONTEXT_H
#define SCHEDLAB_FTRACE_CONTEXT_H

#include "scan.h"

enum column_style {
	COLUMNS_UNKNOWN,
	COLUMNS_KERNEL, /* NAME-TID [(TGID)] [CPU] [FLAGS] TIME: */
	COLUMNS_LATENCY, /* NAME-TID CPUFLAGS TIME: */
	COLUMNS_PERF, /* NAME [[TGID/]TID] [CPU] TIME: */
};

struct column_form {
	enum column_style style;
	bool integer_time;
	const char *name_end; /* of the task, in perf's style */
};

/*
 * Read the columns into @event and step past them. @form comes as the last
 * event's and leaves as this one's. Returns false, with both untouched, if the
 * line has no columns or is commented out. A number out of range is a fault in @scan. In perf's
 * style the task may be TRACE_UNKNOWN.
 */
bool ftrace_scan_context(struct scan *scan, struct trace_event *event, struct column_form *form);

bool ftrace_has_columns(char *start, char *end);

#endif /* SCHEDLAB_FTRACE_CONTEXT_H */
