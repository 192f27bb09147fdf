// SPDX-License-Identifier: GPL-2.0-only
/*
 * The lines that are events. Unless a comment says otherwise, functions here
 * return whether they produced an event for the caller.
 */
#include "ftrace_text.h"

#include <stdio.h>

#include "ftrace_fields.h"
#include "trace_fail.h"

#define HINT_CPUS "If the machine is not that large, the line is damaged: remove it."

/* Where there is no header, this many lines above the first event pass for a title. */
#define MAX_TITLE_LINES 8

/* What follows the columns of a line. */
struct record {
	const char *name;
	size_t name_length;
	struct column_form form;
};

bool ftrace_unreadable(struct ftrace_text *text, const char *cause)
{
	tally_unreadable(text->tally, text->line.number, skip_blanks(text->line.start), cause);
	return false;
}

static bool leave_out_cut_line(struct ftrace_text *text)
{
	text->tally->summary.last_line_cut = true;
	return false;
}

bool ftrace_report_fault(struct ftrace_text *text, const struct scan *scan, const char *subject)
{
	char cause[sizeof(text->error->cause)];

	if (!text->line.has_newline)
		return leave_out_cut_line(text);
	text->saw_broken_event = true;
	text->tally->summary.broken_events++;
	scan_describe_fault(scan, subject, cause, sizeof(cause));
	if (scan->fault == SCAN_MALFORMED)
		return ftrace_unreadable(text, cause);
	return trace_fail(text->error, text->line.number,
			  scan->fault == SCAN_TOO_MANY_CPUS ? HINT_CPUS : HINT_NUMBER, "%s", cause);
}

void ftrace_note_tool(struct ftrace_text *text, const char *format)
{
	if (!text->dialect.by_tool)
		text->format = format;
	text->dialect.by_tool = true;
}

static bool fail_out_of_order(struct ftrace_text *text)
{
	const char *cause = "the lines are far out of time order here, so no count would hold";
	int error = line_sorter_errno(text->sorter);

	if (error)
		return trace_fail(text->error, text->line.number,
				  "Set TMPDIR to a folder with room for the unpacked trace.",
				  "%s, and there was no room to sort them: %s", cause,
				  strerror(error));
	return trace_fail(text->error, text->line.number,
			  "Sort the lines by time, or keep all those of each CPU together.", "%s",
			  cause);
}

/* Returns false on failure. */
static bool count_event(struct ftrace_text *text, const struct record *record,
			const struct trace_event *event)
{
	struct trace_summary *summary = &text->tally->summary;

	if (!summary->events) {
		summary->integer_timestamps = record->form.integer_time;
		if (summary->unreadable_lines <= MAX_TITLE_LINES && !text->saw_broken_event)
			tally_forget_unreadable(text->tally);
	} else if (summary->integer_timestamps != record->form.integer_time) {
		return trace_fail(text->error, event->line,
				  "Keep traces of different clocks in separate files.",
				  "the timestamps change between seconds and bare integers");
	}
	if (!order_watch_event(&text->order, event->cpu, event->time_ns))
		return fail_out_of_order(text);
	text->form = record->form;
	text->previous_cpu = event->cpu;
	text->previous_time_ns = event->time_ns;
	return tally_event(text->tally, record->name, record->name_length, event) ||
	       trace_fail(text->error, event->line, "Record fewer kinds of event.",
			  "more than the limit of %d distinct event names", TRACE_MAX_EVENT_NAMES);
}

static bool only_count(struct ftrace_text *text, const struct record *record,
		       const struct trace_event *event)
{
	count_event(text, record, event);
	return false;
}

/* A marker's text is free. But on a last line, it may be an affinity marker that was cut. */
static bool is_other_marker(const struct ftrace_text *text, const struct scan *scan)
{
	if (scan->fault != SCAN_MALFORMED)
		return false;
	return text->line.has_newline ||
	       (strcmp(scan->fault_key, AFFINITY_MARKER) == 0 &&
		strncmp(scan->fault_value, AFFINITY_MARKER, strlen(scan->fault_value)) != 0);
}

static bool parse_fields(struct ftrace_text *text, struct scan *scan, const struct record *record,
			 struct trace_event *event)
{
	const struct ftrace_decoder *decoder = ftrace_find_decoder(record->name,
								   record->name_length);
	bool by_perf = record->form.style == COLUMNS_PERF;

	if (!text->line.has_newline && !*scan->pos)
		return leave_out_cut_line(text);
	if (by_perf)
		ftrace_note_tool(text, "perf script");
	if (!decoder)
		return only_count(text, record, event);
	/* Only trace-cmd pads the name. */
	if (scan_peek(scan, "  ") && decoder->type != TRACE_AFFINITY)
		ftrace_note_tool(text, "trace-cmd report");

	scan->pos = skip_blanks(scan->pos);
	ftrace_decode(decoder, scan, event);
	if (decoder->type == TRACE_AFFINITY && is_other_marker(text, scan))
		return only_count(text, record, event);
	if (!text->line.has_newline &&
	    (scan->fault || !ftrace_fields_are_whole(decoder, record->name, scan->end, event)))
		return leave_out_cut_line(text);
	if (scan->fault)
		return ftrace_report_fault(text, scan, decoder->name);
	if (!count_event(text, record, event))
		return false;
	if (by_perf)
		perf_resolve_task(&text->perf, event);
	scan_terminate_strings(scan);
	tally_fields(text->tally, event);
	return true;
}

/* System calls print as "sys_read(fd: 3)" and "sys_read -> 0x1", and not under their names. */
static bool count_syscall(struct ftrace_text *text, const struct record *record, bool entry,
			  const struct trace_event *event)
{
	char name[TRACE_MAX_EVENT_NAME_LEN + 1];
	struct record renamed = { .name = name, .form = record->form };
	size_t prefix = strlen("sys_");

	snprintf(name, sizeof(name), "sys_%s_%.*s", entry ? "enter" : "exit",
		 (int)(record->name_length - prefix), record->name + prefix);
	renamed.name_length = strlen(name);
	return only_count(text, &renamed, event);
}

/* The options sym-offset and sym-addr decorate a function's name, also a marker's. */
static void skip_symbol_decoration(struct scan *scan)
{
	if (scan_accept(scan, "+0x"))
		scan->pos += strspn(scan->pos, "0123456789abcdefx/");
	if (scan_accept(scan, " [")) {
		scan->pos += strcspn(scan->pos, "]");
		scan_accept(scan, "]");
	}
	if (scan_peek(scan, " <") && hex_digit(scan->pos[2]) >= 0) {
		scan->pos += strcspn(scan->pos, ">");
		scan_accept(scan, ">");
	}
}

static bool is_named(const struct record *record)
{
	return record->name_length && record->name_length <= TRACE_MAX_EVENT_NAME_LEN;
}

static bool nameless(struct ftrace_text *text)
{
	text->saw_broken_event = true;
	return ftrace_unreadable(text, "no event name after the timestamp");
}

static bool parse_record(struct ftrace_text *text, struct scan *scan, struct record *record,
			 struct trace_event *event)
{
	record->name = scan->pos;
	scan->pos = skip_event_name(scan->pos);
	record->name_length = scan->pos - record->name;
	if (*scan->pos != ':')
		skip_symbol_decoration(scan);

	if (is_named(record) && scan_accept(scan, ":") && (!*scan->pos || is_blank(*scan->pos)))
		return parse_fields(text, scan, record, event);
	if (!text->line.has_newline)
		return leave_out_cut_line(text);
	if (is_named(record) && scan_has_at(scan, record->name, "sys_") &&
	    (scan_peek(scan, "(") || scan_peek(scan, " -> ")))
		return count_syscall(text, record, scan_peek(scan, "("), event);
	/* Linux 7.3's function tracer can show the arguments. */
	if (is_named(record) && scan_peek(scan, "("))
		scan->pos = strstr(scan->pos, " <-") ?: scan->pos;
	if (scan_peek(scan, " <-") || (text->function_tracer && !*scan->pos) ||
	    scan_peek(scan, "<stack trace>") || scan_peek(scan, "<user stack trace>"))
		return false;
	return nameless(text);
}

static bool parse_perf_switch(struct ftrace_text *text, struct scan *scan, struct record *record,
			      struct trace_event *event)
{
	const char *task = skip_blanks(text->line.start);
	int32_t running = text->perf.cpus[event->cpu].running;
	bool is_complete;

	if (perf_traces_switches(&text->perf, event->cpu))
		return false;
	ftrace_note_tool(text, "perf script");
	is_complete = perf_scan_switch(&text->perf, scan, task,
				       MAX(record->form.name_end - task, 0), event);
	if (scan->fault)
		return ftrace_report_fault(text, scan, PERF_SWITCH_RECORD);
	/* The record ends in the id of the task that left, which a cut would change. */
	if (!text->line.has_newline && (!is_complete || event->tid != running))
		return leave_out_cut_line(text);
	record->name = PERF_SWITCH_RECORD;
	record->name_length = strlen(record->name);
	if (!count_event(text, record, event) || !is_complete)
		return false;
	tally_fields(text->tally, event);
	return true;
}

static bool parse_perf_record(struct ftrace_text *text, struct scan *scan, struct record *record,
			      struct trace_event *event)
{
	struct trace_loss loss = { 0 };

	if (scan_accept(scan, PERF_SWITCH_RECORD))
		return parse_perf_switch(text, scan, record, event);
	if (text->line.has_newline && scan_accept(scan, "PERF_RECORD_")) {
		text->perf.has_task_switches |= scan_peek(scan, "SWITCH");
		if (!scan_accept(scan, "LOST lost "))
			return false;
		loss.count = scan_decimal(scan, "count", 0, INT64_MAX, SCAN_OUT_OF_RANGE);
		return ftrace_deliver_loss(text, scan, event->cpu, loss, event);
	}
	record->name_length = perf_scan_event_name(scan, &record->name);
	if (is_named(record))
		return parse_fields(text, scan, record, event);
	return text->line.has_newline ? nameless(text) : leave_out_cut_line(text);
}

static bool parse_line_without_columns(struct ftrace_text *text, struct scan *scan,
				       struct trace_event *event)
{
	if (text->form.style == COLUMNS_PERF && is_blank(*scan->pos) &&
	    is_perf_frame(skip_blanks(scan->pos)) && !strstr(scan->pos, "pid="))
		return false;
	if (!text->line.has_newline)
		return leave_out_cut_line(text);
	return ftrace_parse_other_line(text, scan, event);
}

bool ftrace_text_parse_line(struct ftrace_text *text, struct trace_event *event)
{
	struct scan scan = {
		.pos = text->line.start,
		.end = text->line.end,
		.dialect = &text->dialect,
		.cpuset_words = text->cpuset_words,
	};
	struct record record = { .form = text->form };

	if (!ftrace_scan_context(&scan, event, &record.form))
		return parse_line_without_columns(text, &scan, event);
	if (scan.fault)
		return ftrace_report_fault(text, &scan, "the event");
	event->line = text->line.number;
	if (record.form.style == COLUMNS_PERF)
		return parse_perf_record(text, &scan, &record, event);
	return parse_record(text, &scan, &record, event);
}
