/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The text that the kernel prints in the tracefs files "trace" and "trace_pipe",
 * and the dialects of it that trace-cmd and perf print. A line of the wrong
 * shape is counted as unreadable and passed over. A well-formed line with an
 * impossible number is an error.
 */
#ifndef SCHEDLAB_FTRACE_TEXT_H
#define SCHEDLAB_FTRACE_TEXT_H

#include "ftrace_context.h"
#include "line_sorter.h"
#include "order_watch.h"
#include "perf_text.h"
#include "tally.h"

/* Starts zeroed, but for the first three. */
struct ftrace_text {
	struct tally *tally;
	struct trace_error *error;
	const struct line_sorter *sorter;
	struct text_line line;
	struct column_form form; /* of the last event */
	struct dialect dialect;
	const char *format; /* as the lines so far show it, or NULL for the kernel's */
	bool function_tracer; /* the header names it */
	bool saw_broken_event; /* so the unreadable lines are more than a title */
	int64_t previous_time_ns;
	uint32_t previous_cpu;
	int64_t header_kept, header_written; /* the totals of the last header */
	uint64_t cpuset_words[SCAN_CPUSET_WORDS];
	struct perf_tasks perf;
	struct order_watch order;
};

/*
 * Take in @text->line. Like those below, returns true if that gave an @event;
 * failure shows in @text->error.
 */
bool ftrace_text_parse_line(struct ftrace_text *text, struct trace_event *event);

/* ftrace_text.c */
bool ftrace_unreadable(struct ftrace_text *text, const char *cause);
bool ftrace_report_fault(struct ftrace_text *text, const struct scan *scan, const char *subject);
void ftrace_note_tool(struct ftrace_text *text, const char *format);

/* ftrace_headers.c */
bool ftrace_parse_other_line(struct ftrace_text *text, struct scan *scan,
			     struct trace_event *event);
bool ftrace_deliver_loss(struct ftrace_text *text, struct scan *scan, uint32_t cpu,
			 struct trace_loss loss, struct trace_event *event);

#endif /* SCHEDLAB_FTRACE_TEXT_H */
