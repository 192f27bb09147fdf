/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A byte source that is the text which a child process makes of a binary file.
 * The child runs other people's code on bytes that may be damaged. If it
 * crashes, spins or swells, that is an error in the input like any other.
 */
#ifndef SCHEDLAB_CONVERTER_H
#define SCHEDLAB_CONVERTER_H

#include "byte_source.h"

#define CONVERTER_MEMORY (UINT64_C(4) << 30)

struct converter {
	const char *name; /* of the library or program */
	const char *hint; /* for when it fails */
	unsigned int patience; /* the seconds of CPU time that it may take between two writes */
	/*
	 * Runs in the child, with the file as its standard input, and writes the
	 * text to @out. Returns true once that is complete. After a failure, the
	 * last line of its standard output and error is shown as the cause.
	 */
	bool (*convert)(int out);
};

extern const struct converter trace_dat_converter, perf_data_converter;

/* Takes over @binary. Returns NULL on failure. */
struct byte_source *converter_start(struct byte_source *binary, const struct converter *converter);

#endif /* SCHEDLAB_CONVERTER_H */
