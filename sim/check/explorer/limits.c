// SPDX-License-Identifier: GPL-2.0-only
/* Time and memory. Reaching a limit ends a search as incomplete, long before the system would. */
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#include "search.h"

#define PROGRESS_SECONDS 0.5
#define MIN_VECTOR_BYTES (64UL << 10)

struct limits limits;
struct totals totals;

double seconds_elapsed(void)
{
	static double start;
	struct timespec time;
	double now;

	clock_gettime(CLOCK_MONOTONIC, &time);
	now = (double)time.tv_sec + (double)time.tv_nsec / 1e9;
	if (!start)
		start = now;
	return now - start;
}

bool out_of_time(void)
{
	static double reported;
	double now = seconds_elapsed();

	if (now - reported > PROGRESS_SECONDS) {
		reported = now;
		fprintf(stderr, "progress %llu %llu\n", totals.states, totals.transitions);
	}
	return limits.seconds && now > limits.seconds;
}

void limits_poll(void)
{
	if (out_of_time())
		machine_give_up(ESCAPE_LIMIT, "the time limit was reached");
}

void limits_charge(ssize_t bytes)
{
	if (bytes > 0 && totals.bytes + bytes > limits.bytes)
		machine_give_up(ESCAPE_LIMIT, "the memory limit was reached");
	totals.bytes += bytes;
	if (totals.bytes > totals.peak_bytes)
		totals.peak_bytes = totals.bytes;
}

static void vector_grow(struct vector *vector, size_t needed)
{
	size_t bytes = (needed + needed / 8 + MIN_VECTOR_BYTES) & -MIN_VECTOR_BYTES;
	void *data;

	limits_charge((ssize_t)(bytes - vector->mapped));
	if (vector->data)
		data = mremap(vector->data, vector->mapped, bytes, MREMAP_MAYMOVE);
	else
		data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			    0);
	if (data == MAP_FAILED)
		machine_give_up(ESCAPE_LIMIT, "out of memory");

	/* The visited set is probed at random, and would miss the TLB every time. */
	madvise(data, bytes, MADV_HUGEPAGE);
	madvise(data, bytes, MADV_DONTFORK);
	vector->data = data;
	vector->mapped = bytes;
}

void *vector_push(struct vector *vector, size_t bytes)
{
	if (vector->used + bytes > vector->mapped || !vector->data)
		vector_grow(vector, vector->used + bytes);
	vector->used += bytes;
	return vector->data + vector->used - bytes;
}

void vector_drop_front(struct vector *vector, size_t bytes)
{
	munmap(vector->data, bytes);
	limits_charge(-(ssize_t)bytes);
	vector->data = bytes < vector->mapped ? vector->data + bytes : NULL;
	vector->used -= bytes;
	vector->mapped -= bytes;
}

void vector_free(struct vector *vector)
{
	if (vector->data)
		munmap(vector->data, vector->mapped);
	limits_charge(-(ssize_t)vector->mapped);
	*vector = (struct vector){ 0 };
}
