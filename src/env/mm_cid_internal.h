/* SPDX-License-Identifier: GPL-2.0-only */
/* What the MM CID files need from the kernel. Linux has its own header of this name. */
#ifndef _ENV_MM_CID_INTERNAL_H
#define _ENV_MM_CID_INTERNAL_H

#include <errno.h>
#include <string.h>

#include <linux/irq_work.h>
#include <linux/minmax.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/workqueue.h>

#include <feature.h>

#define mm_cid_feat(name) env_feat(CID_##name)

/* The pool, a bitmap of nr_cpu_ids bits, and the allowed set. Linux keeps both after the mm. */
#define mm_cidmask(mm)	    cpumask_bits(&(mm)->cid_pool)
#define mm_cpus_allowed(mm) (&(mm)->cid_cpus_allowed)

/* In Linux a new task or mm starts as a copy of another, so no field may be taken for zero. */
static inline struct mm_struct *env_poison_mm(struct mm_struct *mm)
{
	unsigned char *bytes;

	if (!LAYER_DEBUG)
		return mm;
	bytes = (unsigned char *)&mm->mm_cid;
	memset(bytes, ENV_POISON, sizeof(mm->mm_cid));
	mm_cidmask(mm)[0] = ~0UL / 0xff * ENV_POISON;
	cpumask_bits(mm_cpus_allowed(mm))[0] = ~0UL / 0xff * ENV_POISON;
	return mm;
}

static inline struct task_struct *env_poison_task(struct task_struct *t)
{
	if (LAYER_DEBUG)
		memset(&t->mm_cid, ENV_POISON, sizeof(t->mm_cid));
	return t;
}

/* The context switch follows a member's mm pointer without looking. */
static inline struct task_struct *env_check_next(struct task_struct *t)
{
	if (LAYER_DEBUG && !t->mm && t->mm_cid.active)
		env_fatal("MEMBER", "a task with no mm is switched in as a member");
	return t;
}

/* Called with the mutex held, whenever the mode has been stored. */
static inline void trace_sched_mm_cid_mode(struct mm_struct *mm, unsigned int mode,
					   enum mm_cid_cause cause)
{
	if (mode == MM_CID_MODE_TO_CPU)
		env_event(CID_TO_CPU);
	if (mode == MM_CID_MODE_TO_TASK)
		env_event(CID_TO_TASK);
	if (mode == MM_CID_MODE_TO_TASK && cause == MM_CID_CAUSE_AFFINITY)
		env_event(CID_DEFERRED);
}

/* A debug kernel checks the mm, and is busy meanwhile. Our validators run from outside. */
#define mm_cid_debug_verify(mm) ((void)0)
#define mm_cid_debug_busy(mm)	false

/* Every index that reaches the pool. */
#define mm_cid_debug_index(mm, cid) env_debug_check("INDEX", (cid) < nr_cpu_ids)

#endif /* _ENV_MM_CID_INTERNAL_H */
