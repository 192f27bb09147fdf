// SPDX-License-Identifier: GPL-2.0-only
/*
 * Joins the stages: byte_source, unwrap, line_reader, systrace or kernel_log,
 * line_sorter, ftrace_text and tally.
 */
#include "trace_reader.h"

#include <stdlib.h>
#include <string.h>

#include "foreign_format.h"
#include "ftrace_text.h"
#include "kernel_log.h"
#include "line_sorter.h"
#include "systrace.h"
#include "trace_fail.h"
#include "unwrap.h"

/* Text that has shown no event after this many unreadable lines is not a trace. */
#define MAX_LEADING_UNREADABLE 10000

#define HINT_STRICT "Mend or remove the line, or leave out --strict to pass over it."

struct trace_reader {
	struct trace_error error;
	const char *wrapper; /* the format, if it is not that of the lines */
	bool is_json;
	bool is_sorted; /* so that the sorter is passed by */
	bool strict;
	uint64_t delivered;
	struct systrace page;
	struct kernel_log log;
	struct ftrace_text text;
	struct tally tally;
	struct line_reader lines;
	struct line_sorter *sorter;
	char name[];
};

/* Until the first event, any line may show that the trace is inside something else. */
static void recognise_wrapper(struct trace_reader *reader, const struct text_line *line)
{
	if (reader->page.part != PAGE_NONE || reader->log.part != LOG_NONE)
		return;
	if (systrace_begins(line)) {
		reader->page.part = PAGE_MARKUP;
		reader->wrapper = "systrace";
	} else if (!line->fault && kernel_log_begins(line)) {
		reader->log.part = LOG_MESSAGES;
		tally_forget_unreadable(&reader->tally);
	}
}

static bool is_trace_line(struct trace_reader *reader, struct text_line *line)
{
	if (reader->page.part != PAGE_NONE)
		return systrace_filter(&reader->page, line);
	return reader->log.part == LOG_NONE || kernel_log_filter(&reader->log, line);
}

static bool read_trace_line(void *context, struct text_line *line)
{
	struct trace_reader *reader = context;

	if (reader->log.rest.start) {
		*line = reader->log.rest;
		reader->log.rest.start = NULL;
		return true;
	}
	while (line_reader_next(&reader->lines, line)) {
		if (!reader->tally.summary.events && !line_sorter_holds_events(reader->sorter))
			recognise_wrapper(reader, line);
		if (is_trace_line(reader, line))
			return true;
	}
	return false;
}

static struct trace_reader *create(const char *name)
{
	size_t name_size = strlen(name) + 1;
	struct trace_reader *reader = calloc(1, sizeof(*reader) + name_size);

	if (!reader)
		return NULL;
	reader->error.file = memcpy(reader->name, name, name_size);
	reader->text.error = &reader->error;
	reader->text.tally = &reader->tally;
	reader->sorter = line_sorter_create(read_trace_line, reader, &reader->error,
					    &reader->tally.summary);
	if (!reader->sorter) {
		free(reader);
		return NULL;
	}
	reader->text.sorter = reader->sorter;
	tally_init(&reader->tally, "ftrace");
	return reader;
}

static void attach(struct trace_reader *reader, struct byte_source *source)
{
	source = unwrap(source, &reader->wrapper);
	if (!source)
		return;
	line_reader_init(&reader->lines, source);
	reader->is_json = looks_like_json(source->next, source->avail);
	reader->is_sorted = source->ops && source->ops->is_sorted;
}

struct trace_reader *trace_open(const char *path)
{
	struct trace_reader *reader = create(strcmp(path, "-") == 0 ? "<stdin>" : path);

	if (reader)
		attach(reader, byte_source_open(path, &reader->error));
	return reader;
}

struct trace_reader *trace_open_memory(const char *name, const void *data, size_t size)
{
	struct trace_reader *reader = create(name);

	if (reader)
		attach(reader, byte_source_open_memory(data, size, &reader->error));
	return reader;
}

bool trace_is_json(const struct trace_reader *reader)
{
	return reader->is_json;
}

ssize_t trace_read_bytes(struct trace_reader *reader, char *out, size_t size)
{
	if (trace_failed(&reader->error))
		return -1;
	return byte_source_read(reader->lines.source, out, size);
}

void trace_be_strict(struct trace_reader *reader)
{
	reader->strict = true;
}

static bool fail_without_events(struct trace_reader *reader)
{
	const struct trace_summary *summary = &reader->tally.summary;
	bool by_perf = strcmp(summary->first_unreadable_cause, CAUSE_PERF_COLUMNS) == 0;

	if (summary->unreadable_lines)
		return trace_fail(
			&reader->error, summary->first_unreadable_line,
			by_perf ? "Print it again with: " PERF_SCRIPT_COMMAND : HINT_RECORD,
			"%s, and no event was found after it", summary->first_unreadable_cause);
	if (summary->last_line_cut)
		return trace_fail(&reader->error, reader->lines.lines_read, HINT_RECORD,
				  "the line has no end, and no event comes before it");
	if (reader->page.part != PAGE_NONE)
		return trace_fail(&reader->error, 0, "Record the systrace category sched too.",
				  "this HTML page has no block of kernel events");
	if (reader->log.part != LOG_NONE)
		return trace_fail(&reader->error, 0,
				  "Enable events, then dump them: echo z > /proc/sysrq-trigger",
				  "this kernel log has no dump of trace events");
	return trace_fail(&reader->error, 0,
			  "Enable events first: echo 1 > /sys/kernel/tracing/events/sched/enable",
			  "the trace holds no events");
}

/* Until the first event, any line may show that this is something else. */
static bool check_leading_line(struct trace_reader *reader, struct text_line *line)
{
	const struct foreign_format *foreign = foreign_format_of_line(line->start);

	if (foreign)
		return foreign_format_refuse(foreign, &reader->error, line->number);
	if (reader->tally.summary.unreadable_lines > MAX_LEADING_UNREADABLE)
		return fail_without_events(reader);
	return true;
}

static bool refuse_line(struct trace_reader *reader, const struct text_line *line)
{
	if (line->fault == LINE_HAS_NUL)
		return trace_fail(&reader->error, line->number, HINT_RECORD,
				  "binary data (a NUL byte) where trace text should be");
	return trace_fail(&reader->error, line->number, HINT_RECORD,
			  "the line is longer than the limit of %d bytes", TRACE_MAX_LINE);
}

/* A title above the header is forgiven later, so this has to wait for an event. */
static bool check_strictly(struct trace_reader *reader)
{
	const struct trace_summary *summary = &reader->tally.summary;

	if (summary->unreadable_lines)
		return trace_fail(&reader->error, summary->first_unreadable_line, HINT_STRICT,
				  "%s: %s", summary->first_unreadable_cause,
				  summary->first_unreadable_text);
	return !summary->last_line_cut || trace_fail(&reader->error, reader->lines.lines_read,
						     HINT_STRICT, "the last line is cut off");
}

static bool next_line(struct trace_reader *reader, struct text_line *line)
{
	return reader->is_sorted ? line_reader_next(&reader->lines, line) :
				   line_sorter_next(reader->sorter, line);
}

static bool take_line(struct trace_reader *reader, struct trace_event *event)
{
	struct text_line *line = &reader->text.line;

	if (!reader->tally.summary.events && !check_leading_line(reader, line))
		return false;
	if (line->fault)
		return refuse_line(reader, line);
	return ftrace_text_parse_line(&reader->text, event);
}

static void finish(struct trace_reader *reader)
{
	struct trace_summary *summary = &reader->tally.summary;

	summary->trailing_bytes = 0;
	for (const struct byte_source *source = reader->lines.source; source;
	     source = source->below)
		summary->trailing_bytes += source->trailing_bytes;
	if (reader->text.perf.has_task_switches && !summary->tasks)
		trace_fail(
			&reader->error, 0, "Record with: perf record -a -e sched:sched_switch",
			"perf's switch records here do not name both tasks and the CPU, and there is no sched_switch");
	if (!summary->events)
		fail_without_events(reader);
}

static const char *format_of(const struct trace_reader *reader)
{
	if (reader->log.part != LOG_NONE && reader->text.form.style == COLUMNS_LATENCY)
		return "kernel log";
	return reader->wrapper ?: reader->text.format ?: "ftrace";
}

bool trace_next(struct trace_reader *reader, struct trace_event *event)
{
	struct trace_summary *summary = &reader->tally.summary;
	bool found = false;

	if (reader->is_json)
		return foreign_format_refuse(&foreign_json, &reader->error, 0);
	while (!found && !trace_failed(&reader->error) && next_line(reader, &reader->text.line)) {
		found = take_line(reader, event);
		if (reader->strict && summary->events && !check_strictly(reader))
			return false;
	}
	summary->format = format_of(reader);
	summary->shifted_states = reader->text.dialect.shifted_states;
	if (found)
		event->sequence = ++reader->delivered;
	else
		finish(reader);
	return found;
}

const char *trace_name(const struct trace_reader *reader)
{
	return reader->name;
}

const struct trace_error *trace_error(const struct trace_reader *reader)
{
	return trace_failed(&reader->error) ? &reader->error : NULL;
}

const struct trace_summary *trace_summary(const struct trace_reader *reader)
{
	return &reader->tally.summary;
}

void trace_close(struct trace_reader *reader)
{
	if (!reader)
		return;
	line_sorter_destroy(reader->sorter);
	byte_source_close(reader->lines.source);
	free(reader);
}
