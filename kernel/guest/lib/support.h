/* SPDX-License-Identifier: GPL-2.0-only */
/* What every guest program needs: TAP, errors, arguments, small files and the time. */
#ifndef GUEST_SUPPORT_H
#define GUEST_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>
#include <time.h>

#define ARRAY_SIZE(array) ((int)(sizeof(array) / sizeof((array)[0])))

#define USEC INT64_C(1000)
#define MSEC (1000 * USEC)
#define SEC  (1000 * MSEC)
#define HOUR (3600 * SEC)

#define EXIT_USAGE 2
#define EXIT_SKIP  4

/* A case begins, then passes or skips. The first failure ends the program, from any thread. */
void tap_plan(int cases);
void tap_begin(const char *name);
void tap_pass(void);
void tap_skip(const char *reason);
/* In place of the plan. */
_Noreturn void skip_all(const char *reason);
__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);
_Noreturn void fail_with_errno(const char *what);

static inline void need(bool ok, const char *what)
{
	if (!ok)
		fail_with_errno(what);
}

_Noreturn void usage(const char *synopsis);
/* The whole number above 0 in @text. Anything else shows @synopsis. */
long number_argument(const char *text, const char *synopsis);

/* Without the final newline. */
void read_text(const char *path, char *text, size_t size);
void write_text(const char *path, const char *text);

/* Run a program to its end, and return its exit code as a shell would. */
int run_program(char **argv);
#define ANY_CHILD (-1)
int wait_for_child(pid_t pid);

int64_t now(clockid_t clock);
struct timespec to_timespec(int64_t ns);

#endif
