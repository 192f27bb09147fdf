// SPDX-License-Identifier: GPL-2.0-only
/* The hrtimer events: those of the hrtick become requests of the scheduler again. */
#include "translator.h"

/* An idle CPU can stop its tick, and show nothing more until it starts the tick again. */
#define MAX_RESTART_NS 500000

static bool names_timer(const struct op *op)
{
	return op->type == OP_TIMER_START || op->type == OP_TIMER_CANCEL ||
	       (op->type == OP_EXPIRE && op->timer.id != OP_HRTICK);
}

static void free_if_unused(struct translator *tr, struct timer *timer)
{
	if (timer->nr_held)
		return;
	timer->held_by = NO_CPU;
	if (!timer->queued)
		table_remove(&tr->timers, &timer->entry);
}

void timer_op_sent(struct translator *tr, const struct op *op)
{
	struct timer *timer;

	if (!names_timer(op))
		return;
	timer = table_at(&tr->timers, op->timer.id);
	timer->nr_held--;
	free_if_unused(tr, timer);
}

/*
 * Where an operation of this event has to wait, or NULL if it can be sent. Call
 * it before looking up a timer, since sending what is held may free some.
 */
static struct held_ops *route(struct translator *tr, struct cpu *cpu,
			      const struct trace_event *event, enum symbol symbol)
{
	if (cpu->irq.state == IRQ_RUNNING)
		return &cpu->irq.inside;
	if ((symbol == SYMBOL_HRTICK || symbol == SYMBOL_SCHED_TIMER) && !event->flags.hardirq &&
	    !event->flags.softirq)
		return &cpu->schedule.inside;
	settle(tr, cpu);
	return NULL;
}

static void send_timer_op(struct translator *tr, struct cpu *cpu, struct held_ops *held,
			  struct timer *timer, struct op *op)
{
	op->timer.id = timer->entry.number;
	timer->queued = op->type == OP_TIMER_START;
	if (held) {
		hold_op(tr, cpu, held, op);
		timer->held_by = cpu->id;
		timer->nr_held++;
	} else {
		emit(tr, op);
		free_if_unused(tr, timer);
	}
}

/* Returns a timer on which no other CPU holds operations back, or NULL. */
static struct timer *find_timer(struct translator *tr, struct cpu *cpu, uint64_t address)
{
	struct timer *timer = table_find(&tr->timers, address);

	if (!timer || timer->held_by == NO_CPU || timer->held_by == cpu->id)
		return timer;
	/* A sleeper can start its next timer before the interrupt that woke it is over. */
	if (timer->queued)
		settle(tr, &tr->cpus[timer->held_by]);
	else
		table_drop_key(&tr->timers, &timer->entry);
	return table_find(&tr->timers, address);
}

static struct timer *add_timer(struct translator *tr, uint64_t address)
{
	struct timer *timer;

	if (table_is_full(&tr->timers, REPLAY_MAX_TIMERS)) {
		machines_refuse(tr->machines, tr->line, "queued timers", REPLAY_MAX_TIMERS);
		return NULL;
	}
	timer = table_add(&tr->timers, address);
	if (!timer) {
		machines_out_of_memory(tr->machines);
		return NULL;
	}
	timer->held_by = NO_CPU;
	return timer;
}

/* The kernel read its clock before the event was stamped, so a short slice looks too short. */
struct op slice_op(struct translator *tr, struct cpu *cpu, int64_t slice_end)
{
	struct op op = make_op(tr, cpu, OP_ENQUEUE);

	if (slice_end < MIN_HRTICK_DELAY_NS)
		slice_end = MIN_HRTICK_DELAY_NS;
	if (op.time > slice_end - MIN_HRTICK_DELAY_NS)
		op.time = slice_end - MIN_HRTICK_DELAY_NS;
	op.queue =
		(struct op_queue){ .cpu = cpu->id, .slice_end = slice_end, .deadline = slice_end };
	return op;
}

void count_slice(struct translator *tr)
{
	tr->found.slices++;
	tr->found.late_slices += hrtick_is_late(&tr->ahead.late_hrtick);
}

static void note_hrtick(struct cpu *cpu, uint64_t address, int64_t slice_end)
{
	cpu->hrtick_known = true;
	cpu->hrtick = address;
	cpu->slice_end = slice_end;
}

/* Such a kernel's enqueue starts only an hrtick that is not queued. */
static bool is_late_repick(const struct translator *tr, const struct cpu *cpu)
{
	return hrtick_is_late(&tr->ahead.late_hrtick) &&
	       (cpu->slice_end != OP_NO_SLICE || cpu->irq.state == IRQ_ENDED);
}

/* It counts as an enqueue until a switch shows that it was part of a schedule(). */
static void start_hrtick(struct translator *tr, struct cpu *cpu, struct held_ops *held,
			 const struct trace_hrtimer *start)
{
	struct op op = slice_op(tr, cpu, clocks_timer_time(&tr->clocks, start->expires));

	aim_start(tr, cpu, &op.queue);
	if (cpu->slice_end != OP_NO_SLICE && start->was_armed != 1)
		tr->found.vanished_timers += !has(tr, TRACE_HRTIMER_CANCEL);
	if (held == &cpu->schedule.inside && is_late_repick(tr, cpu))
		repick(tr, cpu, &op);
	else if (held)
		hold_op(tr, cpu, held, &op);
	else
		emit(tr, &op);
	note_hrtick(cpu, start->id, op.queue.slice_end);
	count_slice(tr);
}

static bool has_mode(const struct trace_hrtimer *start, int32_t bit)
{
	return start->mode != TRACE_UNKNOWN && (start->mode & bit);
}

/*
 * Stopping the tick moves it later, and on older kernels shows a cancel too. The
 * hrtick rework leaves out the cancel, but so does Linux 6.12 on the rare occasion
 * that it moves a stopped tick earlier. The more common form is the restart.
 */
static bool restarts_tick(struct translator *tr, const struct cpu *cpu, const struct timer *tick,
			  int64_t expires)
{
	bool earlier = expires < tick->soft_expires;

	if (cpu->cancel_merged) {
		tr->found.uncancelled_tick_restarts -= earlier;
		return tr->ahead.has_was_armed || earlier;
	}
	if (!earlier || !tick->queued || cpu->task || cpu->irq.state == IRQ_RUNNING)
		return false;
	return ++tr->found.uncancelled_tick_restarts > 1 || hrtick_is_late(&tr->ahead.late_hrtick);
}

static void cancel_uncounted(struct translator *tr, struct cpu *cpu, struct held_ops *held,
			     struct timer *timer)
{
	struct op op = make_op(tr, cpu, OP_TIMER_CANCEL);

	op.uncounted = true;
	send_timer_op(tr, cpu, held, timer, &op);
}

/* Returns the record for a timer that is being started, or NULL once a limit is reached. */
static struct timer *timer_to_start(struct translator *tr, struct cpu *cpu, struct held_ops *held,
				    const struct trace_hrtimer *start)
{
	struct timer *timer = find_timer(tr, cpu, start->id);

	if (!timer || !timer->queued || cpu->cancel_merged)
		return timer ?: add_timer(tr, start->id);

	tr->found.overdue_timers += timer->soft_expires < tr->now;
	if (start->was_armed == TRACE_UNKNOWN)
		tr->found.vanished_timers += !has(tr, TRACE_HRTIMER_CANCEL);
	if (start->was_armed)
		return timer;
	tr->found.vanished_timers++;
	cancel_uncounted(tr, cpu, held, timer);
	return find_timer(tr, cpu, start->id) ?: add_timer(tr, start->id);
}

void count_overdue_timers(struct translator *tr)
{
	for (uint32_t number = 1; number <= tr->timers.nr_records; number++) {
		const struct timer *timer = table_at(&tr->timers, number);

		tr->found.overdue_timers += timer->queued && timer->soft_expires < tr->now;
	}
}

static void note_start(struct translator *tr, const struct event *event)
{
	const struct trace_hrtimer *start = &event->trace.hrtimer;

	tr->found.timer_starts++;
	tr->found.wall_clock_timers += is_wall_clock_time(start->expires);
	if (event->symbol != SYMBOL_ADDRESS)
		return;
	tr->found.unnamed_timers++;
	tr->found.unnamed_pinned_timers += start->mode == TRACE_UNKNOWN ||
					   has_mode(start, TRACE_HRTIMER_PINNED);
}

void translate_timer_start(struct translator *tr, struct cpu *cpu, const struct event *event)
{
	const struct trace_hrtimer *start = &event->trace.hrtimer;
	struct held_ops *held = route(tr, cpu, &event->trace, event->symbol);
	struct op op = make_op(tr, cpu, OP_TIMER_START);
	struct timer *timer;

	if (event->symbol == SYMBOL_HRTICK) {
		start_hrtick(tr, cpu, held, start);
		return;
	}
	cpu->irq.may_restart &= cpu->irq.in_callback;
	timer = timer_to_start(tr, cpu, held, start);
	if (!timer)
		return;

	op.timer = (struct op_timer){
		.pinned = has_mode(start, TRACE_HRTIMER_PINNED),
		.softirq = has_mode(start, TRACE_HRTIMER_SOFT),
		.soft_expires = clocks_timer_time(&tr->clocks, start->softexpires),
		.expires = clocks_timer_time(&tr->clocks, start->expires),
	};
	op.timer.restarts_tick = event->symbol == SYMBOL_TICK &&
				 restarts_tick(tr, cpu, timer, op.timer.expires);
	if (op.timer.soft_expires > op.timer.expires)
		op.timer.soft_expires = op.timer.expires;
	timer->cpu = cpu->id;
	timer->soft_expires = op.timer.soft_expires;
	timer->start_sequence = event->trace.sequence;
	timer->symbol = event->symbol;
	send_timer_op(tr, cpu, held, timer, &op);
	note_start(tr, event);
}

static void cancel_timer(struct translator *tr, struct cpu *cpu, const struct trace_event *event)
{
	struct op op = make_op(tr, cpu, OP_TIMER_CANCEL);
	struct held_ops *held;
	struct timer *timer;

	if (cpu->hrtick_known && event->hrtimer.id == cpu->hrtick) {
		end_interrupt(tr, cpu);
		enter_schedule(tr, cpu);
		return;
	}
	timer = find_timer(tr, cpu, event->hrtimer.id);
	if (!timer || !timer->queued) {
		tr->found.unknown_cancels++;
		return;
	}
	/* Another CPU has started it again while this event was held. */
	if (timer->start_sequence > event->sequence)
		return;
	held = route(tr, cpu, event, timer->symbol);
	send_timer_op(tr, cpu, held, timer, &op);
}

/*
 * Kernels without was_armed also trace a cancel before each expiry and each
 * restart. On all of them, a cancel is the first half of restarting the tick.
 */
void translate_timer_cancel(struct translator *tr, struct cpu *cpu, const struct trace_event *event)
{
	const struct timer *timer = table_find(&tr->timers, event->hrtimer.id);

	if (tr->ahead.has_was_armed && (!timer || timer->symbol != SYMBOL_TICK)) {
		cancel_timer(tr, cpu, event);
		return;
	}
	cpu->cancel_held = true;
	cpu->cancel = *event;
}

/* Neither variant looks at the clock when a timer starts, so both have to take it off again. */
void translate_expired_start(struct translator *tr, struct cpu *cpu,
			     const struct trace_event *event)
{
	cancel_timer(tr, cpu, event);
	tr->found.expired_starts++;
}

static bool completes_cancel(const struct trace_event *cancel, const struct trace_event *next)
{
	if (next && next->type == TRACE_HRTIMER_EXPIRE_ENTRY)
		return next->hrtimer.id == cancel->hrtimer.id;
	return next && next->type == TRACE_HRTIMER_START &&
	       next->hrtimer.id == cancel->hrtimer.id &&
	       next->time_ns - cancel->time_ns <= MAX_RESTART_NS;
}

/* @next is the CPU's next event, or NULL at the end. */
void resolve_cancel(struct translator *tr, struct cpu *cpu, const struct trace_event *next)
{
	int64_t now = tr->now;
	uint64_t line = tr->line;

	cpu->cancel_merged = false;
	if (!cpu->cancel_held)
		return;
	cpu->cancel_held = false;
	if (completes_cancel(&cpu->cancel, next)) {
		cpu->cancel_merged = true;
		tr->found.merged_cancels += !tr->ahead.has_was_armed;
		return;
	}

	tr->now = clocks_event_time(&tr->clocks, &cpu->cancel);
	tr->line = cpu->cancel.line;
	/* Without flags it was taken for the start of an expiry, inside the interrupt. */
	if (!cpu->cancel.flags.present && !cpu->irq.in_callback && !cpu->irq.bracketed)
		end_interrupt(tr, cpu);
	cancel_timer(tr, cpu, &cpu->cancel);
	tr->now = now;
	tr->line = line;
}

/* Take a timer off the wrong CPU, or the wrong time. Its address is free afterwards. */
static void abandon_timer(struct translator *tr, struct cpu *cpu, struct timer *timer)
{
	table_drop_key(&tr->timers, &timer->entry);
	if (timer->queued)
		cancel_uncounted(tr, cpu, timer->nr_held ? &cpu->irq.inside : NULL, timer);
}

/* Returns the timer at @address, queued on this CPU and due. */
static struct timer *due_timer(struct translator *tr, struct cpu *cpu, uint64_t address)
{
	struct timer *timer = find_timer(tr, cpu, address);
	struct op op = make_op(tr, cpu, OP_TIMER_START);

	if (timer && timer->queued && timer->cpu == cpu->id && timer->soft_expires <= tr->now)
		return timer;

	if (timer && timer->queued)
		tr->found.moved_timers++;
	else
		tr->found.adopted_timers++;
	if (timer)
		abandon_timer(tr, cpu, timer);
	timer = add_timer(tr, address);
	if (!timer)
		return NULL;

	op.time = cpu->irq.op.time;
	op.uncounted = true;
	op.timer = (struct op_timer){ .pinned = true, .soft_expires = tr->now, .expires = tr->now };
	send_timer_op(tr, cpu, NULL, timer, &op);
	return timer;
}

static void expire_hrtick(struct translator *tr, struct cpu *cpu, uint64_t address)
{
	struct op op = make_op(tr, cpu, OP_EXPIRE);

	if (cpu->slice_end == OP_NO_SLICE) {
		struct op start = slice_op(tr, cpu, tr->now);

		start.uncounted = true;
		emit(tr, &start);
		tr->found.adopted_timers++;
	}
	note_hrtick(cpu, address, OP_NO_SLICE);
	op.timer.id = OP_HRTICK;
	hold_op(tr, cpu, &cpu->irq.inside, &op);
}

/* Without local_timer_entry, the timers of one interrupt are those with one now= field. */
static void join_interrupt(struct translator *tr, struct cpu *cpu, const struct event *expiry)
{
	const struct trace_hrtimer *timer = &expiry->trace.hrtimer;
	bool shows_end = has(tr, TRACE_HRTIMER_EXPIRE_EXIT) || has(tr, TRACE_LOCAL_TIMER_EXIT);
	struct held_interrupt *irq = &cpu->irq;

	tr->found.expiries++;
	tr->found.endless_interrupts += !shows_end && !expiry->trace.flags.present;
	if (irq->state != IRQ_RUNNING || (!irq->bracketed && irq->last_now != timer->now))
		begin_interrupt(tr, cpu, false);
	if (!irq->inside.count)
		irq->op.time = tr->now;
	/* The callback may ask for a reschedule, and then no later event would show that. */
	irq->need_resched |= !shows_end;
	irq->in_callback = true;
	irq->may_restart = expiry->symbol != SYMBOL_HRTICK;
	irq->last_timer = timer->id;
	irq->last_now = timer->now;
}

void translate_timer_expiry(struct translator *tr, struct cpu *cpu, const struct event *event)
{
	const struct trace_hrtimer *expiry = &event->trace.hrtimer;
	struct timer *timer;
	struct op op;

	tr->now = clocks_expiry_time(&tr->clocks, &event->trace);
	join_interrupt(tr, cpu, event);
	if (event->symbol == SYMBOL_HRTICK || event->symbol == SYMBOL_TICK)
		update_deadline(tr, cpu);
	if (event->symbol == SYMBOL_HRTICK) {
		expire_hrtick(tr, cpu, expiry->id);
		return;
	}

	timer = due_timer(tr, cpu, expiry->id);
	if (!timer)
		return;
	op = make_op(tr, cpu, OP_EXPIRE);
	send_timer_op(tr, cpu, &cpu->irq.inside, timer, &op);
	if (event->symbol == SYMBOL_TICK) {
		op = make_op(tr, cpu, OP_TICK);
		hold_op(tr, cpu, &cpu->irq.inside, &op);
	}
}
