/* SPDX-License-Identifier: GPL-2.0-only */
/* Where Linux 6.12 calls its concurrency ID code from. */
#ifndef _BASELINE_CID_HOOKS_H
#define _BASELINE_CID_HOOKS_H

#include "lazy_cid.h"

#define cid_hook_boot()			mm_cid_boot()
#define cid_hook_mm_init(mm)		mm_alloc_cid(mm)
#define cid_hook_mm_free(mm)		free_percpu((mm)->pcpu_cid)
#define cid_hook_task_init(t)		init_sched_mm_cid(t)
#define cid_hook_post_fork(t)		sched_mm_cid_fork(t)
#define cid_hook_exec_begin(t)		sched_mm_cid_deactivate(t)
#define cid_hook_exec_end(t)		sched_mm_cid_after_execve(t)
#define cid_hook_exit(t)		sched_mm_cid_deactivate(t)
#define cid_hook_switch(rq, prev, next) switch_mm_cid(rq, prev, next)
#define cid_hook_migrate_from(t)	sched_mm_cid_migrate_from(t)
#define cid_hook_migrate_to(rq, t)	sched_mm_cid_migrate_to(rq, t)
#define cid_hook_tick(rq, curr)		task_tick_mm_cid(curr)

/* Only the new code has work to do here. */
#define cid_hook_exec_leave(t)	   ((void)0)
#define cid_hook_exec_join(t)	   ((void)0)
#define cid_hook_mm_replaced(t)	   ((void)0)
#define cid_hook_affinity(t, mask) ((void)0)

/* What rseq hands to user space. */
static inline unsigned int task_mm_cid(struct task_struct *t)
{
	return t->mm_cid;
}

#endif /* _BASELINE_CID_HOOKS_H */
