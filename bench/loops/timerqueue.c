// SPDX-License-Identifier: GPL-2.0-only
/*
 * A timer queue by itself. The build names the adaptor of the arm's queue. This
 * file is also C++, for Boost. docs/timerqueue.md derives the parameters.
 */
#ifndef LINUX_TREE
#include <stdlib.h>
#endif

#include "../queue/capture.h"
#include "caches.h"
#include "loop_support.h"

#include QUEUE_ADAPTOR

/* For an arm that has a better call when the old place is no guide to the new. */
#ifndef queue_modify_far
#define queue_modify_far queue_modify
#endif

/* For an arm whose queue has memory besides its head and its nodes. */
#ifndef queue_evict
#define queue_evict(head) ((void)0)
#endif

static struct queue_head *queues;
static struct queue_node *timers, *hrtick;
static unsigned int nr_queues, nr_timers, nr_queued;
static u64 random_state, nr_in_place, first_sum;

static const char *create_queues(unsigned int queue_count, unsigned int timer_count,
				 unsigned int capacity)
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
		if (!queue_create(&queues[nr_queues], capacity))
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
static void shuffle_expiries(ktime_t gap)
{
	for (unsigned int i = 0; i < nr_timers; i++) {
		unsigned int other = random_below(&random_state, i + 1);

		timers[i].expires = timers[other].expires;
		timers[other].expires = i * gap;
	}
}

static const char *fill_queue(unsigned int size, ktime_t gap)
{
	const char *error = create_queues(1, size, size);

	if (error)
		return error;
	shuffle_expiries(gap);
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

/* As a clock base does, it takes one way if the timer is now the first, and another if not. */
static void run_hrtick_branch(uint64_t operations)
{
	u64 random = random_state, in_place = 0, sum = 0;
	struct queue_head *queue = queues;
	struct queue_node *timer = hrtick;
	ktime_t expires = timer->expires;

	while (operations--) {
		struct queue_node *first;

		expires = next_hrtick(&random, expires);
		in_place += queue_modify(queue, timer, expires);
		first = queue_first(queue);
		if (first == timer) {
			/* Or the compiler would need no branch. */
			barrier();
			sum += expires;
		} else {
			sum += first->expires;
		}
	}
	random_state = random;
	nr_in_place += in_place;
	first_sum += sum;
}

/* Two timers move as the hrtick does, and take turns. */
static struct queue_node *second_hrtick;

static const char *setup_two(unsigned int size)
{
	const char *error = setup_ticks(size);

	for (unsigned int i = 0; !error && i < size; i++) {
		if (timers[i].expires == TICK_PERIOD)
			second_hrtick = &timers[i];
	}
	return error;
}

static void run_two(uint64_t operations)
{
	struct queue_node *timer = hrtick, *other = second_hrtick;
	u64 random = random_state, in_place = 0;
	struct queue_head *queue = queues;

	while (operations--) {
		struct queue_node *moved = timer;

		in_place += queue_modify(queue, timer, next_hrtick(&random, timer->expires));
		timer = other;
		other = moved;
	}
	hrtick = timer;
	second_hrtick = other;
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

static __always_inline void put_first_back(struct queue_head *queue, ktime_t delay)
{
	struct queue_node *timer = queue_first(queue);

	queue_del(queue, timer);
	timer->expires += delay;
	queue_add(queue, timer);
}

static void run_hold(uint64_t operations)
{
	u64 random = random_state, range = nr_timers * TIMER_GAP;
	struct queue_head *queue = queues;

	while (operations--)
		put_first_back(queue, random_below(&random, range));
	random_state = random;
}

static void run_periodic(uint64_t operations)
{
	ktime_t period = nr_timers * TIMER_GAP;
	struct queue_head *queue = queues;

	while (operations--)
		put_first_back(queue, period);
}

/*
 * Cold caches: each operation of a batch has a queue of its own, and all of them are
 * evicted before the batch. Only every COLD_SPREAD-th head is used, so that no two
 * share a line. The order of the visits and of the timers gives a prefetcher no pattern.
 */
#define COLD_SPREAD 16

static struct cold_queue {
	struct queue_head *head;
	struct queue_node *hrtick;
	ktime_t expires; /* the hrtick's */
} cold_queues[COLD_BATCH];

static unsigned int next_cold;

static const char *fill_cold_queues(unsigned int size, ktime_t gap)
{
	const char *error = create_queues(COLD_BATCH * COLD_SPREAD, COLD_BATCH * size, size);

	if (error)
		return error;
	next_cold = 0;
	for (unsigned int i = 0; i < COLD_BATCH; i++) {
		unsigned int other = random_below(&random_state, i + 1);

		cold_queues[i] = cold_queues[other];
		cold_queues[other].head = &queues[(size_t)i * COLD_SPREAD];
	}
	shuffle_expiries(1);
	for (; nr_queued < nr_timers; nr_queued++) {
		struct queue_node *timer = &timers[nr_queued];
		struct queue_head *head = cold_queues[timer->expires % COLD_BATCH].head;

		timer->expires = timer->expires / COLD_BATCH * gap;
		queue_add(head, timer);
	}
	for (struct cold_queue *cold = cold_queues; cold < cold_queues + COLD_BATCH; cold++) {
		cold->hrtick = queue_first(cold->head);
		cold->expires = 0;
	}
	return NULL;
}

static const char *setup_cold_ticks(unsigned int size)
{
	return fill_cold_queues(size, TICK_PERIOD);
}

static const char *setup_cold_dense(unsigned int size)
{
	return fill_cold_queues(size, TIMER_GAP);
}

static void evict_queues(void)
{
	for (unsigned int i = 0; i < COLD_BATCH; i++) {
		queue_evict(cold_queues[i].head);
		evict(cold_queues[i].head, sizeof(*queues));
	}
	evict(timers, nr_timers * sizeof(*timers));
	finish_evictions();
}

/* Or the misses of several operations would overlap, as they cannot in a kernel. */
static __always_inline struct cold_queue *next_cold_queue(void)
{
	finish_loads();
	return &cold_queues[next_cold++ % COLD_BATCH];
}

static void run_cold_hrtick(uint64_t operations)
{
	while (operations--) {
		struct cold_queue *cold = next_cold_queue();

		cold->expires = next_hrtick(&random_state, cold->expires);
		nr_in_place += queue_modify(cold->head, cold->hrtick, cold->expires);
		first_sum += queue_first(cold->head)->expires;
	}
}

static void run_cold_hold(uint64_t operations)
{
	u64 range = nr_timers / COLD_BATCH * TIMER_GAP;

	while (operations--)
		put_first_back(next_cold_queue()->head, random_below(&random_state, range));
}

static size_t next_op;

static const char *setup_trace(unsigned int size)
{
	next_op = 0;
	return create_queues(capture.nr_cpus, capture.nr_timers, capture.nr_timers);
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
	{ "timerqueue/hrtick-branch/8", 8, setup_ticks, run_hrtick_branch, check_queues },
	{ "timerqueue/two/8", 8, setup_two, run_two, check_queues },
	{ "timerqueue/two/1024", 1024, setup_two, run_two, check_queues },
	{ "timerqueue/scatter/8", 8, setup_dense, run_scatter, check_queues },
	{ "timerqueue/scatter/1024", 1024, setup_dense, run_scatter, check_queues },
	{ "timerqueue/anywhere/1024", 1024, setup_dense, run_anywhere, check_queues },
	{ "timerqueue/hold/8", 8, setup_dense, run_hold, check_queues },
	{ "timerqueue/hold/64", 64, setup_dense, run_hold, check_queues },
	{ "timerqueue/hold/1024", 1024, setup_dense, run_hold, check_queues },
	{ "timerqueue/hold/65536", 65536, setup_dense, run_hold, check_queues },
	{ "timerqueue/periodic/8", 8, setup_dense, run_periodic, check_queues },
	{ "timerqueue/periodic/1024", 1024, setup_dense, run_periodic, check_queues },
	{ "timerqueue/cold/hrtick/8", 8, setup_cold_ticks, run_cold_hrtick, check_queues, NULL,
	  evict_queues },
	{ "timerqueue/cold/hold/8", 8, setup_cold_dense, run_cold_hold, check_queues, NULL,
	  evict_queues },
	{ "timerqueue/cold/hold/64", 64, setup_cold_dense, run_cold_hold, check_queues, NULL,
	  evict_queues },
	{ "timerqueue/trace", 0, setup_trace, run_trace, check_queues },
	{},
};

BENCH_MODULE(.loops = loops, .teardown = destroy_queues);
