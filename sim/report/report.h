/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What every command shares: exit codes, errors, option values and the terminal.
 * Tables are in report_table.h and JSON in report_json.h. For one thread only.
 * When memory runs out, these functions say so and exit.
 */
#ifndef SCHEDLAB_REPORT_H
#define SCHEDLAB_REPORT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

#define REPORT_PRINTF(fmt, args) __attribute__((format(printf, fmt, args)))

enum report_status {
	STATUS_OK = 0,
	STATUS_FAILED = 1, /* a violation or a failed test */
	STATUS_BAD_INPUT = 2, /* or bad usage, or output that could not be written */
	STATUS_INCOMPLETE = 3, /* a limit cut the search short */
};

/*
 * Print "schedlab: MESSAGE" on stderr, and under it @hint, the next step, unless
 * that is NULL. Both are made printable. Returns STATUS_BAD_INPUT.
 */
int report_error(const char *hint, const char *fmt, ...) REPORT_PRINTF(2, 3);

/*
 * Report what getopt_long() refused, given the '?' or ':' that it returned. Its
 * option string must start with ':'. Returns STATUS_BAD_INPUT.
 */
int report_bad_option(const char *command, int result, char *const argv[]);

/*
 * Parse the value of @option: decimal digits and nothing else, in @min..@max.
 * Otherwise report the error and return false.
 */
bool report_parse_number(const char *option, const char *text, uint64_t min, uint64_t max,
			 uint64_t *value);

/* Flush stdout. Returns @status, or STATUS_BAD_INPUT after reporting that a write failed. */
int report_finish(int status);

/* Returns @allocation, unless it is NULL. */
void *report_need(void *allocation) __attribute__((returns_nonnull));

/* Like asprintf(). The caller frees the result. */
char *report_format(const char *fmt, ...) REPORT_PRINTF(1, 2) __attribute__((returns_nonnull));

enum report_style {
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_GOOD,
	STYLE_BAD,
};

/* True for a terminal that understands escape sequences. */
bool report_is_terminal(FILE *stream);

/* The escape sequence for @style; "" off a terminal and under NO_COLOR. */
const char *report_style(FILE *stream, enum report_style style);

/*
 * Show a passing line on stderr, if that is a terminal, at most ten times a
 * second. End it before printing anything; report_error() does so by itself.
 */
void report_progress(const char *fmt, ...) REPORT_PRINTF(1, 2);
void report_progress_end(void);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_REPORT_H */
