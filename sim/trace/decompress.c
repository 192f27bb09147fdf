// SPDX-License-Identifier: GPL-2.0-only
#include "decompress.h"

#include <lzma.h>
#include <string.h>
#include <sys/param.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "trace_fail.h"

#define GZIP_WINDOW_BITS (MAX_WBITS + 16) /* the 16 selects gzip's framing */
#define ZSTD_WINDOW_LOG	 27 /* 128 MiB, enough for "zstd --ultra -22" and "zstd --long" */
#define XZ_MEMORY	 (UINT64_C(1) << ZSTD_WINDOW_LOG) /* "xz -9" needs half of it */
#define LONGEST_MAGIC	 5

#define HINT_TRUNCATED "Copy the file again, or unpack it to keep the part that is there."

struct decompressor {
	struct byte_source source;
	const struct codec *codec;
	bool inside_frame; /* the input must not end here */
	union {
		z_stream zlib;
		lzma_stream xz;
		ZSTD_DCtx *zstd;
	};
};

struct codec {
	const char *name;
	const char *magic;
	bool (*start)(struct decompressor *unpacker);
	/* Unpack some of the window below. Returns the size of the output, or -1. */
	ssize_t (*step)(struct decompressor *unpacker, char *out, size_t size);
	void (*end)(struct decompressor *unpacker);
};

static ssize_t fail(struct decompressor *unpacker, const char *hint, const char *cause)
{
	trace_fail(unpacker->source.error, 0, hint, "cannot unpack the %s data: %s",
		   unpacker->codec->name, cause);
	return -1;
}

static bool gzip_start(struct decompressor *unpacker)
{
	return inflateInit2(&unpacker->zlib, GZIP_WINDOW_BITS) == Z_OK;
}

static bool zlib_start(struct decompressor *unpacker)
{
	return inflateInit(&unpacker->zlib) == Z_OK;
}

static ssize_t zlib_step(struct decompressor *unpacker, char *out, size_t size)
{
	struct byte_source *in = unpacker->source.below;
	z_stream *stream = &unpacker->zlib;
	int status;

	stream->next_in = (const unsigned char *)in->next;
	stream->avail_in = MIN(in->avail, BYTE_SOURCE_WINDOW);
	stream->next_out = (unsigned char *)out;
	stream->avail_out = size;
	status = inflate(stream, Z_NO_FLUSH);
	if (status != Z_OK && status != Z_BUF_ERROR && status != Z_STREAM_END)
		return fail(unpacker, status == Z_MEM_ERROR ? HINT_MEMORY : HINT_DAMAGED,
			    stream->msg ? stream->msg : zError(status));

	byte_source_consume(in, (const char *)stream->next_in - in->next);
	size -= stream->avail_out;
	unpacker->inside_frame = status != Z_STREAM_END;
	if (!unpacker->inside_frame)
		inflateReset(stream);
	return (ssize_t)size;
}

static void zlib_end(struct decompressor *unpacker)
{
	inflateEnd(&unpacker->zlib);
}

static bool xz_start(struct decompressor *unpacker)
{
	return lzma_stream_decoder(&unpacker->xz, XZ_MEMORY, 0) == LZMA_OK;
}

static ssize_t xz_step(struct decompressor *unpacker, char *out, size_t size)
{
	struct byte_source *in = unpacker->source.below;
	lzma_stream *stream = &unpacker->xz;
	lzma_ret status;

	stream->next_in = (const uint8_t *)in->next;
	stream->avail_in = in->avail;
	stream->next_out = (uint8_t *)out;
	stream->avail_out = size;
	status = lzma_code(stream, LZMA_RUN);
	byte_source_consume(in, in->avail - stream->avail_in);
	size -= stream->avail_out;

	unpacker->inside_frame = status != LZMA_STREAM_END;
	if (status == LZMA_MEM_ERROR || (!unpacker->inside_frame && !xz_start(unpacker)))
		return fail(unpacker, HINT_MEMORY, "out of memory");
	if (status == LZMA_MEMLIMIT_ERROR)
		return fail(unpacker, "Unpack it first with: xz -dk FILE",
			    "its dictionary is beyond the limit of 128 MiB");
	if (status != LZMA_OK && status != LZMA_BUF_ERROR && status != LZMA_STREAM_END)
		return fail(unpacker, HINT_DAMAGED, "it is corrupt");
	return (ssize_t)size;
}

static void xz_end(struct decompressor *unpacker)
{
	lzma_end(&unpacker->xz);
}

static bool zstd_start(struct decompressor *unpacker)
{
	unpacker->zstd = ZSTD_createDCtx();
	if (unpacker->zstd)
		ZSTD_DCtx_setParameter(unpacker->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG);
	return unpacker->zstd;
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

static ssize_t zstd_step(struct decompressor *unpacker, char *out, size_t size)
{
	struct byte_source *in = unpacker->source.below;
	ZSTD_inBuffer from = { .src = in->next, .size = in->avail };
	ZSTD_outBuffer to = { .size = size };
	size_t status;

	to.dst = out;
	status = ZSTD_decompressStream(unpacker->zstd, &to, &from);
	if (ZSTD_isError(status))
		return fail(unpacker, zstd_hint(status), ZSTD_getErrorName(status));
	byte_source_consume(in, from.pos);
	unpacker->inside_frame = status != 0;
	return (ssize_t)to.pos;
}

static void zstd_end(struct decompressor *unpacker)
{
	ZSTD_freeDCtx(unpacker->zstd);
}

const struct codec zlib_codec = { "zlib", "x", zlib_start, zlib_step, zlib_end };
static const struct codec gzip_codec = { "gzip", "\x1f\x8b\x08", gzip_start, zlib_step, zlib_end };
static const struct codec xz_codec = { "xz", "\xfd\x37zXZ", xz_start, xz_step, xz_end };
static const struct codec zstd_codec = { "zstd", "\x28\xb5\x2f\xfd", zstd_start, zstd_step,
					 zstd_end };

const struct codec *codec_of(const char *data, size_t size)
{
	uint32_t magic = 0;

	for (size_t i = 0; i < MIN(size, sizeof(magic)); i++)
		magic |= (uint32_t)(unsigned char)data[i] << (8 * i);
	if ((magic & 0xffff) == 0x8b1f)
		return &gzip_codec;
	if (magic == 0x587a37fd)
		return &xz_codec;
	if (magic == ZSTD_MAGICNUMBER ||
	    (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START)
		return &zstd_codec;
	return NULL;
}

/* The headers of levels 1, 6 and 9. That of levels 2 to 5 is "x^", which could be a name. */
bool looks_like_zlib(const char *data, size_t size)
{
	return size >= 2 && data[0] == 'x' && data[1] && strchr("\x01\x9c\xda", data[1]);
}

/* Tapes and xz pad with zeros, and a shell ends with a newline. */
static bool skip_padding(struct byte_source *in)
{
	while (byte_source_peek(in, LONGEST_MAGIC)) {
		if (!in->avail || (*in->next && *in->next != '\r' && *in->next != '\n'))
			return true;
		byte_source_consume(in, 1);
	}
	return false;
}

/* A frame whose signature is damaged or cut short must fail, and not pass for other bytes. */
static bool resembles_frame(const struct codec *codec, const char *data, size_t size)
{
	size_t compared = MIN(size, strlen(codec->magic)), same = 0;

	if (codec == &zlib_codec)
		return looks_like_zlib(data, size);
	for (size_t i = 0; i < compared; i++)
		same += data[i] == codec->magic[i];
	return 2 * same > compared || codec_of(data, size) == codec;
}

static ssize_t leave_out_rest(struct byte_source *source)
{
	int64_t rest = byte_source_skip_rest(source->below);

	source->trailing_bytes = MAX(rest, 0);
	return MIN(rest, 0);
}

static ssize_t decompressor_read(struct byte_source *source, char *out, size_t size)
{
	struct decompressor *unpacker = (struct decompressor *)source;
	struct byte_source *in = source->below;

	while (unpacker->inside_frame ? byte_source_peek(in, 1) : skip_padding(in)) {
		bool starved = !in->avail;
		ssize_t got;

		if (!unpacker->inside_frame &&
		    !resembles_frame(unpacker->codec, in->next, in->avail))
			return leave_out_rest(source);
		/* Even with no input left, the library may hold output. */
		got = unpacker->codec->step(unpacker, out, size);
		if (got)
			return got;
		if (starved && unpacker->inside_frame) {
			trace_fail(source->error, 0, HINT_TRUNCATED, "the %s data is truncated",
				   unpacker->codec->name);
			break;
		}
	}
	return -1;
}

static void decompressor_release(struct byte_source *source)
{
	struct decompressor *unpacker = (struct decompressor *)source;

	unpacker->codec->end(unpacker);
}

struct byte_source *decompress(struct byte_source *packed, const struct codec *codec)
{
	static const struct byte_source_ops ops = {
		.read = decompressor_read,
		.release = decompressor_release,
	};
	struct decompressor *unpacker = byte_source_stack(packed, &ops, sizeof(*unpacker));

	if (!unpacker)
		return NULL;
	unpacker->codec = codec;
	unpacker->inside_frame = true;
	if (codec->start(unpacker))
		return &unpacker->source;
	fail(unpacker, HINT_MEMORY, "out of memory");
	byte_source_close(&unpacker->source);
	return NULL;
}
