/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The loops run on a model, or on a Linux tree. Then a file of src/tree/native includes
 * them, and has defined what they otherwise take from src/env.
 */
#ifndef SCHEDLAB_BENCH_LOOP_SUPPORT_H
#define SCHEDLAB_BENCH_LOOP_SUPPORT_H

#include <linux/ktime.h>

#include "../harness/loop.h"

#define NO_MEMORY "out of memory"

/*
 * The timer loops' queues start with one timer every TIMER_GAP. An hrtick lands
 * anywhere in the next HRTICK_RANGE, which is one tick at HZ=250.
 */
#define TIMER_GAP    NSEC_PER_MSEC
#define HRTICK_RANGE TICK_PERIOD

/* As in the captures, where it moves on in small steps among timers that are a tick apart. */
#define TICK_PERIOD (4 * NSEC_PER_MSEC)
#define HRTICK_STEP (2 * NSEC_PER_MSEC)

#define RANDOM_SEED 1

/* Computed as the loop runs, since a branch predictor can learn a table. @limit is below 2^40. */
static __always_inline u64 random_below(u64 *state, u64 limit)
{
	*state = *state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (*state >> 40) * limit >> 24;
}

/* The wrap stands for the tick's firing, after which the hrtick is ahead of it again. */
static __always_inline ktime_t next_hrtick(u64 *random, ktime_t expires)
{
	expires += random_below(random, HRTICK_STEP);
	return expires - (expires < 2 * TICK_PERIOD ? 0 : 2 * TICK_PERIOD);
}

#ifndef LINUX_TREE
#include <env.h>

/* What the code under test warned of, or NULL. */
static inline const char *first_warning(void)
{
	const struct env_violation *violation = env_first_violation();

	return violation ? violation->detail : NULL;
}

/* It may use the first @allowed CPUs. */
static inline struct task_struct *new_process(unsigned int allowed)
{
	static struct task_struct parent;

	cpumask_clear(&parent.cpus_mask);
	for (unsigned int cpu = 0; cpu < allowed; cpu++)
		__cpumask_set_cpu(cpu, &parent.cpus_mask);
	return copy_process(&parent, CLONE_KIND_PROCESS);
}

#define new_thread(parent) copy_process(parent, CLONE_KIND_THREAD)
#define move_task	   move_queued_task
#endif

#endif /* SCHEDLAB_BENCH_LOOP_SUPPORT_H */
