/* SPDX-License-Identifier: GPL-2.0-only */
/* What the mm-cid series adds to Linux's structs. */
#ifndef _CID_FIELDS_H
#define _CID_FIELDS_H

#include <linux/cpumask.h>
#include <linux/mm_cid_types.h>

#define MM_CID_FIELDS                             \
	struct mm_mm_cid mm_cid;                  \
	cpumask_t cid_pool ____cacheline_aligned; \
	cpumask_t cid_cpus_allowed;

#define TASK_CID_FIELDS struct sched_mm_cid mm_cid;

#endif /* _CID_FIELDS_H */
