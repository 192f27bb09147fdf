// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sorts lines into events, loss markers, header lines and the rest. A line of
 * the wrong shape is counted as unreadable and passed over. A well-formed line
 * with an impossible number is an error. Unless a comment says otherwise,
 * functions here return whether they produced an event for the caller.
 */
#include "ftrace_text.h"

#include <stdio.h>

#include "foreign_format.h"
#include "ftrace_context.h"
#include "ftrace_fields.h"
#include "trace_fail.h"

#define HINT_NUMBER "No kernel prints that. Remove the line, or record the trace again."
#define HINT_CPUS   "If the machine is not that large, the line is damaged: remove it."

static bool unreadable(struct ftrace_text *text, const char *cause)
{
	tally_unreadable(text->tally, text->line.number, skip_blanks(text->line.start), cause);
	return false;
}

static bool leave_out_cut_line(struct ftrace_text *text)
{
	text->tally->summary.last_line_cut = true;
	return false;
}

static bool report_fault(struct ftrace_text *text, const struct scan *scan, const char *subject)
{
	char cause[sizeof(text->error->cause)];

	if (!text->line.has_newline)
		return leave_out_cut_line(text);
	scan_describe_fault(scan, subject, cause, sizeof(cause));
	if (scan->fault == SCAN_MALFORMED)
		return unreadable(text, cause);
	return trace_fail(text->error, text->line.number,
			  scan->fault == SCAN_TOO_MANY_CPUS ? HINT_CPUS : HINT_NUMBER, "%s", cause);
}

static bool too_many_lost(struct ftrace_text *text)
{
	return trace_fail(text->error, text->line.number, HINT_NUMBER,
			  "the total of lost events is out of range");
}

static bool deliver_loss(struct ftrace_text *text, struct scan *scan, uint32_t cpu,
			 struct trace_loss loss, struct trace_event *event)
{
	scan_finish(scan);
	if (scan->fault)
		return report_fault(text, scan, "the loss marker");
	*event = (struct trace_event){
		.type = TRACE_LOSS,
		.cpu = cpu,
		.time_ns = text->previous_time_ns,
		.line = text->line.number,
		.tgid = TRACE_UNKNOWN,
		.loss = loss,
	};
	return tally_loss_marker(text->tally, event) || too_many_lost(text);
}

/* CPU:N [LOST M EVENTS], where M may be missing. */
static bool parse_lost_events(struct ftrace_text *text, struct scan *scan,
			      struct trace_event *event)
{
	struct trace_loss loss = { .count = TRACE_UNKNOWN };
	uint32_t cpu = scan_cpu(scan, "CPU:");

	if (strstr(scan->pos, "EVENTS DROPPED]"))
		return foreign_format_refuse(&foreign_trace_cmd_report, text->error,
					     text->line.number);
	scan_expect(scan, " [LOST ");
	if (!scan_accept(scan, "EVENTS]")) {
		loss.count = scan_decimal(scan, "count", 0, INT64_MAX, SCAN_OUT_OF_RANGE);
		scan_expect(scan, " EVENTS]");
	}
	return deliver_loss(text, scan, cpu, loss, event);
}

/* The rest of: ##### CPU N buffer started #### */
static bool parse_buffer_start(struct ftrace_text *text, struct scan *scan,
			       struct trace_event *event)
{
	struct trace_loss loss = { .count = TRACE_UNKNOWN, .overwritten = true };
	uint32_t cpu = scan_decimal(scan, "CPU", 0, TRACE_MAX_CPUS - 1, SCAN_TOO_MANY_CPUS);

	scan_expect(scan, " buffer started ####");
	return deliver_loss(text, scan, cpu, loss, event);
}

/* The rest of: # entries-in-buffer/entries-written: A/B   #P:N */
static bool parse_totals(struct ftrace_text *text, struct scan *scan)
{
	struct trace_summary *summary = &text->tally->summary;
	int64_t kept, written, cpus = 0;

	scan->pos = skip_blanks(scan->pos);
	kept = scan_decimal(scan, "entries-in-buffer", 0, INT64_MAX, SCAN_OUT_OF_RANGE);
	scan_expect(scan, "/");
	written = scan_decimal(scan, "entries-written", 0, INT64_MAX, SCAN_OUT_OF_RANGE);
	scan->pos = skip_blanks(scan->pos);
	if (scan_accept(scan, "#P:"))
		cpus = scan_decimal(scan, "#P", 0, TRACE_MAX_CPUS, SCAN_TOO_MANY_CPUS);
	scan_finish(scan);
	if (scan->fault)
		return report_fault(text, scan, "the header");

	if (cpus > summary->declared_cpus)
		summary->declared_cpus = cpus;
	if (written > kept && !tally_overwritten(text->tally, written - kept))
		return too_many_lost(text);
	return false;
}

static bool parse_comment(struct ftrace_text *text, struct scan *scan, struct trace_event *event)
{
	if (scan_accept(scan, "##### CPU "))
		return parse_buffer_start(text, scan, event);
	if (scan_accept(scan, "# entries-in-buffer/entries-written:"))
		return parse_totals(text, scan);
	if (scan_accept(scan, "# tracer: ")) {
		text->function_tracer = scan_peek(scan, "function");
		/* What stands above the header is a title or a shell prompt. */
		if (!text->tally->summary.events)
			tally_forget_unreadable(text->tally);
	}
	return false;
}

/* A line without the columns of an event. */
static bool parse_other_line(struct ftrace_text *text, struct scan *scan, struct trace_event *event)
{
	if (!text->line.has_newline)
		return leave_out_cut_line(text);
	scan->pos = skip_blanks(scan->pos);
	if (*scan->pos == '#')
		return parse_comment(text, scan, event);
	if (scan_peek(scan, "CPU:"))
		return parse_lost_events(text, scan, event);
	if (!*scan->pos || scan_peek(scan, "=> "))
		return false;
	return unreadable(text, "not an ftrace event");
}

/* What follows the columns of a line. */
struct record {
	const char *name;
	size_t name_length;
	bool integer_time;
};

/* Returns false on failure. */
static bool count_event(struct ftrace_text *text, const struct record *record,
			const struct trace_event *event)
{
	struct trace_summary *summary = &text->tally->summary;

	if (summary->events && summary->integer_timestamps != record->integer_time)
		return trace_fail(text->error, event->line,
				  "Keep traces of different clocks in separate files.",
				  "the timestamps change between seconds and bare integers");
	summary->integer_timestamps = record->integer_time;
	text->previous_time_ns = event->time_ns;
	return tally_event(text->tally, record->name, record->name_length, event) ||
	       trace_fail(text->error, event->line, "Record fewer kinds of event.",
			  "more than the limit of %d distinct event names", TRACE_MAX_EVENT_NAMES);
}

static bool parse_fields(struct ftrace_text *text, struct scan *scan, const struct record *record,
			 struct trace_event *event)
{
	const struct ftrace_decoder *decoder = ftrace_find_decoder(record->name,
								   record->name_length);
	bool free_form = !decoder || decoder->type == TRACE_AFFINITY;

	if (!text->line.has_newline && !(decoder && ftrace_fields_are_whole(decoder, scan)))
		return leave_out_cut_line(text);
	/* Only trace-cmd pads the name, and it rewords some fields to look like others. */
	if (!free_form && scan_peek(scan, "  "))
		return foreign_format_refuse(&foreign_trace_cmd_report, text->error, event->line);

	if (decoder) {
		scan->pos = skip_blanks(scan->pos);
		event->type = decoder->type;
		decoder->decode(scan, event);
		scan_finish(scan);
	}
	if (!decoder || (free_form && scan->fault == SCAN_MALFORMED)) {
		count_event(text, record, event);
		return false;
	}
	if (scan->fault)
		return report_fault(text, scan, decoder->name);
	if (!count_event(text, record, event))
		return false;
	scan_terminate_strings(scan);
	tally_fields(text->tally, event);
	return true;
}

/* System calls print as "sys_read(fd: 3)" and "sys_read -> 0x1", and not under their names. */
static bool count_syscall(struct ftrace_text *text, const struct record *record, bool entry,
			  const struct trace_event *event)
{
	char name[TRACE_MAX_EVENT_NAME_LEN + 1];
	struct record renamed = { .name = name, .integer_time = record->integer_time };
	size_t prefix = strlen("sys_");

	snprintf(name, sizeof(name), "sys_%s_%.*s", entry ? "enter" : "exit",
		 (int)(record->name_length - prefix), record->name + prefix);
	renamed.name_length = strlen(name);
	count_event(text, &renamed, event);
	return false;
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

static bool parse_record(struct ftrace_text *text, struct scan *scan, bool integer_time,
			 struct trace_event *event)
{
	struct record record = { .name = scan->pos, .integer_time = integer_time };
	char *name_end = scan->pos;
	bool named;

	while (is_word_char(*name_end) || *name_end == '.' || *name_end == '-')
		name_end++;
	record.name_length = name_end - record.name;
	named = record.name_length && record.name_length <= TRACE_MAX_EVENT_NAME_LEN;
	scan->pos = name_end;
	skip_symbol_decoration(scan);

	if (named && scan_accept(scan, ":") && (!*scan->pos || is_blank(*scan->pos)))
		return parse_fields(text, scan, &record, event);
	if (!text->line.has_newline)
		return leave_out_cut_line(text);
	if (named && scan_has_at(scan, record.name, "sys_") &&
	    (scan_peek(scan, "(") || scan_peek(scan, " -> ")))
		return count_syscall(text, &record, scan_peek(scan, "("), event);
	if (scan_peek(scan, " <-") || (text->function_tracer && !*scan->pos) ||
	    scan_peek(scan, "<stack trace>") || scan_peek(scan, "<user stack trace>"))
		return false;
	return unreadable(text, "no event name after the timestamp");
}

bool ftrace_text_parse_line(struct ftrace_text *text, struct trace_event *event)
{
	struct scan scan = {
		.pos = text->line.start,
		.end = text->line.end,
		.cpuset_words = text->cpuset_words,
	};
	bool integer_time;

	/* A name may begin with '#', but "# " before an event comments it out. */
	if (scan_peek(&scan, "# ") || !ftrace_scan_context(&scan, event, &integer_time))
		return parse_other_line(text, &scan, event);
	if (scan.fault)
		return report_fault(text, &scan, "the event");
	event->line = text->line.number;
	return parse_record(text, &scan, integer_time, event);
}
