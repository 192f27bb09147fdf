// SPDX-License-Identifier: GPL-2.0-only
/*
 * The text is one string, which may be gigabytes long and follow as many of
 * other events. A JSON library would hold it whole, so this follows just enough
 * of the syntax to find the key, and unescapes the string as it is read.
 */
#include "trace_json.h"

#include <sys/param.h>

#include "json_escape.h"
#include "line_reader.h"
#include "scan.h"
#include "trace_fail.h"

#define TEXT_KEY "systemTraceEvents"
#define MAX_KEY	 31

#define HINT_NO_TEXT "Record kernel events too. From a Perfetto trace: traceconv systrace FILE TEXT"

/* Starts zeroed. */
struct key_finder {
	uint64_t depth;
	bool in_string, escaped;
	size_t length;
	char key[MAX_KEY + 1]; /* the start of the last string */
};

struct json_source {
	struct byte_source source;
	bool ended; /* the string has */
	char unescaped[LONGEST_UTF8];
	const char *pending, *pending_end; /* the part of it that the reader has yet to take */
};

/* Returns true at the colon after a key. */
static bool follow(struct key_finder *finder, char c)
{
	if (finder->in_string) {
		finder->in_string = c != '"' || finder->escaped;
		finder->escaped = c == '\\' && !finder->escaped;
		if (finder->in_string && finder->length < MAX_KEY)
			finder->key[finder->length++] = c;
		return false;
	}
	if (c == '"') {
		finder->in_string = true;
		finder->length = 0;
	} else if (c == '{' || c == '[') {
		finder->depth++;
	} else if (c == '}' || c == ']') {
		finder->depth--;
	}
	finder->key[finder->length] = '\0';
	return c == ':';
}

bool is_trace_event_json(const char *data, size_t size)
{
	static const char *const keys[] = {
		TEXT_KEY,    "traceEvents",	   "displayTimeUnit",	 "stackFrames",
		"otherData", "androidProcessDump", "powerTraceAsString", "controllerTraceDataKey",
	};
	struct key_finder finder = { 0 };
	bool is_array = true;

	for (size_t at = 0; at < size; at++) {
		if (!finder.depth && !strchr(BYTE_ORDER_MARK " \t\r\n{[", data[at]))
			return false;
		if (!follow(&finder, data[at]))
			continue;
		is_array &= finder.depth > 1;
		/* The format's other form is a bare array of events, each with a phase. */
		if (is_array && strcmp(finder.key, "ph") == 0)
			return true;
		for (size_t i = 0; finder.depth == 1 && i < sizeof(keys) / sizeof(keys[0]); i++) {
			if (strcmp(finder.key, keys[i]) == 0)
				return true;
		}
	}
	return false;
}

static bool find_text(struct byte_source *json)
{
	struct key_finder finder = { 0 };
	bool after_key = false;

	while ((json->avail || byte_source_peek(json, 1)) && json->avail) {
		char c = *json->next;

		byte_source_consume(json, 1);
		if (after_key && c == '"')
			return true;
		if (after_key && (is_blank(c) || c == '\r' || c == '\n'))
			continue;
		after_key = follow(&finder, c) && finder.depth == 1 &&
			    strcmp(finder.key, TEXT_KEY) == 0;
	}
	return trace_fail(json->error, 0, HINT_NO_TEXT,
			  "this Trace Event JSON has no ftrace text in a string " TEXT_KEY);
}

/* At a backslash, a quote or the end of the input. The quote ends the last line. */
static bool take_special(struct json_source *text)
{
	struct byte_source *json = text->source.below;
	uint32_t code = '\n';
	size_t length;

	text->ended = json->avail && *json->next == '"';
	length = text->ended ? 1 : json_read_escape(json->next, json->avail, &code);
	if (!length)
		return trace_fail(json->error, 0, HINT_DAMAGED, "the string " TEXT_KEY " %s",
				  json->avail < LONGEST_ESCAPE ? "is cut short" :
								 "has an invalid escape");
	byte_source_consume(json, length);
	text->pending = text->unescaped;
	text->pending_end = put_utf8(text->unescaped, code);
	return true;
}

static size_t copy_plain(struct byte_source *json, char *out, size_t size)
{
	const char *escape = memchr(json->next, '\\', MIN(size, json->avail));
	size_t length = escape ? (size_t)(escape - json->next) : MIN(size, json->avail);
	const char *quote = memchr(json->next, '"', length);

	return byte_source_read(json, out, quote ? (size_t)(quote - json->next) : length);
}

static ssize_t json_read(struct byte_source *source, char *out, size_t size)
{
	struct json_source *text = (struct json_source *)source;
	struct byte_source *json = source->below;
	size_t used = 0;

	while (used < size && (text->pending != text->pending_end || !text->ended)) {
		if (text->pending != text->pending_end) {
			out[used++] = *text->pending++;
			continue;
		}
		if (!byte_source_peek(json, LONGEST_ESCAPE))
			return -1;
		if (json->avail && *json->next != '\\' && *json->next != '"')
			used += copy_plain(json, out + used, size - used);
		else if (!take_special(text))
			return -1;
	}
	/* A checksum may follow the rest. */
	return used || byte_source_skip_rest(json) >= 0 ? (ssize_t)used : -1;
}

struct byte_source *trace_json_text(struct byte_source *json)
{
	static const struct byte_source_ops ops = { .read = json_read };

	if (find_text(json))
		return byte_source_stack(json, &ops, sizeof(struct json_source));
	byte_source_close(json);
	return NULL;
}
