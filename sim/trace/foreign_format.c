// SPDX-License-Identifier: GPL-2.0-only
#include "foreign_format.h"

#include <string.h>
#include <sys/param.h>

#include "ftrace_context.h"
#include "line_reader.h"
#include "trace_fail.h"

#define MAX_FIRST_LINE	      512
#define MAX_JSON_LIKE_COLUMNS 40 /* a name and two ids */

#define HINT_UTF16 "Convert it with: iconv -f UTF-16 -t UTF-8 FILE"

#define MAGIC(offset, bytes) offset, bytes, sizeof(bytes) - 1

static const struct {
	size_t offset;
	const char *bytes;
	size_t size;
	struct foreign_format format;
} magics[] = {
	{ MAGIC(4, "1AY&SY"), { "bzip2 data", HINT_UNPACK } },
	{ MAGIC(0, "\x04\x22\x4d\x18"), { "lz4 data", HINT_UNPACK } },
	{ MAGIC(0, "PK\x03\x04"), { "a zip archive", HINT_UNPACK } },
	{ MAGIC(257, "ustar\0"), { "a tar archive", HINT_UNPACK } },
	{ MAGIC(257, "ustar  \0"), { "a tar archive", HINT_UNPACK } },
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

const struct foreign_format foreign_json = { "JSON", HINT_RECORD };
static const struct foreign_format function_graph = {
	"function_graph output", "Write nop to current_tracer, then record again."
};

const struct foreign_format *foreign_format_of_bytes(const char *data, size_t size)
{
	for (size_t i = 0; i < sizeof(magics) / sizeof(magics[0]); i++) {
		if (size >= magics[i].offset + magics[i].size &&
		    memcmp(data + magics[i].offset, magics[i].bytes, magics[i].size) == 0)
			return &magics[i].format;
	}
	return NULL;
}

const struct foreign_format *foreign_format_of_line(const char *line)
{
	return strcmp(line, "# tracer: function_graph") == 0 ? &function_graph : NULL;
}

static const char *skip_json_space(const char *pos, const char *end)
{
	while (pos < end) {
		const char *closing;

		if (is_blank(*pos) || *pos == '\r' || *pos == '\n') {
			pos++;
			continue;
		}
		if (*pos != '/' || end - pos < 2 || (pos[1] != '*' && pos[1] != '/'))
			break;
		closing = pos[1] == '*' ? "*/" : "\n";
		pos = memmem(pos + 2, end - pos - 2, closing, strlen(closing));
		pos = pos ? pos + strlen(closing) : end;
	}
	return pos;
}

/* A task's name can begin like JSON too, but then the event's columns follow it. */
static bool starts_with_event(const char *pos, const char *end)
{
	char line[MAX_FIRST_LINE];
	size_t length = MIN((size_t)(end - pos), sizeof(line) - 1);

	memcpy(line, pos, length);
	line[length] = '\0';
	length = strcspn(line, "\n");
	line[length] = '\0';
	return strcspn(line, "[") <= MAX_JSON_LIKE_COLUMNS &&
	       ftrace_has_columns(line, line + length);
}

static bool is_unquoted_key(const char *pos, const char *end)
{
	const char *word = pos;

	while (pos < end && is_word_char(*pos))
		pos++;
	if (pos == word)
		return false;
	pos = skip_json_space(pos, end);
	return pos < end && *pos == ':';
}

bool looks_like_json(const char *data, size_t size)
{
	const char *end = data + size, *start, *pos;

	if (size >= strlen(BYTE_ORDER_MARK) &&
	    !memcmp(data, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		data += strlen(BYTE_ORDER_MARK);
	start = skip_json_space(data, end);
	if (start == end)
		return memchr(data, '/', end - data);
	if (*start != '{' && *start != '[')
		return false;
	pos = skip_json_space(start + 1, end);
	if (pos < end && (!*pos || !strchr("\"'{}]", *pos)) &&
	    !(*start == '{' && is_unquoted_key(pos, end)))
		return false;
	return !starts_with_event(start, end);
}

bool foreign_format_refuse(const struct foreign_format *format, struct trace_error *error,
			   uint64_t line)
{
	return trace_fail(error, line, format->hint, "this is %s, which is not read as a trace",
			  format->name);
}
