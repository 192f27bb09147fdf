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

static void run_cid(void)
{
	struct rq *rq = this_rq();

	raw_spin_rq_lock_irq(rq);
	while (sampler_step()) {
		struct task_struct *prev = machine.threads[0], *next = machine.threads[1];

		WRITE_ONCE(rq->curr, next);
		switch_cid(prev, next);
		layer_set_current(next);
		machine.threads[0] = next;
		machine.threads[1] = prev;
		machine.switches++;
	}
	raw_spin_rq_unlock_irq(rq);
}

DEFINE_COPY("cid", run_cid, machine_check_cid);
