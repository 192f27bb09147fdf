// SPDX-License-Identifier: GPL-2.0-only
/*
 * The viewer's own source mentions the markup that it looks for, so an opening
 * tag counts only where it starts a line or follows another tag.
 */
#include "systrace.h"

#include <strings.h>

#include "ftrace_context.h"

static bool starts_with(const char *text, const char *prefix)
{
	return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

/* Returns what follows the tag that opens a block of data, or NULL. */
static char *find_block(char *text)
{
	if (*text != '<')
		return NULL;
	for (char *end; (end = strchr(text, '>')); text = skip_blanks(end + 1)) {
		if (starts_with(text, "<script") &&
		    memmem(text, end - text, "trace-data", strlen("trace-data")))
			return end + 1;
	}
	return NULL;
}

static char *find_string(char *text)
{
	static const char opening[] = "var linuxPerfData = \"";

	if (!starts_with(text, opening))
		return NULL;
	text += strlen(opening);
	return text + (*text == '\\');
}

bool systrace_begins(const struct text_line *line)
{
	char *text = skip_blanks(line->start);

	return starts_with(text, "<!doctype html") || starts_with(text, "<html") ||
	       find_block(text) || find_string(text);
}

static bool open_block(struct systrace *page, struct text_line *line)
{
	char *text = skip_blanks(line->start);
	char *block = find_block(text), *string = find_string(text);

	if (!block && !string)
		return false;
	line->start = block ?: string;
	page->in_string = !block;
	page->part = PAGE_BLOCK;
	return true;
}

/* Returns where the block ends in @line, or NULL. A task or a marker can say "</script>" too. */
static char *find_end(const struct systrace *page, const struct text_line *line)
{
	const char *closing = page->in_string ? "\";" : "</script>";
	char *text = skip_blanks(line->start);
	char *end = strstr(text, closing);

	if (!end)
		return NULL;
	if (page->in_string) {
		if (line->continued || end[2])
			return NULL;
		return end - text >= 2 && starts_with(end - 2, "\\n") ? end - 2 : end;
	}
	if (page->part != PAGE_TRACE)
		return end;
	if (!ftrace_has_columns(text, line->end))
		return end;
	/* After an event, only as the last thing on the line. */
	end = line->end - strlen(closing);
	return starts_with(end, closing) && !strstr(text, "tracing_mark_write: ") ? end : NULL;
}

bool systrace_filter(struct systrace *page, struct text_line *line)
{
	bool in_trace;
	char *text, *end;

	if (page->part == PAGE_MARKUP && !open_block(page, line))
		return false;
	end = find_end(page, line);
	if (end) {
		while (end > line->start && is_blank(end[-1]))
			end--;
		line->end = end;
		line->has_newline = true;
		*end = '\0';
	}

	text = skip_blanks(line->start);
	if (page->part == PAGE_BLOCK && !line->fault) {
		if (starts_with(text, "# tracer:") ||
		    (*text != '{' && ftrace_has_columns(text, line->end)))
			page->part = PAGE_TRACE;
	}
	in_trace = page->part == PAGE_TRACE;
	if (end)
		page->part = PAGE_MARKUP;
	return in_trace && *text;
}
