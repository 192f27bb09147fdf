/* SPDX-License-Identifier: GPL-2.0-only */
/* Splits a byte source into lines, in one fixed buffer. */
#ifndef SCHEDLAB_LINE_READER_H
#define SCHEDLAB_LINE_READER_H

#include "byte_source.h"

#define LINE_READER_CHUNK 65536
#define BYTE_ORDER_MARK	  "\xef\xbb\xbf"

enum line_fault {
	LINE_OK,
	LINE_HAS_NUL,
	LINE_TOO_LONG, /* this is its start; the rest will be passed over */
};

/*
 * Writable until the next line is read. *@end is a NUL, and the only one unless
 * @fault says otherwise. Gone are a byte-order mark, colour codes, the line
 * ending and the blanks before it.
 */
struct text_line {
	char *start;
	char *end;
	uint64_t number;
	enum line_fault fault;
	bool has_newline;
	bool continued; /* it ended as a line of a JavaScript string does */
};

/* Zeroed, then passed to line_reader_init(). */
struct line_reader {
	struct byte_source *source;
	uint64_t lines_read;
	size_t start; /* offsets in @buffer: the next line, */
	size_t end; /* and the end of the data */
	bool ended;
	bool inside_long_line;
	bool bare_returns; /* end the lines, as on old Macs */
	/* Rare bytes are sought a chunk at a time, and in lines only once one was seen. */
	bool saw_nul;
	bool saw_decoration;
	char buffer[TRACE_MAX_LINE + LINE_READER_CHUNK + 1];
};

/* @source has a full window. */
void line_reader_init(struct line_reader *reader, struct byte_source *source);

/* Returns false at the end and on failure. */
bool line_reader_next(struct line_reader *reader, struct text_line *line);

#endif /* SCHEDLAB_LINE_READER_H */
