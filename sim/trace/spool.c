// SPDX-License-Identifier: GPL-2.0-only
#include "spool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "byte_source.h"

struct cursor {
	struct spool *spool;
	uint64_t offset;
};

static bool move_to_file(struct spool *spool)
{
	if (!spool->has_file)
		spool->fd = open_nameless_file();
	spool->has_file = spool->fd >= 0;
	if (!spool->has_file ||
	    !write_whole(spool->fd, spool->memory, spool->size - spool->in_file))
		return false;
	spool->in_file = spool->size;
	return true;
}

char *spool_append(struct spool *spool, size_t size)
{
	if (spool->size - spool->in_file + size > SPOOL_MEMORY && !move_to_file(spool))
		return NULL;
	spool->size += size;
	return spool_in_memory(spool, spool->size - size);
}

char *spool_in_memory(struct spool *spool, uint64_t offset)
{
	return offset < spool->in_file ? NULL : spool->memory + (offset - spool->in_file);
}

static ssize_t cursor_read(void *cookie, char *out, size_t size)
{
	struct cursor *cursor = cookie;
	struct spool *spool = cursor->spool;
	const char *memory = spool_in_memory(spool, cursor->offset);
	ssize_t got = (ssize_t)MIN(size, (memory ? spool->size : spool->in_file) - cursor->offset);

	if (memory)
		memcpy(out, memory, got);
	else
		got = TEMP_FAILURE_RETRY(pread(spool->fd, out, got, (off_t)cursor->offset));
	cursor->offset += MAX(got, 0);
	return got;
}

static int cursor_close(void *cookie)
{
	free(cookie);
	return 0;
}

FILE *spool_open(struct spool *spool, uint64_t offset)
{
	const cookie_io_functions_t functions = { .read = cursor_read, .close = cursor_close };
	struct cursor *cursor = malloc(sizeof(*cursor));
	FILE *stream;

	if (!cursor)
		return NULL;
	*cursor = (struct cursor){ spool, offset };
	stream = fopencookie(cursor, "r", functions);
	if (!stream)
		free(cursor);
	return stream;
}

void spool_clear(struct spool *spool)
{
	if (spool->has_file)
		close(spool->fd);
	spool->has_file = false;
	spool->in_file = spool->size = 0;
}
