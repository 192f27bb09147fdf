/* SPDX-License-Identifier: GPL-2.0-only */
/* The Trace Event Format of Chrome, Perfetto and systrace, which can carry ftrace text. */
#ifndef SCHEDLAB_TRACE_JSON_H
#define SCHEDLAB_TRACE_JSON_H

#include "byte_source.h"

/* Judge by the start of the input. */
bool is_trace_event_json(const char *data, size_t size);

/* A source of the string systemTraceEvents. Takes over @json. Returns NULL on failure. */
struct byte_source *trace_json_text(struct byte_source *json);

#endif /* SCHEDLAB_TRACE_JSON_H */
