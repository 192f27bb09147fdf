/* SPDX-License-Identifier: GPL-2.0-only */
/* The columns that begin an event line: NAME-TID [(TGID)] [CPU] [FLAGS] TIME: */
#ifndef SCHEDLAB_FTRACE_CONTEXT_H
#define SCHEDLAB_FTRACE_CONTEXT_H

#include "scan.h"

/*
 * Read the columns into @event and step past them. Returns false, with @scan
 * untouched, if the line has none. A number out of range is a fault in @scan.
 */
bool ftrace_scan_context(struct scan *scan, struct trace_event *event, bool *integer_time);

#endif /* SCHEDLAB_FTRACE_CONTEXT_H */
