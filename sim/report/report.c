// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "report.h"
#include "report_text.h"

#define PROGRESS_PERIOD_MS 100
#define ERASE_LINE	   "\r\033[K"
/* A line that wrapped could not be erased. */
#define WITHOUT_WRAP(text) "\033[?7l" text "\033[?7h"

static bool progress_shown;

void *report_need(void *allocation)
{
	if (allocation)
		return allocation;
	report_progress_end();
	fputs("schedlab: out of memory\n", stderr);
	exit(STATUS_BAD_INPUT);
}

char *report_format(const char *fmt, ...)
{
	va_list args;
	char *text;

	va_start(args, fmt);
	text = report_vformat(fmt, args);
	va_end(args);
	return text;
}

static void print_error_line(const char *prefix, const char *text)
{
	char *printable = report_printable(text);

	fprintf(stderr, "%s%s\n", prefix, printable);
	free(printable);
}

int report_error(const char *hint, const char *fmt, ...)
{
	va_list args;
	char *message;

	va_start(args, fmt);
	message = report_vformat(fmt, args);
	va_end(args);

	report_progress_end();
	print_error_line("schedlab: ", message);
	if (hint)
		print_error_line("  ", hint);
	free(message);
	return STATUS_BAD_INPUT;
}

int report_bad_option(const char *command, int result, char *const argv[])
{
	char *hint = report_format("For the options, run: schedlab %s --help", command);
	const char *word = argv[optind - 1];
	bool is_long = strncmp(word, "--", 2) == 0;

	if (result == ':')
		report_error(hint, "%s needs a value", word);
	else if (is_long && !optopt)
		report_error(hint, "unknown or ambiguous option '%s'", word);
	else if (is_long && strchr(word, '=') && (optopt > UINT8_MAX || optopt == word[2]))
		report_error(hint, "%.*s takes no value", (int)strcspn(word, "="), word);
	else
		report_error(hint, "unknown option '-%c'", optopt);
	free(hint);
	return STATUS_BAD_INPUT;
}

bool report_parse_number(const char *option, const char *text, uint64_t min, uint64_t max,
			 uint64_t *value)
{
	/* strtoull() alone would accept spaces, a sign and trailing text. */
	if (text[0] && !text[strspn(text, "0123456789")]) {
		unsigned long long number;

		errno = 0;
		number = strtoull(text, NULL, 10);
		if (!errno && number >= min && number <= max) {
			*value = number;
			return true;
		}
	}
	report_error(NULL, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
		     option, min, max, text);
	return false;
}

int report_finish(int status)
{
	report_progress_end();
	if (fflush(stdout))
		return report_error(NULL, "cannot write to standard output: %s", strerror(errno));
	if (ferror(stdout))
		return report_error(NULL, "cannot write to standard output");
	return status;
}

bool report_is_terminal(FILE *stream)
{
	const char *term = getenv("TERM");

	return isatty(fileno(stream)) && term && strcmp(term, "dumb") != 0;
}

const char *report_style(FILE *stream, enum report_style style)
{
	static const char *const sequences[] = {
		[STYLE_PLAIN] = "\033[0m",
		[STYLE_BOLD] = "\033[1m",
		[STYLE_GOOD] = "\033[32m",
		[STYLE_BAD] = "\033[31m",
	};
	const char *no_color = getenv("NO_COLOR");

	if ((no_color && no_color[0]) || !report_is_terminal(stream))
		return "";
	return sequences[style];
}

static bool progress_is_due(void)
{
	static int64_t due_ms;
	struct timespec now;
	int64_t now_ms;

	clock_gettime(CLOCK_MONOTONIC, &now);
	now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
	if (now_ms < due_ms)
		return false;
	due_ms = now_ms + PROGRESS_PERIOD_MS;
	return true;
}

void report_progress(const char *fmt, ...)
{
	char *text, *printable;
	va_list args;

	if (!progress_is_due() || !report_is_terminal(stderr))
		return;

	va_start(args, fmt);
	text = report_vformat(fmt, args);
	va_end(args);

	printable = report_printable(text);
	fprintf(stderr, ERASE_LINE WITHOUT_WRAP("%s"), printable);
	progress_shown = true;
	free(printable);
	free(text);
}

void report_progress_end(void)
{
	if (progress_shown)
		fputs(ERASE_LINE, stderr);
	progress_shown = false;
}
