// SPDX-License-Identifier: GPL-2.0-only
/*
 * The deadlines at which the new code aims the hrtick. A kernel with a late hrtick
 * shows them. For Linux 6.12 they come from following its runqueues.
 */
#include <stdlib.h>

#include "translator.h"

static bool infers_deadlines(const struct translator *tr)
{
	return tr->ahead.has_hrtick && !hrtick_is_late(&tr->ahead.late_hrtick);
}

/* For an operation that tells the machines. */
static int64_t state_deadline(struct cpu *cpu)
{
	cpu->deadline_is_untold = false;
	return eevdf_deadline(&cpu->fair);
}

/* Linux looks at the deadline in each tick, enqueue, dequeue and pick. */
void update_deadline(struct translator *tr, struct cpu *cpu)
{
	cpu->deadline_is_untold |= eevdf_update(&cpu->fair, tr->now);
}

/* The traced kernel has started the hrtick. */
void aim_start(struct translator *tr, struct cpu *cpu, struct op_queue *start)
{
	cpu->wakeup_started_hrtick = true;
	cpu->slice_before_start = 0;
	if (!infers_deadlines(tr) || !cpu->fair.curr)
		return;
	update_deadline(tr, cpu);
	cpu->slice_before_start = cpu->fair.curr->slice;
	eevdf_learn_slice(&cpu->fair, start->slice_end);
	start->deadline = state_deadline(cpu);
}

/* In case schedule() keeps the running task. A queued hrtick shows that it has had a competitor. */
void aim_repick(struct translator *tr, struct cpu *cpu, struct op_schedule *repick)
{
	if (!infers_deadlines(tr) || !cpu->fair.curr)
		return;
	eevdf_drop_delayed(&cpu->fair);
	if (cpu->slice_end > tr->now || eevdf_is_contended(&cpu->fair))
		repick->deadline = state_deadline(cpu);
}

/*
 * A dequeue starts the hrtick for the old task's slice. That is the last start
 * before a switch if the pick has dropped a delayed task, and left no competitor.
 * A pick's own start would be later by the time that the old task has run.
 */
static bool is_old_slice(const struct eevdf_queue *queue, const struct op *schedule)
{
	int64_t moved = schedule->schedule.slice_end - queue->picked_at - queue->curr->slice;

	return llabs(moved) < (schedule->time - queue->picked_at) / 2;
}

/* @op is the switch, with the traced hrtick's @slice_end. */
void aim_switch(struct translator *tr, struct cpu *cpu, struct op *op, struct task *next,
		int32_t prio, bool preempted)
{
	struct op_schedule *pick = &op->schedule;
	struct eevdf_queue *queue = &cpu->fair;

	pick->deadline = pick->slice_end;
	if (!infers_deadlines(tr))
		return;
	if (pick->deadline != OP_NO_SLICE && queue->curr) {
		queue->curr->slice = cpu->slice_before_start ?: queue->curr->slice;
		if (!preempted && is_old_slice(queue, op))
			pick->deadline = OP_NO_SLICE;
	}

	eevdf_update(queue, op->time);
	if (!preempted)
		eevdf_sleep(queue, has(tr, TRACE_SCHED_WAKEUP));
	eevdf_drop_delayed(queue);
	eevdf_pick(queue, next ? &next->fair : NULL, prio, op->time);
	cpu->deadline_is_untold = cpu->wakeup_started_hrtick = false;
	if (pick->deadline == OP_NO_SLICE || !queue->curr)
		return;
	eevdf_learn_slice(queue, pick->slice_end);
	pick->deadline = state_deadline(cpu);
}

/* For an overdrawn slice 6.12 starts no hrtick, but asks for a reschedule. */
static void enqueue_untraced(struct translator *tr, struct cpu *cpu, struct cpu *target)
{
	struct op op = make_op(tr, cpu, OP_ENQUEUE);

	op.queue = (struct op_queue){ target->id, OP_NO_SLICE, state_deadline(target) };
	if (cpu->irq.state == IRQ_RUNNING)
		hold_op(tr, cpu, &cpu->irq.inside, &op);
	else
		emit(tr, &op);
}

void translate_wakeup(struct translator *tr, struct cpu *cpu, const struct trace_wakeup *wakeup)
{
	bool enqueued = cpu->wakeup_started_hrtick && wakeup->target_cpu == cpu->id;
	struct task *task;
	struct cpu *target;

	cpu->wakeup_started_hrtick = false;
	if (!infers_deadlines(tr) || wakeup->target_cpu >= tr->nr_cpus)
		return;
	task = table_find(&tr->tasks, wakeup->task.tid);
	if (!task)
		return;
	target = &tr->cpus[wakeup->target_cpu];
	update_deadline(tr, target);
	/* Waking a task that is still queued starts no hrtick. */
	if (enqueued && task->fair.delayed)
		eevdf_remove(&task->fair);
	if (eevdf_wake(&target->fair, &task->fair, wakeup->prio) && target->fair.curr &&
	    target->slice_end == OP_NO_SLICE && eevdf_is_overdrawn(&target->fair))
		enqueue_untraced(tr, cpu, target);
}
