/* SPDX-License-Identifier: GPL-2.0-only */
/* Recognises compression and binary formats by their content, and gets at the text inside. */
#ifndef SCHEDLAB_UNWRAP_H
#define SCHEDLAB_UNWRAP_H

#include "byte_source.h"

/*
 * Takes over @source, which may be NULL after a failure. Returns a source of
 * text with a full window, or NULL on failure. Sets *@format if a wrapper names it.
 */
struct byte_source *unwrap(struct byte_source *source, const char **format);

#endif /* SCHEDLAB_UNWRAP_H */
