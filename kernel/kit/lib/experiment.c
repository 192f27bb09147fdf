// SPDX-License-Identifier: GPL-2.0-only
#define _GNU_SOURCE
#include "experiment.h"

#include <errno.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define STACK_BYTES (256 << 10)

static sem_t spinning;

void skip(const char *reason)
{
	/* Never unlocked, as in fail(). */
	flockfile(stderr);
	fprintf(stderr, "%s\n", reason);
	_exit(EXIT_SKIP);
}

int cpu_argument(const char *text, const char *synopsis)
{
	return strcmp(text, "0") ? number_argument(text, synopsis) : 0;
}

pthread_t start_thread(void *(*function)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	errno = pthread_create(&thread, &attributes, function, argument);
	if (errno == EAGAIN)
		skip("the limit on threads is too low");
	need(!errno, "pthread_create");
	pthread_attr_destroy(&attributes);
	return thread;
}

/* The highest of the caller's CPUs below @cpu, or -1. */
static int cpu_below(int cpu)
{
	cpu_set_t allowed;

	need(!sched_getaffinity(0, sizeof(allowed), &allowed), "sched_getaffinity");
	while (--cpu >= 0 && !CPU_ISSET(cpu, &allowed))
		;
	return cpu;
}

int last_cpu(void)
{
	return cpu_below(CPU_SETSIZE);
}

/* It spares a sibling thread of the core, and lets an emulator run the next CPU. */
static void cpu_relax(void)
{
#ifdef __x86_64__
	__asm__ volatile("pause");
#else
	__asm__ volatile("yield");
#endif
}

static _Noreturn void *spin(void *cpu)
{
	pin(*(int *)cpu);
	sem_post(&spinning);
	for (;;)
		cpu_relax();
}

int start_spinners(int limit)
{
	int own = last_cpu(), count = 0;

	sem_init(&spinning, 0, 0);
	for (int cpu = cpu_below(own); cpu >= 0 && count < limit; cpu = cpu_below(cpu)) {
		start_thread(spin, &cpu);
		need(!sem_wait(&spinning), "sem_wait");
		count++;
	}
	if (!count)
		skip("a remote flush needs two CPUs");
	pin(own);
	return count;
}

static int by_length(const void *left, const void *right)
{
	int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;

	return (a > b) - (a < b);
}

struct spread spread_of(int64_t *times, size_t count)
{
	qsort(times, count, sizeof(*times), by_length);
	return (struct spread){
		.median = times[count / 2],
		.p99 = times[count - 1 - count / 100],
		.longest = times[count - 1],
	};
}
