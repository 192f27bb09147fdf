// SPDX-License-Identifier: GPL-2.0-only
/* A scheduling class that picks what the operations say, and tells the hrtick. */
#include <hrtick.h>

#include "executor.h"

/* As the stream last stated them. */
static DEFINE_PER_CPU(int64_t, slice_ends);

static bool aims_at_deadline;

/* The OP_SCHEDULE that the next pick carries out. */
static const struct op *planned;
static bool picking;

/* Returns the one of the two that this variant asks for. */
static int64_t note_slice(struct rq *rq, int64_t slice_end, int64_t deadline)
{
	per_cpu(slice_ends, cpu_of(rq)) = slice_end;
	return aims_at_deadline ? deadline : slice_end;
}

/* This CPU's hrtick is queued for @expiry. Is an OP_INTERRUPT for it still to be expected? */
bool stream_will_end_slice(int64_t expiry)
{
	int64_t end = *raw_cpu_ptr(&slice_ends);

	return end != OP_NO_SLICE && end - HRTICK_TOLERANCE_NS <= expiry;
}

static s64 slice_left(int64_t end)
{
	return end > (s64)sim_now ? end - (s64)sim_now : 0;
}

/* The hrtick only asks whether the running task has a competitor. */
static unsigned int nr_queued(int64_t slice_end)
{
	return slice_end == OP_NO_SLICE ? 1 : 2;
}

static void update_queue(struct rq *rq, const struct op *op)
{
	int64_t end;

	if (rq->curr == rq->idle)
		return;
	end = note_slice(rq, op->queue.slice_end, op->queue.deadline);
	if (op->type == OP_ENQUEUE)
		hrtick_fair_enqueue(rq, slice_left(end), nr_queued(end));
	else
		hrtick_fair_dequeue(rq, slice_left(end), nr_queued(end));
}

void execute_queue(const struct op *op)
{
	unsigned long flags;
	struct rq *rq;

	check_cpu_number(op->queue.cpu);
	rq = cpu_rq(op->queue.cpu);
	if (picking) {
		if (rq != this_rq())
			bad_operation("schedule() changes another CPU's runqueue");
		update_queue(rq, op);
		return;
	}
	local_irq_save(flags);
	raw_spin_rq_lock(rq);
	update_queue(rq, op);
	raw_spin_rq_unlock(rq);
	local_irq_restore(flags);
}

void execute_tick(void)
{
	unsigned long flags;

	local_irq_save(flags);
	sched_tick();
	local_irq_restore(flags);
}

static void run_before_pick(const struct op_list *inside)
{
	picking = true;
	for (size_t i = 0; i < inside->count; i++) {
		sim_now = inside->ops[i].time;
		execute_inner(&inside->ops[i]);
	}
	picking = false;
}

static struct task_struct *pick_planned_task(struct rq *rq)
{
	const struct op *op = planned;
	struct task_struct *next;
	int64_t end;

	if (!op)
		return rq->curr;
	planned = NULL;
	run_before_pick(&op->schedule.inside);

	sim_now = op->time;
	next = task_by_number(op->schedule.next);
	if (next == rq->idle) {
		note_slice(rq, OP_NO_SLICE, OP_NO_SLICE);
		rq->nr_running = 0;
		return next;
	}

	end = note_slice(rq, op->schedule.slice_end, op->schedule.deadline);
	rq->nr_running = nr_queued(end);
	if (next == rq->curr)
		hrtick_fair_repick(rq, slice_left(end), rq->nr_running);
	else
		hrtick_fair_pick(rq, slice_left(end), rq->nr_running);
	return next;
}

/* Whether a reschedule follows is for the stream to say. */
static void task_tick(struct rq *rq, struct task_struct *curr, int queued)
{
	if (queued)
		hrtick_expired();
}

/* The next call of schedule() on this CPU will carry out @op. */
void prepare_schedule(const struct op *op)
{
	if (op->type != OP_SCHEDULE)
		bad_operation("only schedule() can follow an interrupt");
	fetch_task(task_by_number(op->schedule.next));
	planned = op;
}

/* Carry out the prepared schedule(), unless the way out of an interrupt has. */
void complete_schedule(void)
{
	if (planned)
		schedule();
}

void scheduler_boot(bool by_deadline)
{
	static const struct sched_class replay_class = {
		.pick_next_task = pick_planned_task,
		.task_tick = task_tick,
	};

	env_sched_class = &replay_class;
	aims_at_deadline = by_deadline;
	planned = NULL;
	picking = false;
	hrtick_set_enabled(true);
}
