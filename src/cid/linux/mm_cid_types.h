/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Concurrency IDs: the state in tasks and mms. The design is described in
 * mm_cid.c.
 */
#ifndef _LINUX_MM_CID_TYPES_H
#define _LINUX_MM_CID_TYPES_H

#include <linux/cache.h>
#include <linux/irq_work_types.h>
#include <linux/mutex_types.h>
#include <linux/spinlock_types.h>
#include <linux/types.h>
#include <linux/workqueue_types.h>

struct mm_struct;
struct task_struct;

/*
 * An ID word is a number and at most one flag:
 *
 *		in a task			in a CPU's slot
 * no flag	the task owns it		a copy, owns nothing
 * ONCPU	borrowed, or a stale copy	the CPU owns it
 * TRANSIT	owned until sched-out		a copy, owns nothing
 * UNSET	no ID				no ID
 */
#define MM_CID_TRANSIT (1U << 29)
#define MM_CID_ONCPU   (1U << 30)
#define MM_CID_UNSET   (1U << 31)

/* One word holds both direction and transit, so a reader cannot mix two states. */
#define MM_CID_MODE_TASK    0U
#define MM_CID_MODE_TO_CPU  (MM_CID_ONCPU | MM_CID_TRANSIT)
#define MM_CID_MODE_CPU	    MM_CID_ONCPU
#define MM_CID_MODE_TO_TASK MM_CID_TRANSIT

/* What led to a change of mode, for tracing. */
enum mm_cid_cause {
	MM_CID_CAUSE_JOIN,
	MM_CID_CAUSE_LEAVE,
	MM_CID_CAUSE_AFFINITY,
};

/**
 * struct sched_mm_cid - A task's concurrency ID
 * @active:	The task is a member of its mm. Written under the mm's lock.
 * @cid:	ID word, under the task's runqueue lock
 * @node:	Entry in the mm's list of members
 */
struct sched_mm_cid {
	unsigned int active;
	unsigned int cid;
	struct hlist_node node;
};

/**
 * struct mm_cid_pcpu - A CPU's slot in an mm
 * @cid:	ID word, under that CPU's runqueue lock
 */
struct mm_cid_pcpu {
	unsigned int cid;
} ____cacheline_aligned_in_smp;

/**
 * struct mm_mm_cid - The concurrency IDs of an mm
 * @pcpu:		The CPUs' slots
 * @mode:		One of MM_CID_MODE_*. Written under @mutex. A change
 *			begins under @lock too.
 * @max_cids:		IDs should be below this. Written under @lock.
 * @nr_possible:	IDs must be below this: the number of possible CPUs
 * @lock:		Nests inside the runqueue locks, for affinity changes
 * @users:		Number of members. Written under @lock.
 * @nr_cpus_allowed:	Weight of the allowed set, under @lock
 * @pcpu_thrs:		CPU mode ends below this many members. Zero in task mode.
 *			Under @lock.
 * @update_deferred:	An affinity change wants the mode looked at, under @lock
 * @work_used:		@irq_work has been queued at least once, under @lock
 * @mutex:		Held through each change of mode
 * @user_list:		The members, under @lock. It stands still while the mode changes.
 * @irq_work:		Gets from under the runqueue lock to where @work can be queued
 * @work:		Changes the mode on behalf of an affinity change
 *
 * The context switch reads only the first cache line, which rarely changes.
 */
struct mm_mm_cid {
	struct mm_cid_pcpu __percpu *pcpu;
	unsigned int mode;
	unsigned int max_cids;
	unsigned int nr_possible;

	raw_spinlock_t lock ____cacheline_aligned_in_smp;
	unsigned int users;
	unsigned int nr_cpus_allowed;
	unsigned int pcpu_thrs;
	bool update_deferred;
	bool work_used;
	struct mutex mutex;
	struct hlist_head user_list;
	struct irq_work irq_work;
	struct work_struct work;
};

/* The number in an ID word, which is what user space sees. */
static inline unsigned int mm_cid_number(unsigned int word)
{
	return word & ~(MM_CID_ONCPU | MM_CID_TRANSIT);
}

int mm_alloc_cid(struct mm_struct *mm);
void mm_destroy_cid(struct mm_struct *mm);
void sched_mm_cid_init_task(struct task_struct *t);
void sched_mm_cid_join(struct task_struct *t);
void sched_mm_cid_leave(struct task_struct *t);
void sched_mm_cid_mm_replaced(struct task_struct *t);

#endif /* _LINUX_MM_CID_TYPES_H */
