/* SPDX-License-Identifier: GPL-2.0-only */
/* What Linux 6.12 keeps for concurrency IDs in mms and tasks. */
#ifndef _BASELINE_CID_FIELDS_H
#define _BASELINE_CID_FIELDS_H

#include <linux/cache.h>
#include <linux/cpumask.h>

/*
 * A slot is empty, or holds a number with one of two flags. Linux writes all
 * ones for empty. With zero, a slot that is never used takes no memory here.
 */
#define MM_CID_EMPTY	0U
#define MM_CID_VALID	(1U << 30)
#define MM_CID_LAZY_PUT (1U << 31)

/* A task's ID while it has none. */
#define MM_CID_NONE (-1)

/**
 * struct mm_cid - A CPU's slot in an mm
 * @time:	The runqueue's clock when the ID was last known to be in use
 * @cid:	Filled under the runqueue lock. Marked and emptied by cmpxchg, from any CPU.
 */
struct mm_cid {
	u64 time;
	unsigned int cid;
};

/* As in Linux, the slot pointer does not share a line with mm_count or with the pool. */
#define MM_CID_FIELDS                                           \
	struct mm_cid __percpu *pcpu_cid ____cacheline_aligned; \
	unsigned long mm_cid_next_scan;                         \
	cpumask_t cid_pool ____cacheline_aligned;

#define TASK_CID_FIELDS       \
	int mm_cid;           \
	int last_mm_cid;      \
	int migrate_from_cpu; \
	int mm_cid_active;    \
	struct callback_head cid_work;

#endif /* _BASELINE_CID_FIELDS_H */
