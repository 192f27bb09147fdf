/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An output file that is written whole or not at all. Until it is committed, its
 * bytes are in a file without a name, so even a kill leaves nothing behind.
 */
#ifndef SCHEDLAB_REPORT_FILE_H
#define SCHEDLAB_REPORT_FILE_H

#include "report.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Starts zeroed, but for @option and @path. If @path is NULL, every call succeeds idly. */
struct report_file {
	const char *option; /* that named it */
	const char *path; /* "-" is standard output */
	FILE *stream; /* write here */
	char *target; /* @path without symbolic links; NULL unless it is a regular file */
	bool is_stdout;
};

/*
 * Open @count files, none of which may be another of them or @input. That is a
 * path, "-" for standard input, or NULL. Here and below, a failure is reported.
 */
bool report_files_open(struct report_file *files, size_t count, const char *input);

/* Put them all in place. None is, unless each was written without an error. */
bool report_files_commit(struct report_file *files, size_t count);
void report_files_close(struct report_file *files, size_t count);

/* A file without a name in $TMPDIR, for reading and writing, or NULL. */
FILE *report_scratch_file(void);
bool report_scratch_is_whole(FILE *scratch);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_REPORT_FILE_H */
