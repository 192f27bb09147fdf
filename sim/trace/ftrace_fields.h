/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of the events that are decoded, as the kernel or a tool words them, or raw. */
#ifndef SCHEDLAB_FTRACE_FIELDS_H
#define SCHEDLAB_FTRACE_FIELDS_H

#include "scan.h"

#define AFFINITY_MARKER "affinity pid="

struct ftrace_decoder {
	const char *name;
	size_t name_length;
	enum trace_event_type type;
	/* Fills the union of an @event whose other members are set. */
	void (*decode)(struct scan *scan, struct trace_event *event);
	/* An ending that no cut can leave, with '#' for any hex digit; or NULL. */
	const char *whole_ending;
	/* As @decode, for a plugin's wording where that has no keys; or NULL. */
	void (*decode_reworded)(struct scan *scan, struct trace_event *event);
};

/* Returns NULL for an event that is only counted. */
const struct ftrace_decoder *ftrace_find_decoder(const char *name, size_t length);

/* Fill @event from the rest of the line, or leave a fault in @scan. */
void ftrace_decode(const struct ftrace_decoder *decoder, struct scan *scan,
		   struct trace_event *event);

/* Does the text that gave @event show that it is whole, though its newline is missing? */
bool ftrace_fields_are_whole(const struct ftrace_decoder *decoder, const char *start,
			     const char *end, const struct trace_event *event);

#endif /* SCHEDLAB_FTRACE_FIELDS_H */
