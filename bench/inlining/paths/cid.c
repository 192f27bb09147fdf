// SPDX-License-Identifier: GPL-2.0-only
/* The concurrency ID's share of a switch between two threads, in task mode. */
#include "reannotate.h"

#include <mm_cid.h>

/* In place of context_switch(). Not static, so that it is compiled for any caller. */
noinline __sched void switch_cid(struct task_struct *prev, struct task_struct *next)
{
	added_calls();
	mm_cid_switch_to(prev, next);
}

static void run_cid(uint64_t operations)
{
	struct rq *rq = this_rq();

	sampler_begin(operations);
	raw_spin_rq_lock_irq(rq);
	while (sampler_step()) {
		struct task_struct *prev = state.threads[0], *next = state.threads[1];

		WRITE_ONCE(rq->curr, next);
		switch_cid(prev, next);
		layer_set_current(next);
		state.threads[0] = next;
		state.threads[1] = prev;
		state.switches++;
	}
	raw_spin_rq_unlock_irq(rq);
}

static const char *check_cid(uint64_t operations, struct bench_outcome *outcome)
{
	return state_check_cid(sampler_end(outcome, PROBED));
}

static const struct bench_loop loops[] = {
	PATH_LOOPS("cid", run_cid, check_cid),
	{},
};

BENCH_MODULE(.loops = loops, .times_itself = true);
