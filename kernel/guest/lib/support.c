// SPDX-License-Identifier: GPL-2.0-only
#define _GNU_SOURCE
#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *current_case;
static int case_number;

void tap_plan(int cases)
{
	setlinebuf(stdout);
	printf("TAP version 13\n1..%d\n", cases);
}

void skip_all(const char *reason)
{
	printf("1..0 # SKIP %s\n", reason);
	exit(EXIT_SKIP);
}

void tap_begin(const char *name)
{
	current_case = name;
	case_number++;
}

void tap_pass(void)
{
	printf("ok %d %s\n", case_number, current_case);
	current_case = NULL;
}

void tap_skip(const char *reason)
{
	printf("ok %d %s # SKIP %s\n", case_number, current_case, reason);
	current_case = NULL;
}

void fail(const char *format, ...)
{
	FILE *stream = current_case ? stdout : stderr;
	va_list arguments;

	/* Never unlocked: a second thread that fails waits here for the exit. */
	flockfile(stream);
	fprintf(stream, "# %s: ", program_invocation_short_name);
	va_start(arguments, format);
	vfprintf(stream, format, arguments);
	va_end(arguments);
	fputc('\n', stream);
	if (current_case)
		printf("not ok %d %s\n", case_number, current_case);
	_exit(EXIT_FAILURE);
}

void fail_with_errno(const char *what)
{
	fail("%s: %s", what, strerror(errno));
}

void usage(const char *synopsis)
{
	fprintf(stderr, "usage: %s %s\n", program_invocation_short_name, synopsis);
	exit(EXIT_USAGE);
}

long number_argument(const char *text, const char *synopsis)
{
	char *end;
	long long value = strtoll(text, &end, 10);

	if (*end || value < 1 || value > INT32_MAX)
		usage(synopsis);
	return value;
}

void read_text(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length;

	need(fd >= 0, path);
	length = read(fd, text, size - 1);
	need(length >= 0, path);
	close(fd);
	if (length && text[length - 1] == '\n')
		length--;
	text[length] = '\0';
}

void write_text(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 || write(fd, text, strlen(text)) < 0)
		fail("cannot write '%s' to %s: %s", text, path, strerror(errno));
	close(fd);
}

int wait_for_child(pid_t pid)
{
	int status;

	need(waitpid(pid, &status, 0) > 0, "waitpid");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int run_program(char **argv)
{
	pid_t pid = fork();

	need(pid >= 0, "fork");
	if (!pid) {
		execv(argv[0], argv);
		fail_with_errno(argv[0]);
	}
	return wait_for_child(pid);
}

int64_t now(clockid_t clock)
{
	struct timespec time;

	need(!clock_gettime(clock, &time), "clock_gettime");
	return time.tv_sec * SEC + time.tv_nsec;
}

struct timespec to_timespec(int64_t ns)
{
	return (struct timespec){ .tv_sec = ns / SEC, .tv_nsec = ns % SEC };
}
