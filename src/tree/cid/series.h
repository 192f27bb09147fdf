/* SPDX-License-Identifier: GPL-2.0-only */
/* Part of adapter.c: the callers of this project's mm-cid series. */

/* A task begins as a copy of its parent. */
static void task_init(struct task_struct *task)
{
	layer_poison(&task->mm_cid, sizeof(task->mm_cid));
	sched_mm_cid_init_task(task);
}

static void exec_commit(void)
{
	sched_mm_cid_leave(current);
}

static void mm_replaced(void)
{
	sched_mm_cid_mm_replaced(current);
}

static void exec_end(bool failed)
{
	if (failed)
		return;
	sched_mm_cid_join(current);
	request_own_id();
}

static void exit_task(void)
{
	sched_mm_cid_leave(current);
	forget_rseq_area();
}

const struct tree_hooks tree_hooks = {
	.task_init = task_init,
	.mm_duplicated = mm_duplicated,
	.exec_commit = exec_commit,
	.mm_replaced = mm_replaced,
	.post_fork = post_fork,
	.exec_end = exec_end,
	.exit = exit_task,
	.return_to_user = return_to_user,
};
