/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Concurrency IDs: the context switch. While the mode is settled and the IDs are
 * low, it needs no atomic operation, no barrier and no lock but the runqueue's.
 * Everything else is in mm_cid.c.
 */
#ifndef _KERNEL_SCHED_MM_CID_H
#define _KERNEL_SCHED_MM_CID_H

#include "mm_cid_internal.h"

void mm_cid_schedout_transit(struct task_struct *prev);
void mm_cid_schedin_slow(struct task_struct *next, unsigned int max_cids);
void mm_cid_update_cpus_allowed(struct task_struct *t, const struct cpumask *mask);

static __always_inline bool cid_on_task(unsigned int word)
{
	return word < MM_CID_TRANSIT;
}

static __always_inline bool cid_on_cpu(unsigned int word)
{
	return word & MM_CID_ONCPU;
}

static __always_inline bool cid_in_transit(unsigned int word)
{
	return word & MM_CID_TRANSIT;
}

static __always_inline void mm_cid_schedin(struct task_struct *next)
{
	struct mm_mm_cid *mc = &next->mm->mm_cid;
	/* Both may be stale. A walk then waits for our runqueue lock, and repairs the result. */
	unsigned int mode = READ_ONCE(mc->mode);
	unsigned int max_cids = READ_ONCE(mc->max_cids);

	/*
	 * Every flag is above every number, so this holds only in task mode, for a
	 * task that owns a low ID. By PURE the CPU owns none, so leave its slot cold.
	 */
	if ((mode | next->mm_cid.cid) < max_cids)
		return;

	if (likely(mode == MM_CID_MODE_CPU)) {
		unsigned int cpu_cid = READ_ONCE(this_cpu_ptr(mc->pcpu)->cid);

		/* Likewise: the CPU owns a low ID, so the task owns none. */
		if (likely((cpu_cid ^ MM_CID_ONCPU) < max_cids)) {
			if (next->mm_cid.cid != cpu_cid)
				next->mm_cid.cid = cpu_cid;
			return;
		}
	}
	mm_cid_schedin_slow(next, max_cids);
}

/**
 * mm_cid_switch_to - Give the next task an ID
 * @prev:	The task that leaves this CPU
 * @next:	The task that gets it
 *
 * Context: The runqueue is locked, and @next is already its current task.
 */
static __always_inline void mm_cid_switch_to(struct task_struct *prev, struct task_struct *next)
{
	if (unlikely(cid_in_transit(prev->mm_cid.cid)))
		mm_cid_schedout_transit(prev);
	if (next->mm_cid.active)
		mm_cid_schedin(next);
}

#endif /* _KERNEL_SCHED_MM_CID_H */
