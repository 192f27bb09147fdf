/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records the whole machine into a tracefs instance of its own, which disturbs no
 * other user of tracing. The buffers are read only after the recording has
 * stopped, so that the reader is not part of the load.
 *
 * Call open, start, stop, copy and close, in that order. A function that returns
 * false has filled in @problem and @hint; close is due even then.
 */
#ifndef SCHEDLAB_RECORDER_H
#define SCHEDLAB_RECORDER_H

#include <stdint.h>
#include <stdio.h>

#include "sources.h"

#define RECORDER_MAX_BUFFER_MB 16384

enum source_state {
	SOURCE_MISSING,
	SOURCE_TRACEPOINT,
	SOURCE_PROBE,
};

struct recorder {
	int root, instance; /* directories, or -1 */
	char name[32]; /* of the instance, and of its group of probes */
	unsigned int cpus;
	uint64_t buffer_mb; /* for each CPU */
	enum source_state sources[MAX_SOURCES];
	uint64_t events, lost; /* once stopped */
	char problem[256];
	const char *hint;
};

/* With @buffer_mb 0, the buffers get an eighth of the free memory, and at most 128 MB each. */
bool recorder_open(struct recorder *recorder, uint64_t buffer_mb);
bool recorder_start(struct recorder *recorder);
bool recorder_stop(struct recorder *recorder);
bool recorder_copy(struct recorder *recorder, FILE *output);
void recorder_close(struct recorder *recorder);

/* Is this source missing, and is that worth saying? */
static inline bool recorder_lacks(const struct recorder *recorder, size_t source)
{
	return recorder->sources[source] == SOURCE_MISSING && record_sources[source].without;
}

#endif /* SCHEDLAB_RECORDER_H */
