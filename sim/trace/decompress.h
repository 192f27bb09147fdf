/* SPDX-License-Identifier: GPL-2.0-only */
/* Byte sources that undo gzip, xz, zstd and the zlib stream of "atrace -z". */
#ifndef SCHEDLAB_DECOMPRESS_H
#define SCHEDLAB_DECOMPRESS_H

#include "byte_source.h"

struct codec;

extern const struct codec zlib_codec;

/* Judge by the start of the data. Returns NULL if it is not compressed in a known way. */
const struct codec *codec_of(const char *data, size_t size);

/* A bare zlib stream has too weak a signature for codec_of(). */
bool looks_like_zlib(const char *data, size_t size);

/* Takes over @packed. Returns NULL on failure. */
struct byte_source *decompress(struct byte_source *packed, const struct codec *codec);

#endif /* SCHEDLAB_DECOMPRESS_H */
