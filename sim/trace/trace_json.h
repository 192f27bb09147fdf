/* SPDX-License-Identifier: GPL-2.0-only */
/* The Trace Event Format of Chrome, Perfetto and systrace, which can carry ftrace text. */
#ifndef SCHEDLAB_TRACE_JSON_H
#define SCHEDLAB_TRACE_JSON_H

#include "byte_source.h"

/* Judge by the start of the input. */
bool is_trace_event_json(const char *data, size_t size);

/* A source of the string systemTraceEvents. Takes over @json. Returns NULL on failure. */
struct byte_source *trace_json_text(struct byte_source *json);

/* Read the escape whose backslash is at @text. Returns its length, or 0 if it is invalid. */
size_t json_read_escape(const char *text, size_t size, uint32_t *code);

/* Returns the end of what it stored, at most four bytes. */
char *put_utf8(char *out, uint32_t code);

static inline bool is_high_surrogate(uint32_t code)
{
	return code >= 0xd800 && code < 0xdc00;
}

#endif /* SCHEDLAB_TRACE_JSON_H */
