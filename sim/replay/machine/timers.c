// SPDX-License-Identifier: GPL-2.0-only
/*
 * Timers and their interrupts.
 *
 * An interrupt for a timer of the stream comes when the stream says, however
 * late. Any other, for which a variant has only itself to blame, comes when the
 * device fires. A CPU takes those just before its next operation, so that no
 * operation has to look at the other CPUs.
 */
#include <stdlib.h>
#include <string.h>

#include <linux/container_of.h>
#include <linux/minmax.h>
#include <linux/tick.h>

#include <clock_hw.h>

#include "executor.h"

/* A lazy device and a stale hrtick make two. More need a gap beyond the device's range. */
#define MAX_OWN_INTERRUPTS 8

/* Beyond this many in a row, the stream's empty interrupts would pass for the variant's storm. */
#define MAX_EMPTY_INTERRUPTS 16

struct stream_timer {
	struct hrtimer hrtimer;
	uint32_t number;
	size_t *counted_in; /* a CPU's queued_timers, or NULL */
};

static struct slots timers;

/* The interrupt in progress. @done has a flag for each operation inside it. */
static struct {
	struct op_list inside;
	size_t first_undone;
	bool *done;
	size_t capacity;
} irq;

/* How far each CPU has come. */
static DEFINE_PER_CPU(int64_t, reached);
static DEFINE_PER_CPU(unsigned int, empty_interrupts);
static DEFINE_PER_CPU(size_t, queued_timers);

void timers_shutdown(void)
{
	for (size_t i = 0; i < timers.capacity; i++)
		free(timers.objects[i]);
	free(timers.objects);
	timers = (struct slots){};
	free(irq.done);
	memset(&irq, 0, sizeof(irq));
}

size_t nr_queued_timers(unsigned int cpu)
{
	return per_cpu(queued_timers, cpu);
}

static void recount(struct hrtimer *hrtimer)
{
	struct stream_timer *timer = container_of(hrtimer, struct stream_timer, hrtimer);

	if (timer->counted_in)
		--*timer->counted_in;
	timer->counted_in = NULL;
	if (!hrtimer_is_queued(hrtimer))
		return;
	timer->counted_in = per_cpu_ptr(&queued_timers, hrtimer->base->cpu_base->cpu);
	++*timer->counted_in;
}

static void advance_to(int64_t time)
{
	sim_now = max_t(int64_t, sim_now, time);
}

/*
 * Do what the callback of the OP_EXPIRE at @index did. Time then moves on to the
 * next expiry, so that the handler has to retry where the traced one had to.
 */
static void run_callback(size_t index)
{
	const struct op *ops = irq.inside.ops;

	do {
		irq.done[index] = true;
		advance_to(ops[index].time);
		if (ops[index].type != OP_EXPIRE && ops[index].type != OP_MIGRATE)
			execute_inner(&ops[index]);
	} while (++index < irq.inside.count && ops[index].type != OP_EXPIRE);

	if (index < irq.inside.count)
		advance_to(ops[index].time);
}

/* Returns the index of @number's next OP_EXPIRE, or the count of operations. */
static size_t find_expiry(uint32_t number)
{
	const struct op *ops = irq.inside.ops;
	size_t i;

	while (irq.first_undone < irq.inside.count && irq.done[irq.first_undone])
		irq.first_undone++;
	for (i = irq.first_undone; i < irq.inside.count; i++) {
		if (!irq.done[i] && ops[i].type == OP_EXPIRE && ops[i].timer.id == number)
			break;
	}
	return i;
}

static enum hrtimer_restart timer_expired(struct hrtimer *hrtimer)
{
	size_t index = find_expiry(container_of(hrtimer, struct stream_timer, hrtimer)->number);

	recount(hrtimer);
	if (index < irq.inside.count)
		run_callback(index);
	return HRTIMER_NORESTART;
}

/* The runqueue is locked, so anything listed under the hrtick waits for the interrupt's end. */
void hrtick_expired(void)
{
	size_t index = find_expiry(OP_HRTICK);

	if (index == irq.inside.count)
		return;
	irq.done[index] = true;
	if (index + 1 < irq.inside.count)
		advance_to(irq.inside.ops[index + 1].time);
}

static struct hrtimer *find_timer(uint32_t number)
{
	struct stream_timer *timer = number < timers.capacity ? timers.objects[number] : NULL;

	return timer ? &timer->hrtimer : NULL;
}

static void init_timer(struct hrtimer *hrtimer, bool softirq)
{
	hrtimer_init(hrtimer, CLOCK_MONOTONIC, softirq ? HRTIMER_MODE_SOFT : HRTIMER_MODE_ABS);
	hrtimer->function = timer_expired;
}

static struct hrtimer *get_timer(const struct op_timer *start)
{
	struct stream_timer *timer = *slot_for(&timers, start->id);

	if (!timer) {
		timer = timers.objects[start->id] = must_have(calloc(1, sizeof(*timer)));
		timer->number = start->id;
		init_timer(&timer->hrtimer, start->softirq);
	} else if (timer->hrtimer.is_soft != start->softirq &&
		   hrtimer_try_to_cancel(&timer->hrtimer) >= 0) {
		init_timer(&timer->hrtimer, start->softirq);
	}
	return &timer->hrtimer;
}

static void restart_tick(struct hrtimer *tick, ktime_t expires)
{
	unsigned long flags;

	local_irq_save(flags);
	tick_nohz_set_stopped(true);
	tick_nohz_restart(tick, expires, expires - 1, 1);
	local_irq_restore(flags);
}

void execute_timer_start(const struct op_timer *start)
{
	struct rq *rq = raw_cpu_ptr(&runqueues);
	struct hrtimer *hrtimer;
	enum hrtimer_mode mode;

	if (start->id == OP_HRTICK || start->soft_expires < 0 ||
	    start->expires < start->soft_expires)
		bad_operation("a timer has a bad number or expiry");
	hrtimer = get_timer(start);
	mode = (start->pinned ? HRTIMER_MODE_PINNED : 0) |
	       (hrtimer->is_soft ? HRTIMER_MODE_SOFT : 0);

	/* Only an idle CPU gives timers away, and the stream expects this one here. */
	rq->nr_running++;
	/* Restarting the tick waits for its callback, so it cannot be done from one. */
	if (start->restarts_tick && !hrtimer->is_soft && !in_interrupt())
		restart_tick(hrtimer, start->expires);
	else
		hrtimer_start_range_ns(hrtimer, start->soft_expires,
				       start->expires - start->soft_expires, mode);
	rq->nr_running--;
	recount(hrtimer);
	verify_timer(hrtimer);
}

void execute_timer_cancel(uint32_t number)
{
	struct hrtimer *hrtimer = find_timer(number);

	if (!hrtimer)
		return;
	hrtimer_try_to_cancel(hrtimer);
	recount(hrtimer);
	verify_timer(hrtimer);
}

static void take_interrupt(void)
{
	clock_hw_ack(raw_smp_processor_id());
	env_interrupt(LOCAL_TIMER_VECTOR, env_resting_origin());
}

/* KTIME_MAX if it is not queued. */
static ktime_t hrtick_expiry(void)
{
	const struct hrtimer *hrtick = &raw_cpu_ptr(&runqueues)->hrtick_timer;

	return hrtimer_is_queued(hrtick) ? hrtimer_get_expires(hrtick) : KTIME_MAX;
}

/* Is something due at @time for which the stream still owes the interrupt? */
static bool stream_is_late(int64_t time)
{
	struct env_counters before = sim_counters;
	ktime_t first = (ktime_t)hrtimer_next_event_without(&raw_cpu_ptr(&runqueues)->hrtick_timer);
	ktime_t hrtick = hrtick_expiry();

	sim_counters = before;
	return first <= time || (hrtick <= time && stream_will_end_slice(hrtick));
}

/* Have @cpu take the interrupts before @until that the stream knows nothing of. */
void catch_up(unsigned int cpu, int64_t until)
{
	int64_t *now;

	check_cpu_number(cpu);
	now = per_cpu_ptr(&reached, cpu);
	for (int n = 0; n < MAX_OWN_INTERRUPTS && clock_hw_expiry(cpu) < (u64)until; n++) {
		int64_t time = max_t(int64_t, clock_hw_expiry(cpu), *now);

		layer_enter_cpu(cpu);
		sim_now = time;
		if (time > until || stream_is_late(time))
			break;
		take_interrupt();
		verify_cpu(cpu);
		if (executor.observer)
			observe_cpu(cpu);
		*now = time + 1;
	}
	*now = max(*now, until);
}

/* A variant may have run a timer with slack already, or have its hrtick elsewhere. */
static bool is_pending(const struct op *expiry)
{
	const struct hrtimer *hrtimer = find_timer(expiry->timer.id);

	if (expiry->timer.id == OP_HRTICK)
		return hrtick_expiry() - HRTICK_TOLERANCE_NS <= expiry->time;
	return hrtimer && hrtimer_is_queued(hrtimer);
}

/* Returns when this variant takes the interrupt, or -1 if it has no cause to. */
static int64_t interrupt_time(const struct op *op)
{
	const struct op_list *inside = &op->interrupt.inside;
	unsigned int *empty = raw_cpu_ptr(&empty_interrupts);
	bool any_expiry = false, any_pending = false;
	int64_t time = op->time;

	if (!inside->count && op->stalled_ns)
		return clock_hw_expiry(op->cpu) <= (u64)time ? time : -1;
	for (size_t i = 0; i < inside->count; i++) {
		const struct op *expiry = &inside->ops[i];

		if (expiry->type != OP_EXPIRE)
			continue;
		any_expiry = true;
		if (!is_pending(expiry))
			continue;
		any_pending = true;
		if (expiry->timer.id == OP_HRTICK && expiry->time <= op->time)
			time = max(time, hrtick_expiry());
	}
	if (any_pending)
		*empty = 0;
	return any_pending || (!any_expiry && ++*empty <= MAX_EMPTY_INTERRUPTS) ? time : -1;
}

/* The environment migrates with interrupts on, and other CPUs cannot run in the middle. */
static void prepare_interrupt(const struct op *op)
{
	const struct op_list *inside = &op->interrupt.inside;

	for (size_t i = 0; i < inside->count; i++) {
		const struct op *inner = &inside->ops[i];

		if (inner->type == OP_MIGRATE)
			execute_migrate(&inner->migrate);
		if ((inner->type == OP_ENQUEUE || inner->type == OP_DEQUEUE) &&
		    inner->queue.cpu != op->cpu) {
			catch_up(inner->queue.cpu, op->time);
			layer_enter_cpu(op->cpu);
		}
	}

	if (inside->count >= irq.capacity) {
		irq.done = must_have(realloc(irq.done, inside->count + 1));
		irq.capacity = inside->count + 1;
	}
	memset(irq.done, 0, inside->count);
	irq.inside = *inside;
	irq.first_undone = 0;
}

void execute_interrupt(const struct op *op)
{
	const struct op *schedule = op->interrupt.schedule;
	int64_t time = interrupt_time(op);

	prepare_interrupt(op);
	sim_now = max(time, op->time);
	if (schedule)
		prepare_schedule(schedule);
	if (time >= 0) {
		if (schedule)
			set_thread_flag(TIF_NEED_RESCHED);
		take_interrupt();
	}

	/* What timers did that this variant ran at another time. */
	for (size_t i = 0; i < irq.inside.count; i++) {
		if (!irq.done[i])
			run_callback(i);
	}
	irq.inside.count = 0;
	irq.first_undone = 0;
	complete_schedule();
}
