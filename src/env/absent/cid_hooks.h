/* SPDX-License-Identifier: GPL-2.0-only */
/* A module without concurrency IDs. This is also the list of where the environment calls them. */
#ifndef _ENV_ABSENT_CID_HOOKS_H
#define _ENV_ABSENT_CID_HOOKS_H

#define cid_hook_boot()			((void)0)
#define cid_hook_mm_init(mm)		0
#define cid_hook_mm_free(mm)		((void)0)
#define cid_hook_task_init(t)		((void)0) /* dup_task_struct() */
#define cid_hook_post_fork(t)		((void)0)
#define cid_hook_exec_begin(t)		((void)0) /* top of bprm_execve() */
#define cid_hook_exec_leave(t)		((void)0) /* before exec_mmap() */
#define cid_hook_exec_join(t)		((void)0) /* after it */
#define cid_hook_exec_end(t)		((void)0) /* on success and on failure */
#define cid_hook_mm_replaced(t)		((void)0) /* before the old mm's reference goes */
#define cid_hook_exit(t)		((void)0)
#define cid_hook_affinity(t, mask)	((void)0) /* before the change, under both locks */
#define cid_hook_switch(rq, prev, next) ((void)0)
#define cid_hook_migrate_from(t)	((void)0)
#define cid_hook_migrate_to(rq, t)	((void)0)
#define cid_hook_tick(rq, curr)		((void)0)

#endif /* _ENV_ABSENT_CID_HOOKS_H */
