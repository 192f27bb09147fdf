/* SPDX-License-Identifier: GPL-2.0-only */
/* The text that the kernel prints in the tracefs files "trace" and "trace_pipe". */
#ifndef SCHEDLAB_FTRACE_TEXT_H
#define SCHEDLAB_FTRACE_TEXT_H

#include "line_reader.h"
#include "scan.h"
#include "tally.h"

/* Starts zeroed, but for @tally and @error. */
struct ftrace_text {
	struct tally *tally;
	struct trace_error *error;
	struct text_line line;
	bool function_tracer; /* the header names it */
	int64_t previous_time_ns;
	uint64_t cpuset_words[SCAN_CPUSET_WORDS];
};

/* Take in @text->line. Returns true if that gave an @event; failure shows in @text->error. */
bool ftrace_text_parse_line(struct ftrace_text *text, struct trace_event *event);

#endif /* SCHEDLAB_FTRACE_TEXT_H */
