/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts the lines of a trace in time order if they come a CPU at a time. */
#ifndef SCHEDLAB_LINE_SORTER_H
#define SCHEDLAB_LINE_SORTER_H

#include "line_reader.h"

struct line_sorter;

/* As line_reader_next(). */
typedef bool line_source(void *context, struct text_line *line);

/* Reads @summary->declared_cpus and sets ->reordered. Returns NULL if out of memory. */
struct line_sorter *line_sorter_create(line_source *read, void *context, struct trace_error *error,
				       struct trace_summary *summary);

/* As line_reader_next(). */
bool line_sorter_next(struct line_sorter *sorter, struct text_line *line);

/* Has the source given an event that is still held? */
bool line_sorter_holds_events(const struct line_sorter *sorter);

/* The errno of a temporary file that made it give up sorting, or 0. */
int line_sorter_errno(const struct line_sorter *sorter);

void line_sorter_destroy(struct line_sorter *sorter);

#endif /* SCHEDLAB_LINE_SORTER_H */
