// SPDX-License-Identifier: GPL-2.0-only
/* Where fork, exec, exit and the return to user space call a tree's MM CID code. */
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/rseq.h>
#include <linux/sched/task.h>

#include <kernel/sched/sched.h>

#include <cid_adapter.h>
#include <runtime.h>

/* The rseq area of each task: the ID that was last written to it. */
static unsigned int rseq_ids[CHECK_MAX_TASKS];

#if HAVE_rseq_data
static void request_id(struct task_struct *task)
{
	/* The second version of rseq, whose area is written only when the kernel sees a need. */
	task->rseq.event.has_rseq = 2;
	task->rseq.event.ids_changed = true;
	task->rseq.event.sched_switch = true;
}

static bool take_request(struct task_struct *task)
{
	bool requested = task->rseq.event.sched_switch && task->rseq.event.ids_changed;

	/* One by one, as the weak model cannot mix sizes. */
	task->rseq.event.sched_switch = false;
	task->rseq.event.ids_changed = false;
	clear_tsk_thread_flag(task, TIF_RSEQ);
	return requested;
}
#else
static void request_id(struct task_struct *task)
{
	task->rseq = (struct rseq __user *)rseq_ids;
	set_tsk_thread_flag(task, TIF_NOTIFY_RESUME);
}

static bool take_request(struct task_struct *task)
{
	task->rseq_event_mask = 0;
	return test_and_clear_tsk_thread_flag(task, TIF_NOTIFY_RESUME);
}
#endif

static __peek void write_rseq_area(unsigned int cid)
{
	rseq_ids[check_task_number(current)] = cid;
}

static void return_to_user(void)
{
	if (take_request(current))
		write_rseq_area(task_mm_cid(current));
}

__peek unsigned int cid_adapter_seen_by(const struct task_struct *task)
{
	return rseq_ids[check_task_number(task)];
}

/* What a task that is gone last read would only tell equal states apart. */
static void forget_rseq_area(void)
{
	if (!IS_ENABLED(TREE_NATIVE))
		write_rseq_area(0);
}

/* As in rseq_execve(), no switch comes between the stores. */
static void request_own_id(void)
{
	guard(irqsave)();
	request_id(current);
}

static void post_fork(struct task_struct *task)
{
	sched_post_fork(task);
	request_id(task);
}

#if HAVE_sched_mm_cid_join || !HAVE_mm_cid_active
/* A field that is not initialised again would keep the parent's value. */
static void mm_duplicated(struct mm_struct *mm, const struct mm_struct *old_mm)
{
	layer_poison(&mm->mm_cid, sizeof(mm->mm_cid));
}
#endif

#if HAVE_sched_mm_cid_join
#include "series.h"
#elif HAVE_mm_cid_active
#include "lazy_put.h"
#else
#include "ownership.h"
#endif

const struct lock_rule cid_adapter_lock_order[] = {
	{ .name = "mutex" },
	{ .name = "alloc_lock" },
	{ .name = "pi_lock", .irqs_off = "IRQS-OFF" },
	{ .name = "rq->__lock", .irqs_off = "IRQS-OFF" },
	{ .name = "mm_cid.lock", .irqs_off = "IRQS-OFF" },
	{ 0 },
};

const char cid_adapter_model[] = "the tree's kernel/sched/core.c runs as it is; its callers "
				 "(fork, exec, exit, the scheduling class, work items) are a model";

/* Linux has no events, so only rules/ can tell what a search has reached. */
bool cid_adapter_can_reach(const char *cover)
{
	return cid_has_rule(each_step);
}
