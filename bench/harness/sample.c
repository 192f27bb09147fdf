// SPDX-License-Identifier: GPL-2.0-only
#include <alloca.h>
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "sample.h"

/* A batch follows an untimed run of this fraction of its length. */
#define WARM_UP_DIVISOR 4

/* The flag that the server polls shares its cache line with nothing that changes. */
static struct {
	_Alignas(128) bool stop;
	void (*serve)(const bool *stop);
	pthread_t thread;
	int cpu;
} server = { .cpu = NO_CPU };

static bool find_loop(struct sample *sample, const struct modules *modules, const char *name,
		      const char *arm)
{
	unsigned int layout = 0;

	for (const struct bench_module *const *at = modules->first; at < modules->end; at++) {
		if (strcmp((*at)->arm, arm) != 0)
			continue;
		for (const struct bench_loop *loop = (*at)->loops; loop->name; loop++) {
			if (strcmp(loop->name, name) == 0 && layout++ == sample->layout) {
				sample->module = *at;
				sample->loop = loop;
				return true;
			}
		}
	}
	return false;
}

bool sample_read(struct sample *sample, FILE *plan, const struct modules *modules)
{
	char name[128], arm[128];
	/* NOLINTNEXTLINE(cert-err34-c): every number is checked below, or is as good as any. */
	int fields = fscanf(plan, "%127s %127s %u %u %" SCNu64, name, arm, &sample->layout,
			    &sample->stack_offset, &sample->operations);

	if (fields == EOF)
		return false;
	if (fields != 5 || sample->stack_offset >= STACK_OFFSETS ||
	    (int64_t)sample->operations <= 0)
		errx(EXIT_USAGE, "a line of a plan is: LOOP ARM LAYOUT STACK_OFFSET OPERATIONS");
	if (!find_loop(sample, modules, name, arm))
		errx(EXIT_USAGE, "the arm '%s' has no %s in layout %u", arm, name, sample->layout);
	return true;
}

static void pin(pthread_t thread, int cpu)
{
	size_t bytes = CPU_ALLOC_SIZE(cpu + 1UL);
	cpu_set_t *set = calloc(1, bytes);

	if (!set)
		errx(EXIT_USAGE, "out of memory");
	CPU_SET_S(cpu, bytes, set);
	errno = pthread_setaffinity_np(thread, bytes, set);
	if (errno)
		err(EXIT_USAGE, "cannot run on CPU %d", cpu);
	free(set);
}

void sample_pin(int cpu, int partner)
{
	pin(pthread_self(), cpu);
	server.cpu = partner;
}

static void *run_server(void *unused)
{
	server.serve(&server.stop);
	return NULL;
}

static void start_server(void (*serve)(const bool *stop))
{
	server.stop = false;
	server.serve = serve;
	errno = pthread_create(&server.thread, NULL, run_server, NULL);
	if (errno)
		err(EXIT_USAGE, "cannot start a thread");
	if (server.cpu != NO_CPU)
		pin(server.thread, server.cpu);
}

static void stop_server(void)
{
	__atomic_store_n(&server.stop, true, __ATOMIC_RELAXED);
	pthread_join(server.thread, NULL);
}

__attribute__((noinline)) void sample_run(const struct sample *sample, uint64_t operations)
{
	void *padding = alloca(sample->stack_offset + 1);

	sample->loop->run(operations);
	__asm__ volatile("" : : "r"(padding) : "memory");
}

static uint64_t warm_up_operations(const struct sample *sample)
{
	return sample->module->times_itself ? 0 : sample->operations / WARM_UP_DIVISOR;
}

uint64_t sample_total_operations(const struct sample *sample)
{
	return warm_up_operations(sample) + sample->operations;
}

static const char *tear_down(const struct sample *sample, const char *error)
{
	if (sample->module->teardown)
		sample->module->teardown();
	return error;
}

const char *sample_begin(const struct sample *sample)
{
	const char *error = sample->loop->setup(sample->loop->size);

	if (error)
		return tear_down(sample, error);
	if (sample->loop->serve)
		start_server(sample->loop->serve);
	if (warm_up_operations(sample))
		sample_run(sample, warm_up_operations(sample));
	return NULL;
}

const char *sample_end(const struct sample *sample, struct bench_outcome *outcome)
{
	if (sample->loop->serve)
		stop_server();
	*outcome = (struct bench_outcome){};
	return tear_down(sample, sample->loop->check(sample_total_operations(sample), outcome));
}
