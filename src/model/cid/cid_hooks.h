/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the mm-cid series calls the shared files from. */
#ifndef _CID_HOOKS_H
#define _CID_HOOKS_H

#include "mm_cid.h"

#define cid_hook_mm_init(mm)		mm_alloc_cid(env_poison_mm(mm))
#define cid_hook_task_init(t)		sched_mm_cid_init_task(env_poison_task(t))
#define cid_hook_mm_free(mm)		mm_destroy_cid(mm)
#define cid_hook_post_fork(t)		sched_mm_cid_join(t)
#define cid_hook_exec_leave(t)		sched_mm_cid_leave(t)
#define cid_hook_exec_join(t)		sched_mm_cid_join(t)
#define cid_hook_mm_replaced(t)		sched_mm_cid_mm_replaced(t)
#define cid_hook_exit(t)		sched_mm_cid_leave(t)
#define cid_hook_affinity(t, mask)	mm_cid_update_cpus_allowed(t, mask)
#define cid_hook_switch(rq, prev, next) mm_cid_switch_to(prev, env_check_next(next))

/* Only the old code has work to do here. */
#define cid_hook_boot()		   ((void)0)
#define cid_hook_exec_begin(t)	   ((void)0)
#define cid_hook_exec_end(t)	   ((void)0)
#define cid_hook_migrate_from(t)   ((void)0)
#define cid_hook_migrate_to(rq, t) ((void)0)
#define cid_hook_tick(rq, curr)	   ((void)0)

/* What rseq hands to user space. A walk may add a flag meanwhile, but keeps the number. */
static inline unsigned int task_mm_cid(struct task_struct *t)
{
	return mm_cid_number(READ_ONCE(t->mm_cid.cid));
}

#endif /* _CID_HOOKS_H */
