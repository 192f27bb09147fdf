// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>
#include <time.h>

#include "cold.h"
#include "sampler.h"
#include "state.h"

#define CALIBRATION_NS 2e6

struct sampler sampler;

static unsigned int batch_size;
static void (*prepare)(void);

static struct progress {
	unsigned long wanted, begun; /* batches; the second counts the one that is dropped */
	u64 whole, tail; /* ticks */
	bool done;
} progress;

static const char *setup(unsigned int batch, void (*before_batch)(void))
{
	batch_size = batch;
	prepare = before_batch;
	return state_setup() ? NULL : "out of memory";
}

const char *sampler_setup_warm(unsigned int batch)
{
	return setup(batch, NULL);
}

const char *sampler_setup_ibpb(unsigned int batch)
{
	/* Where the barrier is always on, the request is refused and not needed. */
	partner_setup(true);
	return setup(batch, partner_visit);
}

const char *sampler_setup_thrash(unsigned int batch)
{
	int error = thrash_setup();

	return error ? strerror(error) : setup(batch, thrash);
}

void sampler_begin(uint64_t operations)
{
	progress = (struct progress){ .wanted = (operations + batch_size - 1) / batch_size };
	sampler = (struct sampler){};
}

bool sampler_next(u64 now)
{
	if (progress.done)
		return false;
	if (progress.begun > 1) {
		progress.whole += now - sampler.started;
		progress.tail += sampler.tail;
	}
	if (progress.begun > progress.wanted) {
		progress.done = true;
		return false;
	}

	progress.begun++;
	if (prepare)
		prepare();
	sampler.left = batch_size;
	sampler.tail = 0;
	return true;
}

static double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double measure_tick_ns(void)
{
	double started_ns = now_ns(), elapsed_ns;
	u64 started = read_counter();

	do
		elapsed_ns = now_ns() - started_ns;
	while (elapsed_ns < CALIBRATION_NS);
	return elapsed_ns / (double)(read_counter() - started);
}

unsigned long sampler_end(struct bench_outcome *outcome, bool tail)
{
	static double tick_ns;

	if (!tick_ns)
		tick_ns = measure_tick_ns();
	outcome->ticks = (double)(tail ? progress.tail : progress.whole) /
			 (double)(progress.wanted * batch_size);
	outcome->ns = outcome->ticks * tick_ns;
	return progress.begun * batch_size - sampler.left;
}
