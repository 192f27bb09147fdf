/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps the books of Linux 6.12's fair class beside a trace, to learn each task's
 * deadline. The trace makes the picks, and shows how long a slice is.
 *
 * 6.12's hrtick allows a whole slice from every pick. The deadline is what is left
 * of one: half for a new task, and a whole one after a sleep or once the scheduler
 * sees that the last has passed. Preemption and migration do not renew it. Nor does
 * a sleep so short that the task still owes the others time, since such a task stays
 * queued. Virtual time serves only to tell those sleeps from the rest.
 */
#ifndef SCHEDLAB_EEVDF_H
#define SCHEDLAB_EEVDF_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

#define EEVDF_BASE_SLICE_NS INT64_C(700000)

/* The shortest delay that hrtick_start() accepts. */
#define MIN_HRTICK_DELAY_NS 10000

/* Starts zeroed, but for @slice and @is_new. */
struct eevdf_task {
	struct eevdf_queue *queue; /* or NULL */
	TAILQ_ENTRY(eevdf_task) delay; /* while @delayed */
	uint64_t vruntime; /* while it is queued; it may wrap */
	int64_t lag; /* while it is not: the virtual time that it is owed */
	int64_t slice;
	int64_t used; /* of the time to its deadline */
	uint32_t weight;
	bool is_new; /* it has its first deadline */
	bool delayed; /* asleep, but still queued */
};

struct eevdf_queue {
	struct eevdf_task *curr; /* NULL while the CPU is idle, or runs another class */
	TAILQ_HEAD(, eevdf_task) delayed; /* the longest asleep first */
	uint64_t average; /* of the virtual runtimes, by weight */
	int64_t load;
	int64_t picked_at, charged_at;
};

/* Linux's default grows with the logarithm of the CPU count, up to eight CPUs. */
static inline int64_t eevdf_base_slice(uint32_t nr_cpus)
{
	return EEVDF_BASE_SLICE_NS * (1 + (nr_cpus >= 2) + (nr_cpus >= 4) + (nr_cpus >= 8));
}

void eevdf_init(struct eevdf_queue *queue);

/* Charge the running task, as update_curr() does. Returns whether it got a new deadline. */
bool eevdf_update(struct eevdf_queue *queue, int64_t now);

/* @prio is the trace's. Returns whether the queue has gained a task. */
bool eevdf_wake(struct eevdf_queue *queue, struct eevdf_task *task, int32_t prio);
void eevdf_migrate(struct eevdf_queue *to, struct eevdf_task *task);
void eevdf_remove(struct eevdf_task *task);

/*
 * A call of schedule() is these: the first if the task blocks, the last if another
 * follows. Lag needs every wakeup, so without those give no @may_delay.
 */
void eevdf_sleep(struct eevdf_queue *queue, bool may_delay);
void eevdf_drop_delayed(struct eevdf_queue *queue);
void eevdf_pick(struct eevdf_queue *queue, struct eevdf_task *next, int32_t prio, int64_t now);

/* The rest need a running task. 6.12 has started the hrtick for it, to expire at @end. */
void eevdf_learn_slice(struct eevdf_queue *queue, int64_t end);
int64_t eevdf_deadline(const struct eevdf_queue *queue);

static inline bool eevdf_is_contended(const struct eevdf_queue *queue)
{
	return queue->load > queue->curr->weight;
}

/* Has it run for longer than a slice since its pick? */
static inline bool eevdf_is_overdrawn(const struct eevdf_queue *queue)
{
	return queue->charged_at - queue->picked_at > queue->curr->slice;
}

#endif /* SCHEDLAB_EEVDF_H */
