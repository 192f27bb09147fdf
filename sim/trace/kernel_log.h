/* SPDX-License-Identifier: GPL-2.0-only */
/* Picks the lines of a dump, by ftrace_dump_on_oops or SysRq-z, out of a kernel log. */
#ifndef SCHEDLAB_KERNEL_LOG_H
#define SCHEDLAB_KERNEL_LOG_H

#include "line_reader.h"

enum log_part {
	LOG_NONE, /* the input is no log */
	LOG_MESSAGES,
	LOG_TITLE, /* a dump is announced */
	LOG_DUMP,
};

/* Starts zeroed. */
struct kernel_log {
	enum log_part part;
	struct text_line rest; /* of a line that held two; or with a NULL start */
};

/* Is @line, which comes before any event, of a log? */
bool kernel_log_begins(const struct text_line *line);

/* Returns true if @line, which this may cut, is part of a trace. It may leave a @log->rest. */
bool kernel_log_filter(struct kernel_log *log, struct text_line *line);

#endif /* SCHEDLAB_KERNEL_LOG_H */
