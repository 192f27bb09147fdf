/* SPDX-License-Identifier: GPL-2.0-only */
/* Concurrency IDs as in Linux 6.12: the context switch. The design is in lazy_cid.c. */
#ifndef _BASELINE_LAZY_CID_H
#define _BASELINE_LAZY_CID_H

#include <linux/sched.h>

void mm_cid_boot(void);
int mm_alloc_cid(struct mm_struct *mm);
void init_sched_mm_cid(struct task_struct *t);
void sched_mm_cid_fork(struct task_struct *t);
void sched_mm_cid_deactivate(struct task_struct *t);
void sched_mm_cid_after_execve(struct task_struct *t);
void sched_mm_cid_migrate_to(struct rq *dst_rq, struct task_struct *t);
void task_tick_mm_cid(struct task_struct *curr);
int mm_cid_refill(struct mm_struct *mm, struct mm_cid *slot, unsigned int word);

static __always_inline int mm_cid_number(unsigned int word)
{
	return word & ~(MM_CID_VALID | MM_CID_LAZY_PUT);
}

/* Several CPUs may try to empty a slot that holds @word. The one that does it frees the ID. */
static __always_inline bool mm_cid_retire(struct mm_struct *mm, struct mm_cid *slot,
					  unsigned int word)
{
	if (!try_cmpxchg(&slot->cid, &word, MM_CID_EMPTY))
		return false;
	cpumask_clear_cpu(mm_cid_number(word), &mm->cid_pool);
	return true;
}

static __always_inline void mm_cid_schedout(struct rq *rq, struct task_struct *prev)
{
	struct mm_cid *slot = this_cpu_ptr(prev->mm->pcpu_cid);
	unsigned int word;

	WRITE_ONCE(slot->time, rq->clock);
	word = READ_ONCE(slot->cid);
	if (unlikely(word & MM_CID_LAZY_PUT))
		mm_cid_retire(prev->mm, slot, word);
	prev->mm_cid = MM_CID_NONE;
}

static __always_inline void mm_cid_schedin(struct rq *rq, struct task_struct *next)
{
	struct mm_cid *slot = this_cpu_ptr(next->mm->pcpu_cid);
	unsigned int word = READ_ONCE(slot->cid);
	int cid;

	if (likely(word & MM_CID_VALID))
		cid = word - MM_CID_VALID;
	else
		cid = mm_cid_refill(next->mm, slot, word);
	WRITE_ONCE(slot->time, rq->clock);
	next->mm_cid = cid;
	next->last_mm_cid = cid;
}

/* The runqueue is locked, and @next is already its current task. */
static __always_inline void switch_mm_cid(struct rq *rq, struct task_struct *prev,
					  struct task_struct *next)
{
	/*
	 * Order the store of rq->curr before the loads of the slots. Pairs with
	 * the first cmpxchg in mm_cid_mark_unused(). Away from a user task, x86-64
	 * has this for free, from mmgrab() or from loading the page tables.
	 */
	if (prev->mm)
		smp_mb__after_atomic();
	else if (next->mm)
		smp_mb();

	if (prev->mm_cid_active)
		mm_cid_schedout(rq, prev);
	if (next->mm_cid_active)
		mm_cid_schedin(rq, next);
}

static inline void sched_mm_cid_migrate_from(struct task_struct *t)
{
	t->migrate_from_cpu = task_cpu(t);
}

#endif /* _BASELINE_LAZY_CID_H */
