// SPDX-License-Identifier: GPL-2.0-only
#include "unwrap.h"

#include <string.h>
#include <sys/param.h>

#include "converter.h"
#include "decompress.h"
#include "foreign_format.h"
#include "trace_fail.h"
#include "trace_json.h"

/* adb and atrace may say a few things before the trace. */
#define MAX_ATRACE_PREAMBLE 512

static bool starts_with(const struct byte_source *source, const char *magic)
{
	return source->avail >= strlen(magic) && memcmp(source->next, magic, strlen(magic)) == 0;
}

/* "atrace -z" writes a zlib stream after the line "TRACE:". Returns its offset, or 0. */
static size_t find_packed_atrace(const struct byte_source *source)
{
	const char *end = source->next + source->avail;
	const char *pos = memmem(source->next, MIN(source->avail, MAX_ATRACE_PREAMBLE),
				 "TRACE:", strlen("TRACE:"));

	if (!pos)
		return 0;
	for (pos += strlen("TRACE:"); pos < end && (*pos == '\r' || *pos == '\n');)
		pos++;
	return pos[-1] == '\n' && looks_like_zlib(pos, end - pos) ? pos - source->next : 0;
}

static const struct codec *find_codec(struct byte_source *source, const char **format)
{
	const struct codec *codec = codec_of(source->next, source->avail);
	size_t offset = codec ? 0 : find_packed_atrace(source);

	if (!offset)
		return codec;
	byte_source_consume(source, offset);
	*format = "atrace";
	return &zlib_codec;
}

static struct byte_source *give_up(struct byte_source *source)
{
	byte_source_close(source);
	return NULL;
}

static struct byte_source *fill_window(struct byte_source *source)
{
	return source && !byte_source_peek(source, BYTE_SOURCE_WINDOW) ? give_up(source) : source;
}

static struct byte_source *unpack(struct byte_source *source, const char **format)
{
	for (int depth = 0; (source = fill_window(source)); depth++) {
		const struct codec *codec = find_codec(source, format);

		if (!codec)
			break;
		if (depth == TRACE_MAX_NESTING) {
			trace_fail(source->error, 0, HINT_UNPACK,
				   "compressed more often than the limit of %d times",
				   TRACE_MAX_NESTING);
			return give_up(source);
		}
		source = decompress(source, codec);
	}
	return source;
}

struct byte_source *unwrap(struct byte_source *source, const char **format)
{
	const struct foreign_format *foreign;

	source = unpack(source, format);
	if (!source)
		return NULL;
	if (starts_with(source, "\x17\x08\x44tracing")) {
		*format = "trace.dat";
		return fill_window(converter_start(source, &trace_dat_converter));
	}
	if (starts_with(source, "PERFILE2") || starts_with(source, "2ELIFREP")) {
		*format = "perf.data";
		return fill_window(converter_start(source, &perf_data_converter));
	}
	if (is_trace_event_json(source->next, source->avail)) {
		*format = "Trace Event JSON";
		return fill_window(trace_json_text(source));
	}

	foreign = foreign_format_of_bytes(source->next, source->avail);
	if (foreign)
		foreign_format_refuse(foreign, source->error, 0);
	else if (!source->avail)
		trace_fail(source->error, 0, HINT_RECORD, "the file is empty");
	return trace_failed(source->error) ? give_up(source) : source;
}
