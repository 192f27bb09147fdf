/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads a trace in one pass, in memory that does not grow with its length.
 *
 *	reader = trace_open(path);
 *	while (trace_next(reader, &event))
 *		replay(&event);
 *	if (trace_error(reader))
 *		complain(trace_error(reader));
 *	else
 *		report(trace_summary(reader));
 *	trace_close(reader);
 *
 * Readers share no state, so each may have a thread of its own. Opening a
 * trace.dat or a perf.data forks, and the opening thread must outlive the reader.
 */
#ifndef SCHEDLAB_TRACE_READER_H
#define SCHEDLAB_TRACE_READER_H

#include <stddef.h>
#include <sys/types.h>

#include "trace_event.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TRACE_MAX_LINE		 1048576 /* bytes */
#define TRACE_MAX_NESTING	 4 /* layers of compression */
#define TRACE_MAX_EVENT_NAMES	 8192
#define TRACE_MAX_EVENT_NAME_LEN 127

struct trace_reader;

struct trace_error {
	const char *file; /* as given; "<stdin>" for "-" */
	uint64_t line; /* 0 when the fault is not in one line */
	char cause[256];
	const char *hint; /* the next step, as a sentence; never NULL */
};

struct trace_event_count {
	const char *name;
	uint64_t count;
};

/* Describes what has been read so far; final once trace_next() has returned false. */
struct trace_summary {
	const char *format; /* as docs/traces.md names it */
	uint32_t declared_cpus; /* 0 when the trace does not say */
	int32_t highest_cpu; /* of events, their CPU fields and IPI targets; or TRACE_UNKNOWN */
	int64_t first_time_ns; /* the earliest of any event */
	int64_t last_time_ns; /* the latest */
	bool integer_timestamps; /* the clock has no unit; one tick was taken as 1 ns */
	bool shifted_states; /* as in Linux 4.15 to 4.19, "S" was taken for runnable */
	bool reordered; /* the lines were not in time order, and were sorted */

	uint64_t events; /* the sum of @counts */
	const struct trace_event_count *counts; /* decoded or not, by first appearance */
	size_t nr_counts;
	uint32_t tasks; /* distinct non-idle ids that sched_switch names */

	uint64_t lost_events; /* all that the trace counts, @overwritten_events included */
	uint64_t overwritten_events; /* lost before the start, by the header */
	uint64_t loss_markers; /* TRACE_LOSS events, with or without a count */

	uint64_t unknown_ipi_masks; /* ipi_send_cpumask events that do not show their targets */
	uint64_t unreadable_lines;
	uint64_t broken_events; /* those of them that are events, with bad fields */
	uint64_t first_unreadable_line;
	char first_unreadable_cause[128];
	char first_unreadable_text[128]; /* its start, as printable ASCII */
	bool last_line_cut; /* it may have lost its end, and was left out */
	uint64_t trailing_bytes; /* after complete compressed data; left out */
};

/*
 * Open a file, or standard input for "-". Returns NULL only when memory runs
 * out. Any other failure, a missing file too, shows in trace_error().
 */
struct trace_reader *trace_open(const char *path);

/* Likewise for @size bytes at @data, which must outlive the reader. @name is for errors. */
struct trace_reader *trace_open_memory(const char *name, const void *data, size_t size);

/*
 * Is the input JSON, perhaps with comments? Then it is no trace, and
 * trace_read_bytes() gives it from the start, unpacked. That returns the number
 * of bytes stored, 0 at the end, or -1 with trace_error() set. @size must fit an int.
 */
bool trace_is_json(const struct trace_reader *reader);
ssize_t trace_read_bytes(struct trace_reader *reader, char *out, size_t size);

/* Make an unreadable line, or a last one that is cut off, an error. */
void trace_be_strict(struct trace_reader *reader);

/*
 * Fill @event with the next decoded event or loss marker, in time order but
 * for jitter and joined recordings. Other events are only counted. Returns false
 * at the end and after an error. Input without a single event is an error.
 */
bool trace_next(struct trace_reader *reader, struct trace_event *event);

/* As in errors. */
const char *trace_name(const struct trace_reader *reader);

/* NULL while all is well. This and the summary last until trace_close(). */
const struct trace_error *trace_error(const struct trace_reader *reader);

const struct trace_summary *trace_summary(const struct trace_reader *reader);

/* Accepts NULL. Leaves standard input open. */
void trace_close(struct trace_reader *reader);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_TRACE_READER_H */
