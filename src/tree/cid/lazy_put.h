/* SPDX-License-Identifier: GPL-2.0-only */
/* Part of adapter.c: the callers of Linux 6.12's design, in which a CPU puts its ID lazily. */

static void task_init(struct task_struct *task)
{
	task->mm_cid = -1;
	task->last_mm_cid = -1;
	task->migrate_from_cpu = -1;
}

static void mm_copied(struct task_struct *task)
{
	init_sched_mm_cid(task);
	sched_mm_cid_fork(task);
}

static void exec_begin(void)
{
	sched_mm_cid_before_execve(current);
}

static void exec_end(bool failed)
{
	sched_mm_cid_after_execve(current);
	if (!failed)
		request_own_id();
}

static void exit_task(void)
{
	sched_mm_cid_exit_signals(current);
	forget_rseq_area();
}

const struct tree_hooks tree_hooks = {
	.task_init = task_init,
	.mm_copied = mm_copied,
	.exec_begin = exec_begin,
	.exec_mmap = mm_init_cid,
	.post_fork = post_fork,
	.exec_end = exec_end,
	.exit = exit_task,
	.return_to_user = return_to_user,
};
