// SPDX-License-Identifier: GPL-2.0-only
/* A timer queue by itself. The build names the adaptor of the arm's queue. */
#include <stdlib.h>

#include "loop_support.h"

#include QUEUE_ADAPTOR

static struct queue_head head;
static struct queue_node *timers;
static unsigned int nr_timers;
static u64 random_state, nr_in_place;

/* Neither the order in memory nor that of insertion follows the expiries. */
static const char *fill_queue(unsigned int size)
{
	timers = calloc(size, sizeof(*timers));
	if (!timers)
		return NO_MEMORY;
	nr_timers = size;
	random_state = RANDOM_SEED;
	nr_in_place = 0;

	for (unsigned int i = 0; i < size; i++) {
		unsigned int other = random_below(&random_state, i + 1);

		timers[i].expires = timers[other].expires;
		timers[other].expires = i * TIMER_GAP;
	}

	queue_init_head(&head);
	for (unsigned int i = 0; i < size; i++) {
		queue_init(&timers[i]);
		queue_add(&head, &timers[i]);
	}
	return NULL;
}

static struct queue_node *hrtick;

static const char *setup_hrtick(unsigned int size)
{
	const char *error = fill_queue(size);

	hrtick = error ? NULL : queue_first(&head);
	return error;
}

static void run_hrtick(uint64_t operations)
{
	struct queue_node *timer = hrtick;
	u64 random = random_state, in_place = 0;

	while (operations--)
		in_place += queue_modify(&head, timer, random_below(&random, HRTICK_RANGE));
	random_state = random;
	nr_in_place += in_place;
}

static void run_hold(uint64_t operations)
{
	u64 random = random_state, range = nr_timers * TIMER_GAP;

	while (operations--) {
		struct queue_node *timer = queue_first(&head);

		queue_del(&head, timer);
		timer->expires += random_below(&random, range);
		queue_add(&head, timer);
	}
	random_state = random;
}

static const char *check_queue(uint64_t operations, struct bench_outcome *outcome)
{
	unsigned int found = 0;
	ktime_t last = 0;

	for (struct queue_node *timer = queue_first(&head); timer; timer = queue_next(timer)) {
		if (timer->expires < last)
			return "the queue is out of order";
		last = timer->expires;
		outcome->digest = outcome->digest * 31 + last;
		found++;
	}
	outcome->in_place = nr_in_place;
	return found == nr_timers ? first_warning() : "the queue has lost a timer";
}

static void free_queue(void)
{
	free(timers);
}

const struct bench_loop schedlab_bench_loops[] = {
	{ "hrtick", setup_hrtick, run_hrtick, NULL, check_queue, free_queue },
	{ "hold", fill_queue, run_hold, NULL, check_queue, free_queue },
	{},
};
