// SPDX-License-Identifier: GPL-2.0-only
/* Joins the stages: byte_source, line_reader, ftrace_text and tally. */
#include "trace_reader.h"

#include <stdlib.h>
#include <string.h>

#include "foreign_format.h"
#include "ftrace_text.h"
#include "trace_fail.h"

/* Text that has shown no event after this many unreadable lines is not a trace. */
#define MAX_LEADING_UNREADABLE 10000

struct trace_reader {
	struct trace_error error;
	struct ftrace_text text;
	struct tally tally;
	struct line_reader lines;
	char name[];
};

static struct trace_reader *create(const char *name)
{
	size_t name_size = strlen(name) + 1;
	struct trace_reader *reader = calloc(1, sizeof(*reader) + name_size);

	if (!reader)
		return NULL;
	reader->error.file = memcpy(reader->name, name, name_size);
	reader->lines.error = &reader->error;
	reader->text.error = &reader->error;
	reader->text.tally = &reader->tally;
	tally_init(&reader->tally, "ftrace");
	return reader;
}

static void attach(struct trace_reader *reader, struct byte_source *source)
{
	struct line_reader *lines = &reader->lines;
	const struct foreign_format *foreign;

	lines->source = source;
	if (!source || !line_reader_preload(lines, FOREIGN_MAGIC_SPAN))
		return;
	foreign = foreign_format_of_bytes(lines->buffer, lines->end);
	if (foreign)
		foreign_format_refuse(foreign, &reader->error, 0);
	else if (!lines->end)
		trace_fail(&reader->error, 0, HINT_RECORD, "the file is empty");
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

static bool fail_without_events(struct trace_reader *reader)
{
	const struct trace_summary *summary = &reader->tally.summary;

	if (summary->unreadable_lines)
		return trace_fail(&reader->error, summary->first_unreadable_line, HINT_RECORD,
				  "%s, and no event was found after it",
				  summary->first_unreadable_cause);
	if (summary->last_line_cut)
		return trace_fail(&reader->error, reader->lines.lines_read, HINT_RECORD,
				  "the line has no end, and no event comes before it");
	return trace_fail(&reader->error, 0,
			  "Enable events first: echo 1 > /sys/kernel/tracing/events/sched/enable",
			  "the trace holds no events");
}

/* Until the first event, any line may show that this is something else. */
static bool may_be_ftrace(struct trace_reader *reader)
{
	const struct text_line *line = &reader->text.line;
	const struct foreign_format *foreign = foreign_format_of_line(line->start);

	if (foreign)
		return foreign_format_refuse(foreign, &reader->error, line->number);
	if (reader->tally.summary.unreadable_lines > MAX_LEADING_UNREADABLE)
		return fail_without_events(reader);
	return true;
}

bool trace_next(struct trace_reader *reader, struct trace_event *event)
{
	const struct trace_summary *summary = &reader->tally.summary;

	while (!trace_failed(&reader->error) &&
	       line_reader_next(&reader->lines, &reader->text.line)) {
		if (!summary->events && !may_be_ftrace(reader))
			return false;
		if (ftrace_text_parse_line(&reader->text, event))
			return true;
	}
	if (!summary->events)
		fail_without_events(reader);
	return false;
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
	byte_source_close(reader->lines.source);
	free(reader);
}
