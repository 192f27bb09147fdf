// SPDX-License-Identifier: GPL-2.0-only
/* Linux 6.12's tick, and the task work with which it takes IDs from CPUs that do not use them. */
#if HAVE_mm_cid_active && !HAVE_sched_mm_cid_join
#include <linux/mmu_context.h>
#include <linux/task_work.h>

#include <kernel/sched/sched.h>

#include <cid_adapter.h>
#include <cid_model.h>
#include <runtime.h>

/* Longer than the period of the scan. */
#define TICK_MS 200

unsigned long volatile jiffies;

static __peek void let_time_pass(void)
{
	jiffies += TICK_MS * HZ / MSEC_PER_SEC;
}

__peek u64 sched_clock_cpu(int cpu)
{
	return (u64)jiffies * (NSEC_PER_SEC / HZ);
}

/* A task has at most the one work. */
int task_work_add(struct task_struct *task, struct callback_head *work,
		  enum task_work_notify_mode mode)
{
	work->next = NULL;
	task->task_works = work;
	return 0;
}

static void tick(unsigned int arg)
{
	struct callback_head *work;

	let_time_pass();
	scoped_guard(irq)
	{
		struct rq *rq = this_rq();

		guard(rq_lock)(rq);
		update_rq_clock(rq);
		task_tick_mm_cid(rq, current);
	}
	work = current->task_works;
	current->task_works = NULL;
	if (work)
		work->func(work);
	tree_return_to_user();
}

/* It comes in user mode or in idle, and the work runs on the way back. */
const struct check_op cid_adapter_tick = { .name = "tick", .kind = OP_TASK, .run = tick };

static void every_cpu_owns_an_id(void)
{
	model_boot();
	cid_start_process(check_nr_cpus(), check_nr_cpus());
	cid_run_everywhere(check_nr_cpus());
}

CHECK_SCENARIO(compaction) = {
	.name = "cid/compaction",
	.about = "the periodic scan takes the IDs of other CPUs, beside switches and an exit",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = every_cpu_owns_an_id,
	.ops = { { &op_switch, 3 }, { &cid_adapter_tick, 2 }, { &op_exit, 1 } },
};

CHECK_SCENARIO(weak_compaction) = {
	.name = "cid/weak-compaction",
	.about = "the periodic scan, with switches that read stale values",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 2,
	.weak = true,
	.setup = every_cpu_owns_an_id,
	.ops = { { &op_switch, 2 }, { &cid_adapter_tick, 2 } },
};
#endif
