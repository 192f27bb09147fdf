/* SPDX-License-Identifier: GPL-2.0-only */
/* Part of adapter.c: the callers of this project's mm-cid series. */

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
	request_id(current);
}

static void exit_task(void)
{
	sched_mm_cid_leave(current);
	forget_rseq_area();
}

const struct tree_hooks tree_hooks = {
	.task_init = sched_mm_cid_init_task,
	.mm_duplicated = mm_duplicated,
	.exec_commit = exec_commit,
	.mm_replaced = mm_replaced,
	.post_fork = post_fork,
	.exec_end = exec_end,
	.exit = exit_task,
	.return_to_user = return_to_user,
};
