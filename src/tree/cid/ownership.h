/* SPDX-License-Identifier: GPL-2.0-only */
/* Part of adapter.c: the callers of mainline's design, in which tasks or CPUs own the IDs. */

static void task_init(struct task_struct *task)
{
	task->mm_cid.cid = MM_CID_UNSET;
}

static void exec_begin(void)
{
	sched_mm_cid_before_execve(current);
}

static void exec_mmap(struct mm_struct *mm)
{
	mm_init_cid(mm, current);
}

static __peek bool has_no_id(const struct task_struct *task)
{
	return task->mm_cid.cid == MM_CID_UNSET;
}

static __peek bool is_empty_with_ids_on_cpus(const struct mm_struct *mm)
{
	for (unsigned int cpu = 0; mm && !mm->mm_cid.users && cpu < check_nr_cpus(); cpu++) {
		if (per_cpu_ptr(mm->mm_cid.pcpu, cpu)->cid & MM_CID_ONCPU)
			return true;
	}
	return false;
}

static void exec_end(bool failed)
{
	if (failed && is_empty_with_ids_on_cpus(adapter_task_mm(current)) &&
	    check_avoids("failed-exec-revives-stale-mm"))
		check_cut();
	sched_mm_cid_after_execve(current);
	if (failed && has_no_id(current) && check_avoids("failed-exec-returns-without-id"))
		check_cut();
	request_id(current);
}

static void exit_task(void)
{
	sched_mm_cid_exit(current);
	forget_rseq_area();
}

const struct tree_hooks tree_hooks = {
	.task_init = task_init,
	.exec_begin = exec_begin,
	.exec_mmap = exec_mmap,
	.post_fork = post_fork,
	.exec_end = exec_end,
	.exit = exit_task,
	.return_to_user = return_to_user,
};
