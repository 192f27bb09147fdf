// SPDX-License-Identifier: GPL-2.0-only
/* The lines without an event's columns: headers, loss markers, stacks and noise. */
#include "ftrace_text.h"
#include "trace_fail.h"

static bool too_many_lost(struct ftrace_text *text)
{
	return trace_fail(text->error, text->line.number, HINT_NUMBER,
			  "the total of lost events is out of range");
}

bool ftrace_deliver_loss(struct ftrace_text *text, struct scan *scan, uint32_t cpu,
			 struct trace_loss loss, struct trace_event *event)
{
	scan_finish(scan);
	if (scan->fault)
		return ftrace_report_fault(text, scan, "the loss marker");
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

/* CPU:N [LOST M EVENTS], or trace-cmd's CPU:N [M EVENTS DROPPED]. M may be missing. */
static bool parse_lost_events(struct ftrace_text *text, struct scan *scan,
			      struct trace_event *event)
{
	struct trace_loss loss = { .count = TRACE_UNKNOWN };
	uint32_t cpu = scan_cpu(scan, "CPU:");
	bool by_kernel;

	scan_expect(scan, " [");
	by_kernel = scan_accept(scan, "LOST ");
	if (!scan_peek(scan, "EVENTS")) {
		loss.count = scan_decimal(scan, "count", 0, INT64_MAX, SCAN_OUT_OF_RANGE);
		scan_expect(scan, " ");
	}
	scan_expect(scan, by_kernel ? "EVENTS]" : "EVENTS DROPPED]");
	return ftrace_deliver_loss(text, scan, cpu, loss, event);
}

/* The rest of: ##### CPU N buffer started #### */
static bool parse_buffer_start(struct ftrace_text *text, struct scan *scan,
			       struct trace_event *event)
{
	struct trace_loss loss = { .count = TRACE_UNKNOWN, .overwritten = true };
	uint32_t cpu = scan_decimal(scan, "CPU", 0, TRACE_MAX_CPUS - 1, SCAN_TOO_MANY_CPUS);

	scan_expect(scan, " buffer started ####");
	return ftrace_deliver_loss(text, scan, cpu, loss, event);
}

/* A console that falls behind says so, but not whose events its messages were. */
static bool deliver_console_loss(struct ftrace_text *text, struct scan *scan,
				 struct trace_event *event)
{
	struct trace_loss loss = { .count = scan_int(scan, "** ", 0, INT64_MAX) };

	scan_expect(scan, " printk messages dropped");
	return ftrace_deliver_loss(text, scan, text->previous_cpu, loss, event);
}

static void parse_cpu_count(struct ftrace_text *text, struct scan *scan, const char *key)
{
	struct trace_summary *summary = &text->tally->summary;
	int64_t cpus = scan_decimal(scan, key, 0, TRACE_MAX_CPUS, SCAN_TOO_MANY_CPUS);

	scan_accept(scan, ")");
	scan_finish(scan);
	if (scan->fault)
		ftrace_report_fault(text, scan, "the header");
	else if (cpus > summary->declared_cpus)
		summary->declared_cpus = cpus;
}

/* "KEPT/WRITTEN", and later in the line "#P:CPUS". */
static void parse_totals(struct ftrace_text *text, struct scan *scan)
{
	int64_t kept, written;
	bool is_repeat;
	char *cpus;

	scan->pos = skip_blanks(scan->pos);
	kept = scan_decimal(scan, "entries-in-buffer", 0, INT64_MAX, SCAN_OUT_OF_RANGE);
	scan_expect(scan, "/");
	written = scan_decimal(scan, "entries-written", 0, INT64_MAX, SCAN_OUT_OF_RANGE);
	cpus = strstr(scan->pos, "#P:");
	/* Each CPU's own file repeats the totals of the whole buffer. */
	is_repeat = kept == text->header_kept && written == text->header_written;
	text->header_kept = kept;
	text->header_written = written;
	if (scan->fault) {
		ftrace_report_fault(text, scan, "the header");
	} else if (written > kept && !is_repeat &&
		   !tally_overwritten(text->tally, written - kept)) {
		too_many_lost(text);
	} else if (cpus) {
		scan->pos = cpus + strlen("#P:");
		parse_cpu_count(text, scan, "#P");
	}
}

/* What stands above a header is a title or a shell prompt. */
static void begin_header(struct ftrace_text *text)
{
	if (!text->tally->summary.events)
		tally_forget_unreadable(text->tally);
}

static void parse_comment(struct ftrace_text *text, struct scan *scan)
{
	if (scan_accept(scan, "# entries-in-buffer/entries-written:")) {
		parse_totals(text, scan);
	} else if (scan_accept(scan, "# latency: ")) {
		scan->pos = skip_digits(scan->pos);
		if (scan_accept(scan, " us, #"))
			parse_totals(text, scan);
	} else if (scan_accept(scan, "# tracer: ")) {
		text->function_tracer = scan_peek(scan, "function");
		begin_header(text);
	} else if (scan_accept(scan, "# nrcpus online : ")) {
		ftrace_note_tool(text, "perf script");
		begin_header(text);
		parse_cpu_count(text, scan, "nrcpus");
	}
}

static bool is_number_after(const struct scan *scan, const char *prefix, const char *suffix)
{
	char *digits = scan->pos + strlen(prefix);

	return scan_peek(scan, prefix) && is_digit(*digits) && !strcmp(skip_digits(digits), suffix);
}

/* Returns true if the line is one that trace-cmd or atrace puts before the events. */
static bool parse_tool_header(struct ftrace_text *text, struct scan *scan)
{
	bool has_cpus = is_number_after(scan, "cpus=", "");

	if (strcmp(scan->pos, "TRACE:") == 0)
		text->format = "atrace";
	else if (has_cpus || is_number_after(scan, "version = ", "") ||
		 is_number_after(scan, "CPU ", " is empty"))
		ftrace_note_tool(text, "trace-cmd report");
	else
		return false;
	begin_header(text);
	if (has_cpus && scan_accept(scan, "cpus="))
		parse_cpu_count(text, scan, "cpus");
	return true;
}

/* With several buffers or files, trace-cmd begins each line with "NAME: ". */
static void skip_buffer_name(struct scan *scan)
{
	char *end = scan->pos + strcspn(scan->pos, " \t");

	if (end > scan->pos && end[-1] == ':' && *end)
		scan->pos = skip_blanks(end);
}

bool ftrace_parse_other_line(struct ftrace_text *text, struct scan *scan, struct trace_event *event)
{
	scan->pos = skip_blanks(scan->pos);
	if (scan_accept(scan, "##### CPU "))
		return parse_buffer_start(text, scan, event);
	if (*scan->pos == '#') {
		parse_comment(text, scan);
		return false;
	}
	if (scan_peek(scan, "** ") && strstr(scan->pos, " printk messages dropped"))
		return deliver_console_loss(text, scan, event);
	skip_buffer_name(scan);
	if (scan_peek(scan, "CPU:") && is_digit(scan->pos[strlen("CPU:")]))
		return parse_lost_events(text, scan, event);
	if (!*scan->pos || scan_peek(scan, "=> ") || parse_tool_header(text, scan))
		return false;

	if (strstr(scan->pos, "pid=") || strstr(scan->pos, "prio=") || strstr(scan->pos, " ==> "))
		text->saw_broken_event = true;
	if (strstr(scan->pos, " PERF_RECORD_SWITCH"))
		text->perf.has_task_switches = true;
	if (strstr(scan->pos, " sched:sched_"))
		return ftrace_unreadable(text, CAUSE_PERF_COLUMNS);
	return ftrace_unreadable(text, "not a trace event");
}
