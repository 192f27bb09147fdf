/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stream of bytes that can be looked at before it is read. A file or a buffer
 * is at the bottom, and each decompressor or converter is a source on top of it.
 */
#ifndef SCHEDLAB_BYTE_SOURCE_H
#define SCHEDLAB_BYTE_SOURCE_H

#include <sys/types.h>

#include "trace_reader.h"

#define BYTE_SOURCE_WINDOW 65536

struct byte_source;

struct byte_source_ops {
	/* As byte_source_read(), for what lies beyond the window. */
	ssize_t (*read)(struct byte_source *source, char *out, size_t size);
	/* Let go of all but the source's own memory and the source below. May be NULL. */
	void (*release)(struct byte_source *source);
	bool is_sorted; /* it gives events in time order */
};

/* The first member of each kind of source. */
struct byte_source {
	const struct byte_source_ops *ops;
	struct trace_error *error; /* describes every failure, now or later */
	struct byte_source *below; /* owned; or NULL */
	const char *next; /* the window: bytes that were peeked at, and not yet consumed */
	size_t avail;
	bool ended; /* nothing lies beyond the window */
	uint64_t trailing_bytes; /* of the source below, that were no part of this one */
	char buffer[BYTE_SOURCE_WINDOW];
};

/* These return NULL on failure. */
struct byte_source *byte_source_open(const char *path, struct trace_error *error);
struct byte_source *byte_source_open_memory(const void *data, size_t size,
					    struct trace_error *error);

/* A zeroed source of @size bytes that takes over @below, even if it fails. */
void *byte_source_stack(struct byte_source *below, const struct byte_source_ops *ops, size_t size);

/* Have @wanted bytes in the window, or all that are left. At most BYTE_SOURCE_WINDOW. */
bool byte_source_peek(struct byte_source *source, size_t wanted);

static inline void byte_source_consume(struct byte_source *source, size_t size)
{
	source->next += size;
	source->avail -= size;
}

/* Returns the number of bytes stored, 0 at the end or -1 on failure. @size must fit an int. */
ssize_t byte_source_read(struct byte_source *source, char *out, size_t size);

/* Returns the number of bytes that were left, or -1 on failure. */
int64_t byte_source_skip_rest(struct byte_source *source);

/*
 * For formats that need seeking: a descriptor, which the caller closes, of a
 * file that holds all of an unread @source. Unless that is a plain file
 * already, it is copied to one without a name. Returns -1 on failure.
 */
int byte_source_as_file(struct byte_source *source);

/* Closes those below too. Accepts NULL. */
void byte_source_close(struct byte_source *source);

/* In TMPDIR. Returns -1 with errno set on failure. */
int open_nameless_file(void);

/* Like write(), but all of it. Returns false with errno set. */
bool write_whole(int fd, const char *data, size_t size);

#endif /* SCHEDLAB_BYTE_SOURCE_H */
