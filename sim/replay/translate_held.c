// SPDX-License-Identifier: GPL-2.0-only
/* The interrupt and the schedule() that a CPU holds back, and how they are sent. */
#include <stdlib.h>

#include "translator.h"

#define MIN_HELD_OPS 8

void hold_op(struct translator *tr, struct cpu *cpu, struct held_ops *held, const struct op *op)
{
	if (held->count == held->capacity) {
		size_t capacity = held->capacity ? 2 * held->capacity : MIN_HELD_OPS;
		struct op *ops = reallocarray(held->ops, capacity, sizeof(*ops));

		if (!ops) {
			machines_out_of_memory(tr->machines);
			return;
		}
		held->ops = ops;
		held->capacity = capacity;
	}
	held->ops[held->count++] = *op;
}

static struct op_list list_of(const struct held_ops *held)
{
	return (struct op_list){ held->ops, held->count };
}

static void forget_held(struct translator *tr, struct held_ops *held)
{
	for (size_t i = 0; i < held->count; i++)
		timer_op_sent(tr, &held->ops[i]);
	held->count = 0;
}

static void send_interrupt(struct translator *tr, struct cpu *cpu, const struct op *schedule)
{
	struct held_interrupt *irq = &cpu->irq;

	if (irq->state == IRQ_NONE)
		return;
	/* It is the traced kernel's lazy rearm at work, which each machine must get by itself. */
	if (!irq->inside.count && !irq->op.stalled_ns && hrtick_is_late(&tr->ahead.late_hrtick)) {
		irq->state = IRQ_NONE;
		if (schedule)
			emit(tr, schedule);
		return;
	}
	irq->op.interrupt = (struct op_interrupt){ list_of(&irq->inside), schedule };
	if (schedule)
		irq->op.excluded = schedule->excluded;
	emit(tr, &irq->op);
	forget_held(tr, &irq->inside);
	irq->state = IRQ_NONE;
}

/* The idle loop calls schedule() itself, after the interrupt has returned. */
static bool may_reschedule(const struct cpu *cpu)
{
	return cpu->irq.state != IRQ_NONE && cpu->irq.need_resched && cpu->task;
}

static void send_schedule(struct translator *tr, struct cpu *cpu, const struct op *op,
			  bool preempted)
{
	if (preempted && may_reschedule(cpu)) {
		send_interrupt(tr, cpu, op);
		tr->found.reschedules++;
	} else {
		send_interrupt(tr, cpu, NULL);
		emit(tr, op);
	}
	cpu->schedule.entered = false;
}

/* With no hrtick to cancel, a schedule() that keeps the task leaves no event. */
static void infer_repick(struct translator *tr, struct cpu *cpu)
{
	const struct held_ops *inside = &cpu->irq.inside;
	struct op op = cpu->irq.op;

	if (cpu->irq.state != IRQ_ENDED || !inside->count || !cpu->deadline_is_untold ||
	    cpu->slice_end != OP_NO_SLICE)
		return;
	op.type = OP_SCHEDULE;
	op.time = inside->ops[inside->count - 1].time;
	op.schedule = (struct op_schedule){};
	aim_repick(tr, cpu, &op.schedule);
	cpu->schedule.op = op;
	cpu->schedule.entered = op.schedule.deadline != OP_NO_SLICE;
}

/* No switch came. A schedule() picked the same task, and what followed was outside it. */
void settle(struct translator *tr, struct cpu *cpu)
{
	struct held_schedule *schedule = &cpu->schedule;

	send_flush(tr, cpu);
	if (!schedule->entered)
		infer_repick(tr, cpu);
	if (schedule->entered) {
		schedule->op.schedule.next = task_number(cpu->task);
		tr->found.repicks += schedule->op.schedule.deadline != OP_NO_SLICE;
		send_schedule(tr, cpu, &schedule->op, true);
	}
	send_interrupt(tr, cpu, NULL);
	for (size_t i = 0; i < schedule->inside.count; i++)
		emit(tr, &schedule->inside.ops[i]);
	forget_held(tr, &schedule->inside);
}

void begin_interrupt(struct translator *tr, struct cpu *cpu, bool bracketed)
{
	settle(tr, cpu);
	cpu->irq = (struct held_interrupt){
		.state = IRQ_RUNNING,
		.bracketed = bracketed,
		.op = make_op(tr, cpu, OP_INTERRUPT),
		.inside = cpu->irq.inside,
	};
	cpu->device_due = 0;
	tr->found.unbracketed += !bracketed;
}

void end_interrupt(struct translator *tr, struct cpu *cpu)
{
	if (cpu->irq.state != IRQ_RUNNING)
		return;
	if (may_reschedule(cpu))
		cpu->irq.state = IRQ_ENDED;
	else
		send_interrupt(tr, cpu, NULL);
}

/*
 * Linux 6.12 cancels the hrtick at the top of schedule() and nowhere else. If the
 * same task is picked again it starts none, though the slice goes on.
 */
void enter_schedule(struct translator *tr, struct cpu *cpu)
{
	struct held_schedule *schedule = &cpu->schedule;

	if (schedule->entered || schedule->inside.count)
		settle(tr, cpu);
	schedule->entered = true;
	schedule->op = make_op(tr, cpu, OP_SCHEDULE);
	update_deadline(tr, cpu);
	aim_repick(tr, cpu, &schedule->op.schedule);
	cpu->slice_end = OP_NO_SLICE;
}

/* A kernel with a late hrtick has picked the same task again, and asks for @slice. */
void repick(struct translator *tr, struct cpu *cpu, const struct op *slice)
{
	struct op op = make_op(tr, cpu, OP_SCHEDULE);

	if (cpu->schedule.entered || cpu->schedule.inside.count)
		settle(tr, cpu);
	op.time = slice->time;
	op.schedule.next = task_number(cpu->task);
	op.schedule.slice_end = slice->queue.slice_end;
	op.schedule.deadline = slice->queue.deadline;
	send_schedule(tr, cpu, &op, true);
}

/* An hrtick that the switch left alone was close enough to what the pick asked for. */
static void take_late_pick(struct translator *tr, struct cpu *cpu, const struct event *event,
			   struct op *schedule)
{
	int64_t end = cpu->slice_end;
	struct op slice;

	if (event->hrtick_update == HRTICK_STARTED) {
		end = clocks_timer_time(&tr->clocks, event->hrtick_expires);
		count_slice(tr);
	}
	if (end == OP_NO_SLICE || event->hrtick_update == HRTICK_CANCELLED ||
	    schedule->schedule.next == OP_IDLE_TASK)
		return;
	slice = slice_op(tr, cpu, end);
	schedule->time = slice.time;
	schedule->schedule.slice_end = slice.queue.slice_end;
}

/*
 * Of the hrtick starts before a switch, the last is the pick's. The others come
 * from the dequeue of a task that blocks, or from tasks that balancing pulls in.
 */
static void take_pick(struct held_ops *inside, struct op *schedule, bool preempted)
{
	bool picked = schedule->schedule.next == OP_IDLE_TASK;

	for (size_t i = inside->count; i--;) {
		struct op *op = &inside->ops[i];

		if (op->type != OP_ENQUEUE)
			continue;
		if (!picked) {
			schedule->time = op->time;
			schedule->schedule.slice_end = op->queue.slice_end;
			op->type = OP_TIME;
			picked = true;
		} else if (!preempted) {
			op->type = OP_DEQUEUE;
		}
	}
}

void finish_schedule(struct translator *tr, struct cpu *cpu, const struct event *event,
		     struct task *next, bool preempted)
{
	struct held_ops *inside = &cpu->schedule.inside;
	struct op op = make_op(tr, cpu, OP_SCHEDULE);

	send_flush(tr, cpu);
	op.schedule.next = task_number(next);
	op.schedule.inside = list_of(inside);
	if (hrtick_is_late(&tr->ahead.late_hrtick))
		take_late_pick(tr, cpu, event, &op);
	else
		take_pick(inside, &op, preempted);
	aim_switch(tr, cpu, &op, next, event->trace.sched_switch.next_prio, preempted);
	send_schedule(tr, cpu, &op, preempted);
	forget_held(tr, inside);
	cpu->slice_end = op.schedule.slice_end;
	cpu->flush.sending = false;
}
