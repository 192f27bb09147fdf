// SPDX-License-Identifier: GPL-2.0-only
#include "eevdf.h"

#include <stddef.h>
#include <sys/param.h>

/* What sched_setattr() allows. */
#define MIN_SLICE_NS 100000
#define MAX_SLICE_NS 100000000

#define FIRST_FAIR_PRIO 100
#define NICE_0_PRIO	120
#define LAST_FAIR_PRIO	139
#define NICE_0_WEIGHT	1024

/* Each step of nice is a factor of 1.25. Other classes have no weight. */
static uint32_t weight_of(int32_t prio)
{
	uint64_t weight = (uint64_t)NICE_0_WEIGHT << 32;

	if (prio < FIRST_FAIR_PRIO || prio > LAST_FAIR_PRIO)
		return 0;
	for (; prio < NICE_0_PRIO; prio++)
		weight = weight * 5 / 4;
	for (; prio > NICE_0_PRIO; prio--)
		weight = weight * 4 / 5;
	return weight >> 32;
}

void eevdf_init(struct eevdf_queue *queue)
{
	*queue = (struct eevdf_queue){};
	TAILQ_INIT(&queue->delayed);
}

/* A task is eligible unless this is negative. */
static int64_t lag_of(const struct eevdf_task *task)
{
	return (int64_t)(task->queue->average - task->vruntime);
}

static int64_t allowance(const struct eevdf_task *task)
{
	return task->is_new ? task->slice / 2 : task->slice;
}

static void renew(struct eevdf_task *task)
{
	task->used = 0;
	task->is_new = false;
}

bool eevdf_update(struct eevdf_queue *queue, int64_t now)
{
	struct eevdf_task *curr = queue->curr;
	int64_t ran = MIN(now - queue->charged_at, MAX_SLICE_NS);

	if (!curr || ran <= 0)
		return false;
	queue->charged_at = now;
	queue->average += ran * NICE_0_WEIGHT / queue->load;
	curr->vruntime += ran * NICE_0_WEIGHT / curr->weight;
	curr->used += ran;
	if (curr->used < allowance(curr))
		return false;
	renew(curr);
	return true;
}

/* The task keeps its lag, and so pulls the average its way. */
static void enqueue(struct eevdf_queue *queue, struct eevdf_task *task)
{
	task->queue = queue;
	task->vruntime = queue->average;
	if (queue->load) {
		queue->average -= task->lag * task->weight / queue->load;
		task->vruntime = queue->average - task->lag;
	}
	queue->load += task->weight;
}

static void end_delay(struct eevdf_task *task)
{
	TAILQ_REMOVE(&task->queue->delayed, task, delay);
	task->delayed = false;
}

void eevdf_remove(struct eevdf_task *task)
{
	struct eevdf_queue *queue = task->queue;
	int64_t limit;

	if (!queue)
		return;
	limit = 2 * task->slice * NICE_0_WEIGHT / task->weight;
	task->lag = MAX(-limit, MIN(lag_of(task), limit));
	queue->load -= task->weight;
	if (queue->load)
		queue->average += task->lag * task->weight / queue->load;
	if (queue->curr == task)
		queue->curr = NULL;
	/* A delay ends a debt, but earns no credit. */
	if (task->delayed) {
		end_delay(task);
		task->lag = MIN(task->lag, 0);
		renew(task);
	}
	task->queue = NULL;
}

/* Have the task on @queue and awake, wherever it was. Returns whether it is a fair one. */
static bool place(struct eevdf_queue *queue, struct eevdf_task *task, int32_t prio)
{
	uint32_t weight = weight_of(prio);

	if (task->queue == queue && task->weight == weight) {
		if (task->delayed)
			end_delay(task);
		return true;
	}
	eevdf_remove(task);
	if (!weight)
		return false;
	if (weight != task->weight)
		task->lag = task->lag * task->weight / weight;
	task->weight = weight;
	enqueue(queue, task);
	return true;
}

bool eevdf_wake(struct eevdf_queue *queue, struct eevdf_task *task, int32_t prio)
{
	bool was_queued = task->queue == queue;

	if (task->queue) {
		if (!task->delayed)
			return false;
		if (lag_of(task) > 0)
			eevdf_remove(task);
	}
	return place(queue, task, prio) && !was_queued;
}

/* A sleeper joins its new queue when it wakes. */
void eevdf_migrate(struct eevdf_queue *to, struct eevdf_task *task)
{
	bool runnable = task->queue && !task->delayed;

	eevdf_remove(task);
	if (runnable)
		enqueue(to, task);
}

void eevdf_sleep(struct eevdf_queue *queue, bool may_delay)
{
	struct eevdf_task *task = queue->curr;

	if (!task)
		return;
	if (may_delay && lag_of(task) < 0 && eevdf_is_contended(queue)) {
		task->delayed = true;
		TAILQ_INSERT_TAIL(&queue->delayed, task, delay);
	} else {
		eevdf_remove(task);
		renew(task);
	}
	queue->curr = NULL;
}

/* Linux drops each one that it picks. Here they go in turn, as soon as they are eligible. */
void eevdf_drop_delayed(struct eevdf_queue *queue)
{
	struct eevdf_task *task;

	while ((task = TAILQ_FIRST(&queue->delayed)) && lag_of(task) >= 0)
		eevdf_remove(task);
}

void eevdf_pick(struct eevdf_queue *queue, struct eevdf_task *next, int32_t prio, int64_t now)
{
	queue->curr = NULL;
	queue->picked_at = queue->charged_at = now;
	if (!next) {
		while (!TAILQ_EMPTY(&queue->delayed))
			eevdf_remove(TAILQ_FIRST(&queue->delayed));
		return;
	}
	/* The trace lacks its wakeup. */
	if (next->delayed)
		eevdf_wake(queue, next, prio);
	if (!place(queue, next, prio))
		return;
	queue->curr = next;
	/* Only an eligible task is picked, which keeps errors from adding up. */
	if (lag_of(next) < 0)
		next->vruntime = queue->average;
}

void eevdf_learn_slice(struct eevdf_queue *queue, int64_t end)
{
	queue->curr->slice = MAX(MIN_SLICE_NS, MIN(end - queue->picked_at, MAX_SLICE_NS));
}

int64_t eevdf_deadline(const struct eevdf_queue *queue)
{
	return queue->charged_at + MAX(allowance(queue->curr) - queue->curr->used, 0);
}
