/* SPDX-License-Identifier: GPL-2.0-only */
/* Recognises the formats that are not read, so that each is refused by name. */
#ifndef SCHEDLAB_FOREIGN_FORMAT_H
#define SCHEDLAB_FOREIGN_FORMAT_H

#include "trace_reader.h"

struct foreign_format {
	const char *name;
	const char *hint;
};

extern const struct foreign_format foreign_json;

/* Judge by the start of the input. Like the next, returns NULL for no known format. */
const struct foreign_format *foreign_format_of_bytes(const char *data, size_t size);

/* Judge by a line that comes before any event. */
const struct foreign_format *foreign_format_of_line(const char *line);

/* Judge by the start of the input, which may have a byte-order mark and comments. */
bool looks_like_json(const char *data, size_t size);

/* Returns false. */
bool foreign_format_refuse(const struct foreign_format *format, struct trace_error *error,
			   uint64_t line);

#endif /* SCHEDLAB_FOREIGN_FORMAT_H */
