// SPDX-License-Identifier: GPL-2.0-only
/* The first broken rule is kept, since later ones tend to be its consequences. */
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <violation.h>

static pthread_mutex_t report_lock = PTHREAD_MUTEX_INITIALIZER;
static struct env_violation first;
static void (*fatal_handler)(void);

void env_violation(const char *invariant, const char *fmt, ...)
{
	va_list args;

	pthread_mutex_lock(&report_lock);
	if (!first.invariant) {
		va_start(args, fmt);
		vsnprintf(first.detail, sizeof(first.detail), fmt, args);
		va_end(args);
		__atomic_store_n(&first.invariant, invariant, __ATOMIC_RELEASE);
	}
	pthread_mutex_unlock(&report_lock);
}

const struct env_violation *env_first_violation(void)
{
	return __atomic_load_n(&first.invariant, __ATOMIC_ACQUIRE) ? &first : NULL;
}

void env_clear_violation(void)
{
	first.invariant = NULL;
}

void env_set_fatal_handler(void (*handler)(void))
{
	fatal_handler = handler;
}

void env_fatal(const char *invariant, const char *detail)
{
	env_violation(invariant, "%s", detail);
	if (fatal_handler)
		fatal_handler();
	fprintf(stderr, "schedlab: %s: %s\n", first.invariant, first.detail);
	abort();
}
