// SPDX-License-Identifier: GPL-2.0-only
#include "foreign_format.h"

#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "scan.h"
#include "trace_fail.h"

#define HINT_UNPACK "Unpack it first, and name the trace that it holds."
#define HINT_TRACE_CMD \
	"Record with 'trace-cmd start', then save the kernel's own text: trace-cmd show > FILE"
#define HINT_UTF16 "Convert it with: iconv -f UTF-16 -t UTF-8 FILE"

#define MAGIC(offset, bytes) offset, bytes, sizeof(bytes) - 1

static const struct {
	size_t offset;
	const char *bytes;
	size_t size;
	struct foreign_format format;
} magics[] = {
	{ MAGIC(0, "\x17\x08\x44tracing"), { "a trace.dat file", HINT_TRACE_CMD } },
	{ MAGIC(0, "PERFILE2"), { "a perf.data file", HINT_RECORD } },
	{ MAGIC(0, "2ELIFREP"), { "a perf.data file", HINT_RECORD } },
	{ MAGIC(0, "\3757zXZ\0"), { "xz data", "Unpack it first with: xz -dk FILE" } },
	{ MAGIC(4, "1AY&SY"), { "bzip2 data", HINT_UNPACK } },
	{ MAGIC(0, "\x04\x22\x4d\x18"), { "lz4 data", HINT_UNPACK } },
	{ MAGIC(0, "PK\x03\x04"), { "a zip archive", HINT_UNPACK } },
	{ MAGIC(257, "ustar\0"), { "a tar archive", HINT_UNPACK } },
	{ MAGIC(257, "ustar  \0"), { "a tar archive", HINT_UNPACK } },
	{ MAGIC(0, "\x1f\x8b"), { "gzip data compressed again", HINT_UNPACK } },
	{ MAGIC(0, "\x28\xb5\x2f\xfd"), { "zstd data compressed again", HINT_UNPACK } },
	{ MAGIC(0, "TRACE:\nx\x9c"), { "compressed atrace output", "Run atrace without -z." } },
	{ MAGIC(0, "\xff\xfe\0\0"),
	  { "UTF-32 text", "Convert it with: iconv -f UTF-32 -t UTF-8 FILE" } },
	{ MAGIC(0, "\xff\xfe"), { "UTF-16 text", HINT_UTF16 } },
	{ MAGIC(0, "\xfe\xff"), { "UTF-16 text", HINT_UTF16 } },
	/* Without a byte-order mark: the header's "# ", or the padding of a task name. */
	{ MAGIC(1, "\0 \0"),
	  { "UTF-16 text", "Convert it with: iconv -f UTF-16LE -t UTF-8 FILE" } },
	{ MAGIC(2, "\0 \0"),
	  { "UTF-16 text", "Convert it with: iconv -f UTF-16BE -t UTF-8 FILE" } },
};

const struct foreign_format foreign_trace_cmd_report = { "trace-cmd report output",
							 HINT_TRACE_CMD };
static const struct foreign_format perf_script = { "perf script output", HINT_RECORD };
static const struct foreign_format json = { "JSON (such as an rt-app workload)", HINT_RECORD };
static const struct foreign_format html = {
	"an HTML page", "For a systrace page, save the text of its trace-data block as a file."
};
static const struct foreign_format latency = {
	"ftrace's latency format",
	"Write nop to current_tracer and 0 to options/latency-format, then record again."
};
static const struct foreign_format function_graph = {
	"function_graph output", "Write nop to current_tracer, then record again."
};
static const struct foreign_format carriage_returns = { "text whose lines end in a bare CR",
							"Convert it with: tr '\\r' '\\n' < FILE" };

static bool has_only_carriage_returns(const char *data, size_t size)
{
	size = MIN(size, FOREIGN_MAGIC_SPAN);
	return size && (*data == '#' || *data == ' ') && memchr(data, '\r', size - 1) &&
	       !memchr(data, '\n', size);
}

const struct foreign_format *foreign_format_of_bytes(const char *data, size_t size)
{
	for (size_t i = 0; i < sizeof(magics) / sizeof(magics[0]); i++) {
		if (size >= magics[i].offset + magics[i].size &&
		    memcmp(data + magics[i].offset, magics[i].bytes, magics[i].size) == 0)
			return &magics[i].format;
	}
	return has_only_carriage_returns(data, size) ? &carriage_returns : NULL;
}

static const char *after_word(const char *text)
{
	while (is_word_char(*text))
		text++;
	return text;
}

/* Is @text, which follows a timestamp, "[PERIOD] SYSTEM:EVENT:"? */
static bool is_perf_event(const char *text)
{
	const char *system = text + strspn(text, " 0123456789");
	const char *colon = after_word(system);

	return colon > system && *colon == ':' && is_word_char(colon[1]) &&
	       *after_word(colon + 1) == ':';
}

static bool is_perf_script(const char *line)
{
	/* Only the first timestamp counts: an ftrace marker's text can hold anything. */
	for (const char *colon = strchr(line, ':'); colon; colon = strchr(colon + 1, ':')) {
		if (colon - line > COMM_MAX && is_digit(colon[-1]) && colon[1] == ' ')
			return is_perf_event(colon + 1);
	}
	return false;
}

static bool is_json(const char *line)
{
	const char *inside;

	if (*line != '{' && *line != '[')
		return false;
	inside = line + 1 + strspn(line + 1, " \t");
	return !*inside || *inside == '"' || *inside == '{' || *inside == '/';
}

const struct foreign_format *foreign_format_of_line(const char *line)
{
	if (strncasecmp(line, "<!doctype html", 14) == 0 || strncasecmp(line, "<html", 5) == 0)
		return &html;
	if (is_json(line))
		return &json;
	if (strncmp(line, "cpus=", 5) == 0 && is_digit(line[5]) && !*after_word(line + 5))
		return &foreign_trace_cmd_report;
	if (strcmp(line, "# tracer: function_graph") == 0)
		return &function_graph;
	if (*line == '#')
		return strstr(line, " latency trace v") ? &latency : NULL;
	return is_perf_script(line) ? &perf_script : NULL;
}

bool foreign_format_refuse(const struct foreign_format *format, struct trace_error *error,
			   uint64_t line)
{
	return trace_fail(error, line, format->hint,
			  "this is %s; only the kernel's ftrace text is read", format->name);
}
