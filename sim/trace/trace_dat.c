// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a trace.dat with libtracecmd, in the child of a converter, and merges
 * the CPUs of all its buffers by time. The library's own merge looks at every
 * CPU for each record, so a heap does that here. Exiting frees everything.
 */
#include <stdlib.h>
#include <string.h>
#include <trace-cmd.h>
#include <unistd.h>

#include "converter.h"
#include "dat_printer.h"
#include "merge_heap.h"

#define PATIENCE_SECONDS 3

/* In no public header, and so not in every build of the library. */
const char *tracecmd_get_trace_clock(struct tracecmd_input *handle) __attribute__((weak));

/* One CPU of one buffer. */
struct stream {
	struct tep_record *record; /* its next */
	struct tracecmd_input *buffer;
	int index;
};

struct merge {
	struct stream *streams;
	struct merge_entry *heap;
	size_t count;
};

static void add_stream(struct merge *merge, struct tracecmd_input *buffer, int index)
{
	struct tep_record *record = tracecmd_read_data(buffer, index);
	size_t at = merge->count;

	if (!record)
		return;
	merge->count++;
	merge->streams = dat_need(reallocarray(merge->streams, at + 1, sizeof(*merge->streams)));
	merge->heap = dat_need(reallocarray(merge->heap, at + 1, sizeof(*merge->heap)));
	merge->streams[at] = (struct stream){ record, buffer, index };
	merge->heap[at] = (struct merge_entry){ record->ts, at };
}

static void add_buffer(struct merge *merge, struct tracecmd_input *buffer)
{
	if (!buffer)
		dat_fail("a named buffer is damaged");
	for (int index = 0; index < TRACE_MAX_CPUS; index++)
		add_stream(merge, buffer, index);
}

static struct stream *earliest(const struct merge *merge)
{
	return &merge->streams[merge->heap[0].stream];
}

static void advance(struct merge *merge)
{
	struct stream *first = earliest(merge);
	unsigned long long offset = first->record->offset;

	tracecmd_free_record(first->record);
	first->record = tracecmd_read_data(first->buffer, first->index);
	if (!first->record)
		merge->heap[0] = merge->heap[--merge->count];
	else if (first->record->offset > offset)
		merge->heap[0].time = first->record->ts;
	else
		dat_fail("a CPU's records go round in a circle");
	merge_sift_down(merge->heap, merge->count, 0);
}

static bool clock_has_unit(struct tracecmd_input *file)
{
	static const char *const tickers[] = { "counter", "uptime", "x86-tsc", "ppc-tb" };
	const char *clock = tracecmd_get_trace_clock ? tracecmd_get_trace_clock(file) : NULL;

	for (size_t i = 0; clock && i < sizeof(tickers) / sizeof(tickers[0]); i++) {
		if (strcmp(clock, tickers[i]) == 0)
			return false;
	}
	return true;
}

static off_t log_size(void)
{
	fflush(stdout);
	return lseek(STDERR_FILENO, 0, SEEK_CUR);
}

static bool print_trace_dat(int out)
{
	struct tracecmd_input *file = tracecmd_open_fd(STDIN_FILENO, TRACECMD_FL_LOAD_NO_PLUGINS);
	struct dat_printer *printer;
	struct merge merge = { 0 };
	off_t logged = log_size();

	if (!file)
		dat_fail("it is cut short or damaged, or of a later version");
	/* The library ends a damaged CPU as it does a whole one, but for a warning. */
	tracecmd_set_loglevel(TEP_LOG_WARNING);
	printer = dat_printer_start(tracecmd_get_tep(file), out, clock_has_unit(file));
	add_buffer(&merge, file);
	for (int i = 0; i < tracecmd_buffer_instances(file); i++)
		add_buffer(&merge, tracecmd_buffer_instance_handle(file, i));
	merge_build(merge.heap, merge.count);

	for (; merge.count; advance(&merge))
		dat_print_record(printer, earliest(&merge)->record);
	dat_printer_flush(printer);
	free(merge.heap);
	free(merge.streams);
	return log_size() == logged;
}

const struct converter trace_dat_converter = {
	.name = "libtracecmd",
	.hint = "Copy or record it again. If trace-cmd can read it: trace-cmd report -t -N > TEXT",
	.patience = PATIENCE_SECONDS,
	.convert = print_trace_dat,
};
