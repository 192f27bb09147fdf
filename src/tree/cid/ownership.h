/* SPDX-License-Identifier: GPL-2.0-only */
/* Part of adapter.c: the callers of mainline's design, in which tasks or CPUs own the IDs. */
#ifndef TREE_NATIVE
#include "known_bugs.h"
#endif

static void task_init(struct task_struct *task)
{
	task->mm_cid.cid = MM_CID_UNSET;
}

static void exec_begin(void)
{
	known_bugs_exec_begins();
#if HAVE_sched_mm_cid_before_execve
	sched_mm_cid_before_execve(current);
#endif
}

/* A tree without that call leaves the old mm here, so a failed exec need not join it again. */
static void exec_commit(void)
{
	if (!HAVE_sched_mm_cid_before_execve)
		sched_mm_cid_exit(current);
}

static void exec_mmap(struct mm_struct *mm)
{
	mm_init_cid(mm, current);
	known_bugs_after_init_cid(mm);
}

static void exec_end(bool failed)
{
	if (!failed || HAVE_sched_mm_cid_before_execve) {
		known_bugs_before_join(failed);
		sched_mm_cid_after_execve(current);
	}
	known_bugs_after_join();
	request_own_id();
}

static void exit_task(void)
{
	sched_mm_cid_exit(current);
	forget_rseq_area();
}

const struct tree_hooks tree_hooks = {
	.task_init = task_init,
	.mm_duplicated = mm_duplicated,
	.exec_begin = exec_begin,
	.exec_commit = exec_commit,
	.exec_mmap = exec_mmap,
	.post_fork = post_fork,
	.exec_end = exec_end,
	.exit = exit_task,
	.picked = known_bugs_picked,
	.switched = known_bugs_switched,
	.mutex_taken = known_bugs_mutex_taken,
	.mutex_releasing = known_bugs_mutex_releasing,
	.return_to_user = return_to_user,
};
