/* SPDX-License-Identifier: GPL-2.0-only */
/* Splits a byte source into lines, in one fixed buffer. */
#ifndef SCHEDLAB_LINE_READER_H
#define SCHEDLAB_LINE_READER_H

#include "byte_source.h"

#define LINE_READER_CHUNK 65536

/*
 * Writable until the next line is read. *@end is the line's only NUL. Gone
 * are a byte-order mark, colour codes, the line ending and the blanks before it.
 */
struct text_line {
	char *start;
	char *end;
	uint64_t number;
	bool has_newline;
};

/* Starts zeroed, but for @source and @error. */
struct line_reader {
	struct byte_source *source;
	struct trace_error *error;
	uint64_t lines_read;
	size_t start; /* offsets in @buffer: the next line, */
	size_t end; /* and the end of the data */
	bool ended;
	/* Rare bytes are sought a chunk at a time, and in lines only once one was seen. */
	bool saw_nul;
	bool saw_decoration;
	char buffer[TRACE_MAX_LINE + LINE_READER_CHUNK + 1];
};

/* Buffer at least @wanted bytes, or the whole input if it is shorter, before the first line. */
bool line_reader_preload(struct line_reader *reader, size_t wanted);

/* Returns false at the end and on failure. */
bool line_reader_next(struct line_reader *reader, struct text_line *line);

#endif /* SCHEDLAB_LINE_READER_H */
