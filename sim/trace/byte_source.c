// SPDX-License-Identifier: GPL-2.0-only
#include "byte_source.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace_fail.h"

#define HINT_PATH   "Name a readable trace file, or - for standard input."
#define HINT_TMPDIR "Name the unpacked file itself, or set TMPDIR to a folder with room for it."

struct file_source {
	struct byte_source source;
	int fd;
};

static void *create(const struct byte_source_ops *ops, size_t size, struct trace_error *error)
{
	struct byte_source *source = calloc(1, size);

	if (!source) {
		trace_fail(error, 0, HINT_MEMORY, "out of memory");
		return NULL;
	}
	source->ops = ops;
	source->error = error;
	source->next = source->buffer;
	return source;
}

void *byte_source_stack(struct byte_source *below, const struct byte_source_ops *ops, size_t size)
{
	struct byte_source *source = create(ops, size, below->error);

	if (source)
		source->below = below;
	else
		byte_source_close(below);
	return source;
}

static ssize_t read_beyond_window(struct byte_source *source, char *out, size_t size)
{
	ssize_t got = source->ended ? 0 : source->ops->read(source, out, size);

	source->ended = got == 0;
	return got;
}

bool byte_source_peek(struct byte_source *source, size_t wanted)
{
	while (source->avail < wanted && !source->ended) {
		ssize_t got;

		source->next = memmove(source->buffer, source->next, source->avail);
		got = read_beyond_window(source, source->buffer + source->avail,
					 BYTE_SOURCE_WINDOW - source->avail);
		if (got < 0)
			return false;
		source->avail += got;
	}
	return true;
}

ssize_t byte_source_read(struct byte_source *source, char *out, size_t size)
{
	if (!source->avail)
		return read_beyond_window(source, out, size);
	size = MIN(size, source->avail);
	memcpy(out, source->next, size);
	byte_source_consume(source, size);
	return (ssize_t)size;
}

int64_t byte_source_skip_rest(struct byte_source *source)
{
	int64_t skipped = 0;

	while (byte_source_peek(source, 1)) {
		if (!source->avail)
			return skipped;
		skipped += (int64_t)source->avail;
		byte_source_consume(source, source->avail);
	}
	return -1;
}

void byte_source_close(struct byte_source *source)
{
	while (source) {
		struct byte_source *below = source->below;

		if (source->ops && source->ops->release)
			source->ops->release(source);
		free(source);
		source = below;
	}
}

static int fd_of(const struct byte_source *source)
{
	return ((const struct file_source *)source)->fd;
}

static ssize_t file_read(struct byte_source *source, char *out, size_t size)
{
	ssize_t got = TEMP_FAILURE_RETRY(read(fd_of(source), out, size));

	if (got < 0)
		trace_fail(source->error, 0, HINT_PATH, "cannot read: %s", strerror(errno));
	return got;
}

static void file_release(struct byte_source *source)
{
	if (fd_of(source) >= 0)
		close(fd_of(source));
}

static const struct byte_source_ops file_ops = { .read = file_read, .release = file_release };

struct byte_source *byte_source_open(const char *path, struct trace_error *error)
{
	struct file_source *file = create(&file_ops, sizeof(*file), error);

	if (!file)
		return NULL;
	file->fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
					    open(path, O_RDONLY | O_CLOEXEC);
	if (file->fd >= 0)
		return &file->source;
	trace_fail(error, 0, HINT_PATH, "cannot open: %s", strerror(errno));
	byte_source_close(&file->source);
	return NULL;
}

struct byte_source *byte_source_open_memory(const void *data, size_t size,
					    struct trace_error *error)
{
	struct byte_source *source = create(NULL, sizeof(*source), error);

	if (!source)
		return NULL;
	if (size)
		source->next = data;
	source->avail = size;
	source->ended = true;
	return source;
}

bool write_whole(int fd, const char *data, size_t size)
{
	while (size) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, data, size));

		if (written < 0)
			return false;
		data += written;
		size -= written;
	}
	return true;
}

/* Standard input can be a file of which someone else has read a part. */
static bool is_whole_file(const struct byte_source *source)
{
	struct stat status;

	return source->ops == &file_ops && fstat(fd_of(source), &status) == 0 &&
	       S_ISREG(status.st_mode) && lseek(fd_of(source), 0, SEEK_CUR) == (off_t)source->avail;
}

int open_nameless_file(void)
{
	const char *folder = getenv("TMPDIR");
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/schedlab-XXXXXX", folder && *folder ? folder : P_tmpdir);
	fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0)
		unlink(path);
	return fd;
}

static bool copy_to(struct byte_source *source, int fd)
{
	while (byte_source_peek(source, 1)) {
		if (!source->avail)
			return true;
		if (!write_whole(fd, source->next, source->avail))
			break;
		byte_source_consume(source, source->avail);
	}
	return false;
}

int byte_source_as_file(struct byte_source *source)
{
	bool whole = is_whole_file(source);
	int fd = whole ? fcntl(fd_of(source), F_DUPFD_CLOEXEC, 0) : open_nameless_file();

	if (fd >= 0 && (whole || copy_to(source, fd)) && lseek(fd, 0, SEEK_SET) == 0)
		return fd;
	trace_fail(source->error, 0, HINT_TMPDIR, "cannot make a temporary copy: %s",
		   strerror(errno));
	if (fd >= 0)
		close(fd);
	return -1;
}
