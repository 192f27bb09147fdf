// SPDX-License-Identifier: GPL-2.0-only
#include "line_reader.h"

#include <string.h>

#define ESCAPE	       '\033'
#define NO_BREAK_SPACE "\xc2\xa0"

void line_reader_init(struct line_reader *reader, struct byte_source *source)
{
	reader->source = source;
	reader->bare_returns = !memchr(source->next, '\n', source->avail) &&
			       memchr(source->next, '\r', source->avail);
}

static void replace_returns(char *chunk, const char *end)
{
	while ((chunk = memchr(chunk, '\r', end - chunk)))
		*chunk = '\n';
}

/* Needs room: at most TRACE_MAX_LINE bytes may be pending. */
static bool read_chunk(struct line_reader *reader)
{
	char *chunk;
	ssize_t got;

	if (reader->start) {
		reader->end -= reader->start;
		memmove(reader->buffer, reader->buffer + reader->start, reader->end);
		reader->start = 0;
	}
	chunk = reader->buffer + reader->end;
	got = byte_source_read(reader->source, chunk, LINE_READER_CHUNK);
	if (got < 0)
		return false;
	if (reader->bare_returns)
		replace_returns(chunk, chunk + got);
	if (memchr(chunk, '\0', got))
		reader->saw_nul = true;
	if (memchr(chunk, ESCAPE, got) || memchr(chunk, NO_BREAK_SPACE[0], got))
		reader->saw_decoration = true;
	reader->end += got;
	reader->ended = got == 0;
	return true;
}

/* Read on until a newline, the end of the input or the length limit. */
static bool measure_line(struct line_reader *reader, size_t *length)
{
	size_t searched = 0;

	for (;;) {
		const char *start = reader->buffer + reader->start;
		size_t pending = reader->end - reader->start;
		const char *newline = memchr(start + searched, '\n', pending - searched);

		*length = newline ? (size_t)(newline - start) : pending;
		if (newline || reader->ended || pending > TRACE_MAX_LINE)
			return true;
		searched = pending;
		if (!read_chunk(reader))
			return false;
	}
}

/* The length of the terminal colour code at @text, or 0. */
static size_t colour_code_length(const char *text)
{
	size_t length;

	if (text[0] != ESCAPE || text[1] != '[')
		return 0;
	length = 2 + strspn(text + 2, "0123456789;");
	return text[length] == 'm' || text[length] == 'K' ? length + 1 : 0;
}

/* Undo what "grep --color", or a trip through a web page, does to a line. */
static void undecorate(struct text_line *line)
{
	const char *from = line->start;
	char *to = line->start;

	*line->end = '\0';
	while (*from) {
		size_t code_length = colour_code_length(from);

		if (code_length) {
			from += code_length;
		} else if (from[0] == NO_BREAK_SPACE[0] && from[1] == NO_BREAK_SPACE[1]) {
			*to++ = ' ';
			from += 2;
		} else {
			*to++ = *from++;
		}
	}
	line->end = to;
}

static void trim(struct text_line *line)
{
	char *end = line->end;

	while (end > line->start && (end[-1] == '\r' || end[-1] == ' ' || end[-1] == '\t'))
		end--;
	/* Text lifted from an old systrace page keeps its escaped line ends. */
	line->continued = end - line->start >= 3 && memcmp(end - 3, "\\n\\", 3) == 0;
	if (line->continued)
		end -= 3;
	/* Files that were joined can have a byte-order mark on any line. */
	if (end - line->start >= 3 && memcmp(line->start, BYTE_ORDER_MARK, 3) == 0)
		line->start += 3;
	*end = '\0';
	line->end = end;
}

static bool leave_long_line(struct line_reader *reader)
{
	size_t length;

	while (reader->inside_long_line) {
		if (!measure_line(reader, &length))
			return false;
		reader->start += length;
		reader->inside_long_line = reader->start == reader->end && !reader->ended;
		reader->start += reader->start < reader->end;
	}
	return true;
}

bool line_reader_next(struct line_reader *reader, struct text_line *line)
{
	size_t length;

	if (!leave_long_line(reader) || !measure_line(reader, &length) ||
	    reader->start == reader->end)
		return false;
	line->start = reader->buffer + reader->start;
	line->end = line->start + length;
	line->number = ++reader->lines_read;
	line->has_newline = reader->start + length < reader->end;
	reader->start += length + line->has_newline;

	line->fault = LINE_OK;
	if (length > TRACE_MAX_LINE) {
		line->fault = LINE_TOO_LONG;
		reader->inside_long_line = !line->has_newline;
	}
	if (reader->saw_nul && memchr(line->start, '\0', length))
		line->fault = LINE_HAS_NUL;
	if (reader->saw_decoration)
		undecorate(line);
	trim(line);
	return true;
}
