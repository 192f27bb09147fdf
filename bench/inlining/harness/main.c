// SPDX-License-Identifier: GPL-2.0-only
/*
 * Times every copy that is linked in, for `schedlab inlining`, which is the only
 * caller and has checked the arguments. The output is lines of words:
 *
 *	arguments				output
 *	CPU probe				ibpb ERRNO PLAIN_NS ISOLATED_NS
 *	CPU ibpb|thrash ROUNDS SEED BRANCHES	copy PATH ARM REGION WARM_TICKS COLD_TICKS
 *						... and so on, in link order
 *						tick NS
 */
#include <alloca.h>
#include <err.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "cold.h"
#include "copy.h"
#include "machine.h"
#include "sampler.h"

/* A round visits each copy once, for this many samples. */
#define WARM_SAMPLES   4
#define IBPB_SAMPLES   8
#define THRASH_SAMPLES 2
#define MAX_SAMPLES    IBPB_SAMPLES

#define WARM_BATCH	 256
#define MAX_STACK_OFFSET 4096

#define PROBE_ROUNDS 8
#define PROBE_VISITS 64

extern const struct copy *const __start_copies[], *const __stop_copies[];

struct regime {
	unsigned int samples, batch;
	void (*prepare)(void);
};

struct subject {
	const struct copy *copy;
	size_t stack_offset;
	u64 *ticks; /* a round's samples after those of the round before */
};

static void *zalloc(size_t count, size_t size)
{
	void *memory = calloc(count, size);

	if (!memory)
		errx(EXIT_FAILURE, "out of memory");
	return memory;
}

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
	u64 x = *(const u64 *)a, y = *(const u64 *)b;

	return (x > y) - (x < y);
}

/*
 * A counter may step by more than a pass takes, and only a mean sees between its
 * steps. So drop just what an interrupt has stretched, far beyond the rest.
 */
static double trimmed_mean(u64 *ticks, size_t count)
{
	size_t kept = 0;
	u64 limit, sum = 0;

	qsort(ticks, count, sizeof(*ticks), ascending);
	limit = 2 * (ticks[count * 3 / 4] + 1);
	while (kept < count && ticks[kept] <= limit)
		sum += ticks[kept++];
	return (double)sum / (double)kept;
}

static noinline void run_copy(const struct subject *subject)
{
	void *padding = alloca(subject->stack_offset + 1);

	__asm__ volatile("" : : "r"(padding) : "memory");
	subject->copy->run();
	barrier();
}

static void visit(const struct subject *subject, const struct regime *regime, unsigned int round)
{
	const struct copy *copy = subject->copy;
	struct sample samples[MAX_SAMPLES] = {};
	u64 *ticks = &subject->ticks[round * regime->samples];
	const char *error;

	sampler_begin(samples, regime->samples, regime->batch, regime->prepare);
	run_copy(subject);
	error = copy->check(sampler_operations());
	if (error)
		errx(EXIT_FAILURE, "%s %s: %s", copy->name, copy->probed ? "tail" : "whole", error);

	for (unsigned int i = 0; i < regime->samples; i++)
		ticks[i] = copy->probed ? samples[i].tail : samples[i].whole;
}

static void shuffle(size_t *order, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		size_t other = random() % (i + 1);

		order[i] = order[other];
		order[other] = i;
	}
}

/* Returns the ticks that an operation takes in each copy. */
static double *measure(struct subject *subjects, size_t count, const struct regime *regime,
		       unsigned int rounds)
{
	size_t each = (size_t)rounds * regime->samples;
	u64 *ticks = zalloc(count * each, sizeof(*ticks));
	size_t *order = zalloc(count, sizeof(*order));
	double *means = zalloc(count, sizeof(*means));

	for (size_t i = 0; i < count; i++)
		subjects[i].ticks = &ticks[i * each];
	for (unsigned int round = 0; round < rounds; round++) {
		shuffle(order, count);
		for (size_t i = 0; i < count; i++)
			visit(&subjects[order[i]], regime, round);
	}
	for (size_t i = 0; i < count; i++)
		means[i] = trimmed_mean(subjects[i].ticks, each) / regime->batch;

	free(order);
	free(ticks);
	return means;
}

static void time_copies(const struct regime *cold_regime, unsigned int rounds)
{
	static const struct regime warm_regime = { WARM_SAMPLES, WARM_BATCH, NULL };
	size_t count = __stop_copies - __start_copies;
	struct subject *subjects = zalloc(count, sizeof(*subjects));
	double started_ns = now_ns(), *warm, *cold;
	u64 started = read_counter();

	for (size_t i = 0; i < count; i++) {
		subjects[i].copy = __start_copies[i];
		subjects[i].stack_offset = random() % MAX_STACK_OFFSET;
	}
	warm = measure(subjects, count, &warm_regime, rounds);
	cold = measure(subjects, count, cold_regime, rounds);

	for (size_t i = 0; i < count; i++) {
		const struct copy *copy = subjects[i].copy;

		printf("copy %s %s %.4f %.4f\n", copy->name, copy->probed ? "tail" : "whole",
		       warm[i], cold[i]);
	}
	printf("tick %.6f\n", (now_ns() - started_ns) / (double)(read_counter() - started));
	free(cold);
	free(warm);
	free(subjects);
}

/* Lowers *@best_ns to the quickest round trip that it sees. */
static bool time_partner(bool isolated, double *best_ns)
{
	if (!partner_start(isolated))
		return false;
	for (unsigned int i = 0; i < PROBE_VISITS; i++) {
		double started = now_ns(), taken;

		partner_visit();
		taken = now_ns() - started;
		if (!*best_ns || taken < *best_ns)
			*best_ns = taken;
	}
	partner_stop();
	return true;
}

/* A kernel or a hypervisor may accept the request and flush nothing. A flush takes time. */
static void probe_ibpb(void)
{
	double plain_ns = 0, isolated_ns = 0;
	int error = 0;

	for (unsigned int round = 0; round < PROBE_ROUNDS && !error; round++) {
		if (!time_partner(false, &plain_ns) || !time_partner(true, &isolated_ns))
			error = errno;
	}
	printf("ibpb %d %.0f %.0f\n", error, plain_ns, isolated_ns);
}

static unsigned int number(const char *text)
{
	return strtoul(text, NULL, 10);
}

static void pin(unsigned int cpu)
{
	size_t bytes = CPU_ALLOC_SIZE(cpu + 1);
	cpu_set_t *set = zalloc(1, bytes);

	CPU_SET_S(cpu, bytes, set);
	if (sched_setaffinity(0, bytes, set))
		err(EXIT_FAILURE, "cannot run on CPU %u", cpu);
	free(set);
}

int main(int argc, char **argv)
{
	if (argc != 3 && argc != 6)
		errx(EXIT_FAILURE, "this is a part of `schedlab inlining`");
	pin(number(argv[1]));
	if (argc == 3) {
		probe_ibpb();
		return EXIT_SUCCESS;
	}

	srandom(number(argv[4]));
	if (!machine_setup())
		errx(EXIT_FAILURE, "out of memory");

	if (!strcmp(argv[2], "ibpb")) {
		/* Where the barrier is always on, the request is refused and not needed. */
		if (!partner_start(true))
			partner_start(false);
		time_copies(&(struct regime){ IBPB_SAMPLES, 1, partner_visit }, number(argv[3]));
		partner_stop();
	} else {
		if (!thrash_setup(number(argv[5])))
			err(EXIT_FAILURE, "cannot map the code of the thrash");
		time_copies(&(struct regime){ THRASH_SAMPLES, 1, thrash }, number(argv[3]));
	}
	return EXIT_SUCCESS;
}
