/* SPDX-License-Identifier: GPL-2.0-only */
/* Picks the lines of the trace out of a systrace page, which is mostly its viewer. */
#ifndef SCHEDLAB_SYSTRACE_H
#define SCHEDLAB_SYSTRACE_H

#include "line_reader.h"

enum page_part {
	PAGE_NONE, /* the input is no page */
	PAGE_MARKUP,
	PAGE_BLOCK, /* of data, which may be JSON or a list of processes */
	PAGE_TRACE,
};

/* Starts zeroed. */
struct systrace {
	enum page_part part;
	bool in_string; /* old pages hold the trace in a JavaScript string */
};

/* Does @line, which comes before any event, begin a page? */
bool systrace_begins(const struct text_line *line);

/* Returns true if @line, from which this may cut markup, is part of the trace. */
bool systrace_filter(struct systrace *page, struct text_line *line);

#endif /* SCHEDLAB_SYSTRACE_H */
