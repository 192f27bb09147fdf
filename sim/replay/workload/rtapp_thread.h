/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of a running rt-app workload. A task's @data is its thread. */
#ifndef SCHEDLAB_RTAPP_THREAD_H
#define SCHEDLAB_RTAPP_THREAD_H

#include <trace_fail.h>

#include "rtapp_run.h"
#include "world.h"

struct thread {
	STAILQ_ENTRY(thread) link; /* among an object's waiters */
	struct rtapp_thread_result *result;
	struct task *task; /* NULL once it has exited */
	int64_t starts_at; /* its delay after the workload's start, even if it is forked later */
	int64_t *own_timers;

	const struct rtapp_phase *phase; /* NULL between passes */
	int64_t phase_passes;
	uint32_t next_step;
	const struct rtapp_cpus *cpus; /* NULL for all */
	const struct rtapp_cpus *inherited_cpus; /* its parent's at the fork */
	const struct rtapp_step *blocked_in; /* or NULL */

	uint64_t steps;
	int64_t last_step_at;
	uint32_t instant_steps;
};

/* A mutex, condition, barrier, semaphore or shared timer. */
struct object {
	STAILQ_HEAD(, thread) waiters;
	struct thread *owner; /* of a mutex; a timer's first user */
	uint64_t count; /* a semaphore's value, or a barrier's arrivals */
	int64_t target; /* of a timer; 0 before its first use */
};

/* The world's context. */
struct process {
	struct rtapp_run *run;
	struct thread *threads;
	struct object *objects;
	int64_t started_at;
	uint64_t steps;
	bool out_of_memory;
};

/* End the workload with an error. */
#define process_fail(world, line, hint, ...)                                                     \
	((world)->stopped = !trace_fail(&((struct process *)(world)->context)->run->error, line, \
					hint, __VA_ARGS__))

/* rtapp_run.c. Returns NULL if the workload has to end. */
struct task *thread_create(struct world *world, const struct rtapp_task *program, uint32_t line);

/* rtapp_steps.c */
void thread_begin(struct world *world, struct task *self);

#endif /* SCHEDLAB_RTAPP_THREAD_H */
