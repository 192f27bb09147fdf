// SPDX-License-Identifier: GPL-2.0-only
#include "byte_source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "trace_fail.h"

#define INPUT_SIZE	 65536
#define MAGIC_SIZE	 4
#define GZIP_WINDOW_BITS (MAX_WBITS + 16) /* the 16 selects gzip's framing */
#define ZSTD_WINDOW_LOG	 27 /* 128 MiB, enough for "zstd --ultra -22" and "zstd --long" */

#define HINT_PATH "Name a readable trace file, or - for standard input."

enum compression {
	PLAIN,
	GZIP,
	ZSTD
};

struct byte_source {
	struct trace_error *error;
	int fd; /* -1 for a memory buffer */
	bool input_ended;
	const unsigned char *next; /* input not yet consumed */
	size_t avail;
	enum compression compression;
	bool inside_frame; /* the input must not end here */
	z_stream gzip;
	ZSTD_DCtx *zstd;
	unsigned char input[INPUT_SIZE];
};

static ssize_t read_file(struct byte_source *source, void *out, size_t size)
{
	ssize_t got;

	if (source->input_ended)
		return 0;
	do {
		got = read(source->fd, out, size);
	} while (got < 0 && errno == EINTR);
	if (got < 0)
		trace_fail(source->error, 0, HINT_PATH, "cannot read: %s", strerror(errno));
	source->input_ended = got == 0;
	return got;
}

/* Have @wanted bytes of input at hand, or all that are left. */
static bool fill_input(struct byte_source *source, size_t wanted)
{
	while (source->avail < wanted && !source->input_ended) {
		ssize_t got;

		memmove(source->input, source->next, source->avail);
		source->next = source->input;
		got = read_file(source, source->input + source->avail, INPUT_SIZE - source->avail);
		if (got < 0)
			return false;
		source->avail += got;
	}
	return true;
}

static void consume(struct byte_source *source, size_t size)
{
	source->next += size;
	source->avail -= size;
}

static ssize_t read_plain(struct byte_source *source, char *out, size_t size)
{
	if (!source->avail)
		return read_file(source, out, size);
	size = MIN(size, source->avail);
	memcpy(out, source->next, size);
	consume(source, size);
	return (ssize_t)size;
}

static ssize_t gzip_step(struct byte_source *source, char *out, size_t size)
{
	z_stream *stream = &source->gzip;
	int status;

	/* Block devices and tapes pad the last member with zeros. */
	while (!source->inside_frame && source->avail && !*source->next)
		consume(source, 1);
	if (!source->inside_frame && !source->avail)
		return 0;

	stream->next_in = source->next;
	stream->avail_in = MIN(source->avail, INPUT_SIZE);
	stream->next_out = (unsigned char *)out;
	stream->avail_out = size;
	status = inflate(stream, Z_NO_FLUSH);
	if (status != Z_OK && status != Z_BUF_ERROR && status != Z_STREAM_END) {
		trace_fail(source->error, 0, status == Z_MEM_ERROR ? HINT_MEMORY : HINT_DAMAGED,
			   "cannot unpack the gzip data: %s",
			   stream->msg ? stream->msg : zError(status));
		return -1;
	}
	consume(source, stream->next_in - source->next);
	size -= stream->avail_out;
	source->inside_frame = status != Z_STREAM_END;
	if (!source->inside_frame)
		inflateReset(stream);
	return (ssize_t)size;
}

static const char *zstd_hint(size_t status)
{
	switch (ZSTD_getErrorCode(status)) {
	case ZSTD_error_frameParameter_windowTooLarge:
		return "Unpack it first with: zstd -d --long=31 FILE";
	case ZSTD_error_memory_allocation:
		return HINT_MEMORY;
	default:
		return HINT_DAMAGED;
	}
}

static ssize_t zstd_step(struct byte_source *source, char *out, size_t size)
{
	ZSTD_inBuffer from = { .src = source->next, .size = source->avail };
	ZSTD_outBuffer to = { .size = size };
	size_t status;

	to.dst = out;
	status = ZSTD_decompressStream(source->zstd, &to, &from);
	if (ZSTD_isError(status)) {
		trace_fail(source->error, 0, zstd_hint(status), "cannot unpack the zstd data: %s",
			   ZSTD_getErrorName(status));
		return -1;
	}
	consume(source, from.pos);
	source->inside_frame = status != 0;
	return (ssize_t)to.pos;
}

static ssize_t read_compressed(struct byte_source *source, char *out, size_t size)
{
	bool gzip = source->compression == GZIP;

	while (fill_input(source, 1)) {
		bool starved = !source->avail;
		ssize_t got;

		if (starved && !source->inside_frame)
			return 0;
		/* Even with no input left, the library may hold output. */
		got = gzip ? gzip_step(source, out, size) : zstd_step(source, out, size);
		if (got)
			return got;
		if (starved && source->inside_frame) {
			trace_fail(
				source->error, 0,
				"Copy the file again, or unpack it to keep the part that is there.",
				"the %s data is truncated", gzip ? "gzip" : "zstd");
			break;
		}
	}
	return -1;
}

ssize_t byte_source_read(struct byte_source *source, char *out, size_t size)
{
	if (source->compression == PLAIN)
		return read_plain(source, out, size);
	return read_compressed(source, out, size);
}

static enum compression compression_of(const unsigned char *data, size_t size)
{
	uint32_t magic = 0;

	for (size_t i = 0; i < MIN(size, MAGIC_SIZE); i++)
		magic |= (uint32_t)data[i] << (8 * i);
	if ((magic & 0xffff) == 0x8b1f)
		return GZIP;
	if (magic == ZSTD_MAGICNUMBER ||
	    (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
		return ZSTD;
	return PLAIN;
}

static bool start_decompressor(struct byte_source *source)
{
	bool started = true;

	if (!fill_input(source, MAGIC_SIZE))
		return false;
	source->compression = compression_of(source->next, source->avail);
	if (source->compression == GZIP) {
		started = inflateInit2(&source->gzip, GZIP_WINDOW_BITS) == Z_OK;
	} else if (source->compression == ZSTD) {
		source->zstd = ZSTD_createDCtx();
		started = source->zstd != NULL;
		if (started)
			ZSTD_DCtx_setParameter(source->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG);
	}
	return started || trace_fail(source->error, 0, HINT_MEMORY, "out of memory");
}

/* Takes over @fd, or reads @data when @fd is -1. */
static struct byte_source *create(int fd, const void *data, size_t size, struct trace_error *error)
{
	struct byte_source *source = calloc(1, sizeof(*source));

	if (!source) {
		if (fd >= 0)
			close(fd);
		trace_fail(error, 0, HINT_MEMORY, "out of memory");
		return NULL;
	}
	source->error = error;
	source->fd = fd;
	source->input_ended = fd < 0;
	source->next = size ? data : source->input;
	source->avail = size;
	if (start_decompressor(source))
		return source;
	byte_source_close(source);
	return NULL;
}

struct byte_source *byte_source_open(const char *path, struct trace_error *error)
{
	int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) :
					  open(path, O_RDONLY | O_CLOEXEC);

	if (fd >= 0)
		return create(fd, NULL, 0, error);
	trace_fail(error, 0, HINT_PATH, "cannot open: %s", strerror(errno));
	return NULL;
}

struct byte_source *byte_source_open_memory(const void *data, size_t size,
					    struct trace_error *error)
{
	return create(-1, data, size, error);
}

void byte_source_close(struct byte_source *source)
{
	if (!source)
		return;
	if (source->compression == GZIP)
		inflateEnd(&source->gzip);
	ZSTD_freeDCtx(source->zstd);
	if (source->fd >= 0)
		close(source->fd);
	free(source);
}
