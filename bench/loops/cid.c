// SPDX-License-Identifier: GPL-2.0-only
/*
 * The concurrency ID's share of a context switch between two tasks on one CPU,
 * without the runqueue lock and the rest of schedule(), which both arms have.
 */
#include <linux/minmax.h>

#include <cid_hooks.h>

#include "loop_support.h"

/* A process with more threads than this is in CPU mode. */
#define MACHINE_CPUS 8

static struct task_struct *tasks[2];
static unsigned int threads_per_mm;

/* Returns the first of its threads_per_mm threads, and the last one in *@last. */
static struct task_struct *start_process(struct task_struct **last)
{
	struct task_struct *first = copy_process(NULL, CLONE_KIND_PROCESS);

	*last = first;
	for (unsigned int i = 1; *last && i < threads_per_mm; i++)
		*last = copy_process(first, CLONE_KIND_THREAD);
	return *last ? first : NULL;
}

static const char *setup_same_mm(unsigned int threads)
{
	threads_per_mm = threads;
	if (env_boot(MACHINE_CPUS, 0))
		return NO_MEMORY;
	tasks[0] = start_process(&tasks[1]);
	if (!tasks[0])
		return NO_MEMORY;
	schedule_to(tasks[0]);
	return NULL;
}

static const char *setup_other_mm(unsigned int threads)
{
	const char *error = setup_same_mm(threads);

	if (error)
		return error;
	return start_process(&tasks[1]) ? NULL : NO_MEMORY;
}

static const char *setup_idle(unsigned int threads)
{
	const char *error = setup_same_mm(threads);

	tasks[1] = error ? NULL : cpu_rq(0)->idle;
	return error;
}

static void run_switch(uint64_t operations)
{
	struct rq *rq = cpu_rq(0);
	struct task_struct *prev = tasks[0], *next = tasks[1];

	raw_spin_rq_lock_irq(rq);
	while (operations--) {
		struct task_struct *leaving = prev;

		WRITE_ONCE(rq->curr, next);
		cid_hook_switch(rq, prev, next);
		layer_set_current(next);
		/* As the stack switch does, this keeps loads from leaving the loop. */
		barrier();
		prev = next;
		next = leaving;
	}
	raw_spin_rq_unlock_irq(rq);
	tasks[0] = prev;
	tasks[1] = next;
}

static const char *check_switch(uint64_t operations, struct bench_outcome *outcome)
{
	if (!current->mm)
		run_switch(1);
	if (task_mm_cid(current) >= min(threads_per_mm, (unsigned int)MACHINE_CPUS))
		return "the running task has no valid ID";

#ifdef MM_CID_MODE_CPU /* 6.12 has no modes */
	if (current->mm->mm_cid.mode !=
	    (threads_per_mm > MACHINE_CPUS ? MM_CID_MODE_CPU : MM_CID_MODE_TASK))
		return "the process is not in the mode that was to be timed";
#endif
	return first_warning();
}

const struct bench_loop schedlab_bench_loops[] = {
	{ "same-mm", setup_same_mm, run_switch, NULL, check_switch, env_shutdown },
	{ "other-mm", setup_other_mm, run_switch, NULL, check_switch, env_shutdown },
	{ "idle", setup_idle, run_switch, NULL, check_switch, env_shutdown },
	{},
};
