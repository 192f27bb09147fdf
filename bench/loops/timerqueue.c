// SPDX-License-Identifier: GPL-2.0-only
/*
 * A timer queue by itself. The build names the adaptor of the arm's queue. This
 * file is also C++, for Boost. docs/timerqueue.md derives the parameters.
 */
#include <stdlib.h>

#include "../queue/capture.h"
#include "loop_support.h"

#include QUEUE_ADAPTOR

/* For an arm that has a better call when the old place is no guide to the new. */
#ifndef queue_modify_far
#define queue_modify_far queue_modify
#endif

static struct queue_head *queues;
static struct queue_node *timers, *hrtick;
static unsigned int nr_queues, nr_timers, nr_queued;
static u64 random_state, nr_in_place, first_sum;

static const char *create_queues(unsigned int queue_count, unsigned int timer_count)
{
	random_state = RANDOM_SEED;
	nr_in_place = first_sum = 0;
	nr_queues = nr_queued = 0;
	nr_timers = timer_count;

	timers = (struct queue_node *)calloc(timer_count, sizeof(*timers));
	queues = (struct queue_head *)calloc(queue_count, sizeof(*queues));
	if (!timers || !queues)
		return NO_MEMORY;
	for (unsigned int i = 0; i < timer_count; i++)
		queue_init(&timers[i]);
	for (; nr_queues < queue_count; nr_queues++) {
		if (!queue_create(&queues[nr_queues], timer_count))
			return NO_MEMORY;
	}
	return NULL;
}

static void destroy_queues(void)
{
	while (nr_queues)
		queue_destroy(&queues[--nr_queues]);
	free(queues);
	free(timers);
	queues = NULL;
	timers = NULL;
}

/* Neither the order in memory nor that of insertion follows the expiries. */
static const char *fill_queue(unsigned int size, ktime_t gap)
{
	const char *error = create_queues(1, size);

	if (error)
		return error;
	for (unsigned int i = 0; i < size; i++) {
		unsigned int other = random_below(&random_state, i + 1);

		timers[i].expires = timers[other].expires;
		timers[other].expires = i * gap;
	}
	for (; nr_queued < size; nr_queued++)
		queue_add(queues, &timers[nr_queued]);
	hrtick = queue_first(queues);
	return NULL;
}

static const char *setup_ticks(unsigned int size)
{
	return fill_queue(size, TICK_PERIOD);
}

static const char *setup_dense(unsigned int size)
{
	return fill_queue(size, TIMER_GAP);
}

static void run_hrtick(uint64_t operations)
{
	struct queue_head *queue = queues;
	struct queue_node *timer = hrtick;
	u64 random = random_state, in_place = 0;
	ktime_t expires = timer->expires;

	while (operations--) {
		expires = next_hrtick(&random, expires);
		in_place += queue_modify(queue, timer, expires);
	}
	random_state = random;
	nr_in_place += in_place;
}

static void run_scatter(uint64_t operations)
{
	struct queue_head *queue = queues;
	struct queue_node *timer = hrtick;
	u64 random = random_state, in_place = 0;

	while (operations--)
		in_place += queue_modify(queue, timer, random_below(&random, HRTICK_RANGE));
	random_state = random;
	nr_in_place += in_place;
}

static void run_anywhere(uint64_t operations)
{
	u64 random = random_state, in_place = 0, size = nr_timers;
	struct queue_head *queue = queues;

	while (operations--) {
		struct queue_node *timer = &timers[random_below(&random, size)];
		ktime_t expires = random_below(&random, size * TIMER_GAP);

		in_place += queue_modify_far(queue, timer, expires);
	}
	random_state = random;
	nr_in_place += in_place;
}

static void run_hold(uint64_t operations)
{
	u64 random = random_state, range = nr_timers * TIMER_GAP;
	struct queue_head *queue = queues;

	while (operations--) {
		struct queue_node *timer = queue_first(queue);

		queue_del(queue, timer);
		timer->expires += random_below(&random, range);
		queue_add(queue, timer);
	}
	random_state = random;
}

static size_t next_op;

static const char *setup_trace(unsigned int size)
{
	next_op = 0;
	return create_queues(capture.nr_cpus, capture.nr_timers);
}

/* Like a clock base, it looks at the first timer after each change. */
static void run_trace(uint64_t operations)
{
	const struct capture_op *ops = capture.ops, *end = ops + capture.nr_ops;
	const struct capture_op *op = ops + next_op;
	unsigned int queued = nr_queued;
	u64 in_place = 0, sum = 0;

	while (operations--) {
		struct queue_node *timer = &timers[op->timer], *first;
		struct queue_head *queue = &queues[op->cpu];

		if (op->type == CAPTURE_ADD) {
			timer->expires = op->expires;
			queue_add(queue, timer);
			queued++;
		} else if (op->type == CAPTURE_DEL) {
			queue_del(queue, timer);
			queued--;
		} else {
			in_place += queue_modify(queue, timer, op->expires);
		}
		first = queue_first(queue);
		sum += first ? first->expires : 0;
		if (++op == end)
			op = ops;
	}
	next_op = op - ops;
	nr_queued = queued;
	nr_in_place += in_place;
	first_sum += sum;
}

/* It empties the queues, which is the one ordered walk that a heap has too. */
static const char *check_queues(uint64_t operations, struct bench_outcome *outcome)
{
	outcome->digest = first_sum;
	outcome->in_place = nr_in_place;

	for (unsigned int i = 0; i < nr_queues; i++) {
		struct queue_node *timer;

		for (ktime_t last = 0; (timer = queue_first(&queues[i])); last = timer->expires) {
			if (timer->expires < last)
				return "the queue is out of order";
			if (!nr_queued--)
				return "the queue has a timer too many";
			outcome->digest = outcome->digest * 31 + timer->expires;
			queue_del(&queues[i], timer);
		}
	}
	return nr_queued ? "the queue has lost a timer" : first_warning();
}

/* The size is the number of timers. */
static const struct bench_loop loops[] = {
	{ "timerqueue/hrtick/8", 8, setup_ticks, run_hrtick, check_queues },
	{ "timerqueue/hrtick/64", 64, setup_ticks, run_hrtick, check_queues },
	{ "timerqueue/hrtick/1024", 1024, setup_ticks, run_hrtick, check_queues },
	{ "timerqueue/hrtick/65536", 65536, setup_ticks, run_hrtick, check_queues },
	{ "timerqueue/scatter/8", 8, setup_dense, run_scatter, check_queues },
	{ "timerqueue/scatter/1024", 1024, setup_dense, run_scatter, check_queues },
	{ "timerqueue/anywhere/1024", 1024, setup_dense, run_anywhere, check_queues },
	{ "timerqueue/hold/8", 8, setup_dense, run_hold, check_queues },
	{ "timerqueue/hold/64", 64, setup_dense, run_hold, check_queues },
	{ "timerqueue/hold/1024", 1024, setup_dense, run_hold, check_queues },
	{ "timerqueue/hold/65536", 65536, setup_dense, run_hold, check_queues },
	{ "timerqueue/trace", 0, setup_trace, run_trace, check_queues },
	{},
};

BENCH_MODULE(.loops = loops, .teardown = destroy_queues);
