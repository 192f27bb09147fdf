/* SPDX-License-Identifier: GPL-2.0-only */
/* The bytes of a file, a pipe or a buffer, with gzip or zstd compression undone. */
#ifndef SCHEDLAB_BYTE_SOURCE_H
#define SCHEDLAB_BYTE_SOURCE_H

#include <sys/types.h>

#include "trace_reader.h"

struct byte_source;

/* These return NULL on failure. Every failure, now or later, is described in @error. */
struct byte_source *byte_source_open(const char *path, struct trace_error *error);
struct byte_source *byte_source_open_memory(const void *data, size_t size,
					    struct trace_error *error);

/* Returns the number of bytes stored, 0 at the end or -1 on failure. @size must fit an int. */
ssize_t byte_source_read(struct byte_source *source, char *out, size_t size);

void byte_source_close(struct byte_source *source);

#endif /* SCHEDLAB_BYTE_SOURCE_H */
