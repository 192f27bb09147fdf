/* SPDX-License-Identifier: GPL-2.0-only */
/* The small files of tracefs, below an open directory. On failure, errno says why. */
#ifndef SCHEDLAB_RECORD_TRACEFS_H
#define SCHEDLAB_RECORD_TRACEFS_H

#include <stdbool.h>
#include <stdio.h>

/* Returns tracefs's top directory, or -1. */
int tracefs_open(void);

/* Never truncates: for kprobe_events, that would remove everybody's probes. */
__attribute__((format(printf, 3, 4))) bool tracefs_write(int dir, const char *path, const char *fmt,
							 ...);

FILE *tracefs_read(int dir, const char *path);

#endif /* SCHEDLAB_RECORD_TRACEFS_H */
