/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the kit's experiments share. Each takes one sample, and prints it as one line of JSON:
 * whole numbers as they were counted, from which `schedlab compare` derives its figures.
 */
#ifndef KIT_EXPERIMENT_H
#define KIT_EXPERIMENT_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

#include "../../guest/lib/controls.h"
#include "../../guest/lib/support.h"

/* This machine cannot run the experiment. The script records @reason. */
_Noreturn void skip(const char *reason);

/* The number of a CPU in @text. Anything else shows @synopsis. */
int cpu_argument(const char *text, const char *synopsis);

/* With a small stack. Skips if the user may have no more threads. */
pthread_t start_thread(void *(*function)(void *), void *argument);

/* The highest CPU that the caller may use, since interrupts favour the low ones. */
int last_cpu(void);
/*
 * Move the caller to its last CPU, and keep its mm loaded on up to @limit others until the process
 * exits. Returns how many, once they all spin. Skips if there is no other CPU.
 */
int start_spinners(int limit);

struct spread {
	long long median, p99, longest;
};

/* Sorts the @times, of which there is at least one. */
struct spread spread_of(int64_t *times, size_t count);

#endif
