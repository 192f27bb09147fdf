/* SPDX-License-Identifier: GPL-2.0-only */
/* Bytes that are appended and later read back. All but the newest go to a temporary file. */
#ifndef SCHEDLAB_SPOOL_H
#define SCHEDLAB_SPOOL_H

#include <stdio.h>

#include "trace_reader.h"

#define SPOOL_MEMORY (2 * (size_t)TRACE_MAX_LINE)

/* Starts zeroed, but for @memory. */
struct spool {
	bool has_file;
	int fd;
	uint64_t in_file; /* the bytes before those in @memory */
	uint64_t size;
	char memory[SPOOL_MEMORY];
};

/* Add @size bytes, at most SPOOL_MEMORY, for the caller to fill. Returns NULL and errno if full. */
char *spool_append(struct spool *spool, size_t size);

/* Returns NULL if the byte at @offset has gone to the file. */
char *spool_in_memory(struct spool *spool, uint64_t offset);

/* A buffered stream of the bytes from @offset on, for the caller to close; or NULL. */
FILE *spool_open(struct spool *spool, uint64_t offset);

void spool_clear(struct spool *spool);

#endif /* SCHEDLAB_SPOOL_H */
