// SPDX-License-Identifier: GPL-2.0-only
/* The invariants about what has happened, checked at the trace points. */
#include <hrtick_internal.h>

#include "timer_watch.h"

#define SHORTEST_SLICE_NS  10000
#define SLICE_TOLERANCE_NS 5000
#define LONGEST_BACKOFF_NS (100 * NSEC_PER_MSEC)

/* How far monotonic_now() can be from ktime_get(). */
#define ROUNDING_NS 2

/* A clamp explains empty interrupts that are far apart, and rounding a few close ones. */
#define STORM_GAP_NS NSEC_PER_MSEC
#define STORM_LENGTH 64

DEFINE_PER_CPU(struct cpu_watch, timer_cpu_watch);
struct machine_watch timer_machine_watch;

#define this_watch()	   watch_of(layer_cpu())
#define this_window_open() hrtimer_window_open(raw_cpu_ptr(&hrtimer_bases))

static bool has_rearm_flag(const struct task_struct *task)
{
	return task->thread_flags & _TIF_HRTIMER_REARM;
}

bool timer_is_running(const struct hrtimer *timer)
{
	return timer->shadow.ran_on &&
	       watch_of(timer->shadow.ran_on - 1)->running[timer->is_soft] == timer;
}

bool timer_is_at_rest(const struct hrtimer *timer)
{
	return !timer->shadow.owed && !timer_is_running(timer);
}

static void set_owed(struct hrtimer *timer, bool owed)
{
	timer_machine_watch.owed += (int)owed - (int)timer->shadow.owed;
	timer->shadow.owed = owed;
}

static void end_storm(struct cpu_watch *watch)
{
	watch->empty_interrupts = 0;
	watch->empty_interrupt_at = 0;
}

static void on_locked(struct hrtimer_cpu_base *cpu_base)
{
	watch_of(cpu_base->cpu)->locked = true;
	if (!irqs_disabled())
		env_violation("lock-irqs-off", "CPU %u locks the base of CPU %u with interrupts on",
			      layer_cpu(), cpu_base->cpu);
}

static void on_unlocking(struct hrtimer_cpu_base *cpu_base)
{
	struct cpu_watch *watch = watch_of(cpu_base->cpu);

	watch->locked = false;
	if (!cpu_base->online)
		watch->backoff = BACKOFF_NONE;

	if (watch->rearm_due && cpu_base->cpu == layer_cpu() && !hrtimer_window_open(cpu_base)) {
		if (watch->rearms != 1)
			env_violation("window-quiet", "CPU %u closes its window with %u writes",
				      cpu_base->cpu, watch->rearms);
		watch->rearm_due = false;
		watch->rearms = 0;
	}
	if (timer_machine_watch.depth == TIMER_WATCH_EVERY_UNLOCK)
		timer_check_cpu(cpu_base->cpu);
}

static void note_update(const struct hrtimer *timer)
{
	const struct hrtimer *own = &raw_cpu_ptr(&runqueues)->hrtick_timer;

	end_storm(watch_of(timer->base->cpu_base->cpu));
	if (timer->function != own->function)
		return;

	if (timer != own)
		env_violation("one-update-per-schedule", "CPU %u updates another CPU's hrtick",
			      layer_cpu());
	else if (!HRTIMER_BASELINE && env_feat(HRTICK_DEFER) && this_watch()->in_schedule &&
		 ++this_watch()->hrtick_updates > 1)
		env_violation("one-update-per-schedule",
			      "CPU %u updates its hrtick twice in one schedule()", layer_cpu());
}

static void on_start(struct hrtimer *timer)
{
	if (timer->shadow.askers && timer_is_at_rest(timer))
		timer->shadow.rested = true;
	set_owed(timer, true);
	note_update(timer);
}

static void on_cancel(struct hrtimer *timer)
{
	if (!timer->shadow.owed)
		env_violation("fires-once", "a timer is cancelled that was not started");
	if (timer_is_running(timer))
		env_violation("active-is-truthful", "a cancel succeeds while the callback runs");
	set_owed(timer, false);
	note_update(timer);
}

static void on_expire_entry(struct hrtimer *timer)
{
	ktime_t due = timer->_softexpires - timer->base->offset, now;

	if (monotonic_now(&now) && now + ROUNDING_NS < due)
		env_violation("never-early", "a timer for %lld runs at %lld", due, now);
	if (!timer->shadow.owed)
		env_violation("fires-once", "a timer for %lld runs without a start", due);
	if (timer_is_running(timer))
		env_violation("fires-once", "a callback runs on CPUs %u and %u",
			      timer->shadow.ran_on - 1U, layer_cpu());

	set_owed(timer, false);
	timer->shadow.ran_on = layer_cpu() + 1;
	this_watch()->running[timer->is_soft] = timer;
}

static void on_expire_exit(struct hrtimer_clock_base *base)
{
	this_watch()->running[base->index >= HRTIMER_BASE_MONOTONIC_SOFT] = NULL;
}

static void on_active_entry(struct hrtimer *timer)
{
	timer->shadow.askers++;
}

/* "No" is true if the timer was at rest at some moment of the call. */
static void on_active_exit(struct hrtimer *timer, bool active)
{
	if (!active && !timer->shadow.rested && !timer_is_at_rest(timer))
		env_violation("active-is-truthful", "a timer that stayed %s is called inactive",
			      timer->shadow.owed ? "queued" : "running");
	if (!--timer->shadow.askers)
		timer->shadow.rested = false;
}

/* Like a call of hrtimer_active(), this keeps a moment of rest on record. */
void timer_unordered_begin(struct hrtimer *timer)
{
	on_active_entry(timer);
}

void timer_unordered_end(struct hrtimer *timer)
{
	on_active_exit(timer, true);
}

static void on_hang(ktime_t now)
{
	struct cpu_watch *watch = this_watch();

	watch->backoff = BACKOFF_DUE;
	watch->hang_at = now;
	watch->longest_backoff = min_t(s64, now - watch->interrupt_at, LONGEST_BACKOFF_NS);
}

static void check_backoff(struct cpu_watch *watch, ktime_t expires)
{
	ktime_t now;

	if (watch->backoff == BACKOFF_RUNNING)
		env_violation("backoff-holds", "CPU %u arms for %lld during its back-off",
			      layer_cpu(), expires);
	else if (expires < watch->hang_at ||
		 (monotonic_now(&now) && expires > now + watch->longest_backoff + 2 * ROUNDING_NS))
		env_violation("backoff-holds", "CPU %u hangs at %lld and backs off until %lld",
			      layer_cpu(), watch->hang_at, expires);
	watch->backoff = BACKOFF_RUNNING;
	watch->hang_at = 0;
	watch->longest_backoff = 0;
}

static void on_rearm(ktime_t expires)
{
	struct cpu_watch *watch = this_watch();
	ktime_t now;

	if (watch->rearm_due) {
		watch->rearms++;
		if (this_window_open())
			env_violation("window-quiet", "CPU %u arms for %lld inside its window",
				      layer_cpu(), expires);
	}
	if (watch->backoff != BACKOFF_NONE)
		check_backoff(watch, expires);
	watch->overdue_write_at = monotonic_now(&now) && expires <= now ? layer_peek_clock() : 0;
}

static void on_interrupt_entry(void)
{
	struct cpu_watch *watch = this_watch();

	watch->in_interrupt = true;
	monotonic_now(&watch->interrupt_at);
	watch->backoff = BACKOFF_NONE;
	/* 6.12 writes after it has unlocked, perhaps several times, and also from a callback. */
	watch->rearm_due = !HRTIMER_BASELINE;
}

static void check_storm(struct cpu_watch *watch)
{
	if (layer_peek_clock() - watch->empty_interrupt_at >= STORM_GAP_NS)
		end_storm(watch);
	watch->empty_interrupt_at = layer_peek_clock();
	if (++watch->empty_interrupts >= STORM_LENGTH)
		env_violation("no-storm", "CPU %u takes %u interrupts in a row for nothing",
			      layer_cpu(), watch->empty_interrupts);
}

/* Outside schedule(), only the current task can own the window. */
static void check_window_owner(void)
{
	if (this_window_open() != has_rearm_flag(current))
		env_violation("window-owned", "the window of CPU %u is %s", layer_cpu(),
			      this_window_open() ? "open, and nobody's" :
						   "closed, but has an owner");
}

static void check_window_closed(const char *when)
{
	if (this_window_open())
		env_violation("window-closes", "CPU %u %s with its window open", layer_cpu(), when);
	check_window_owner();
}

static void on_interrupt_exit(bool worked)
{
	struct cpu_watch *watch = this_watch();

	watch->in_interrupt = false;
	watch->interrupt_at = 0;
	check_window_owner();
	if (worked)
		end_storm(watch);
	else
		check_storm(watch);
}

static void on_softirq_entry(void)
{
	check_window_closed("runs the softirq");
}

static void on_irq_return(void)
{
	check_window_closed("returns from an interrupt");
}

static void on_exit_work(unsigned long before, unsigned long after)
{
	unsigned long lost = before & ~after & ~_TIF_HRTIMER_REARM;

	if (lost)
		env_violation("exit-work-kept", "closing the window hides the work %#lx", lost);
}

static void on_retrigger_sent(struct hrtimer_cpu_base *cpu_base)
{
	watch_of(cpu_base->cpu)->retrigger_due = true;
}

static void on_retrigger(void)
{
	this_watch()->retrigger_due = false;
	end_storm(this_watch());
}

static void on_clock_set_entry(void)
{
	timer_machine_watch.clock_changes++;
}

static void on_clock_set_exit(void)
{
	timer_machine_watch.clock_changes--;
}

static void on_schedule_enter(struct rq *rq)
{
	check_window_owner();
	this_watch()->in_schedule = true;
	this_watch()->prev = rq->curr;
}

static void on_hrtick_request(struct rq *rq)
{
	struct cpu_watch *watch = watch_of(rq->cpu);

	watch->hrtick_wanted = watch->in_schedule;
}

static void on_fair_pick(struct rq *rq, bool repick, s64 slice_left, unsigned int nr_queued)
{
	struct cpu_watch *watch = this_watch();

	watch->slice = 0;
	if (nr_queued <= 1 || !sched_hrtick_on || !raw_cpu_ptr(&hrtimer_bases)->hres_active)
		return;
	/* 6.12 leaves both of these to the periodic tick. */
	if (HRTIMER_BASELINE && (repick || slice_left < 0))
		return;
	if (monotonic_now(&watch->picked_at))
		watch->slice = max_t(s64, slice_left, SHORTEST_SLICE_NS);
}

/* The slice may be counted from any moment between the pick and now. */
static void check_slice(const struct cpu_watch *watch, const struct rq *rq)
{
	const s64 tolerance = SLICE_TOLERANCE_NS + ROUNDING_NS;
	ktime_t from = rq->hrtick_timer.node.expires - watch->slice, now;

	if ((rq->curr->thread_flags & _TIF_NEED_RESCHED) || !monotonic_now(&now))
		return;
	if (!rq->hrtick_timer.shadow.owed)
		env_violation("slice-bounded", "no hrtick ends the slice on CPU %u", rq->cpu);
	else if (from < watch->picked_at - tolerance || from > now + tolerance)
		env_violation("slice-bounded", "a slice of %lld from %lld on CPU %u ends at %lld",
			      watch->slice, watch->picked_at, rq->cpu,
			      rq->hrtick_timer.node.expires);
}

/* 6.12 cancels before it locks, so a request from another CPU can still slip in. */
static void check_left_over(const struct cpu_watch *watch, const struct rq *rq)
{
	if (!HRTIMER_BASELINE && sched_hrtick_on && rq->hrtick_timer.shadow.owed &&
	    !watch->hrtick_wanted)
		env_violation("slice-bounded", "a task inherits an hrtick on CPU %u", rq->cpu);
}

static void on_schedule_exit(struct rq *rq)
{
	struct cpu_watch *watch = this_watch();

	check_window_closed("leaves schedule()");
	if (has_rearm_flag(watch->prev))
		env_violation("window-owned", "a task leaves CPU %u with its rearm flag", rq->cpu);
	if (watch->slice)
		check_slice(watch, rq);
	else if (rq->curr != watch->prev)
		check_left_over(watch, rq);

	watch->in_schedule = false;
	watch->hrtick_wanted = false;
	watch->hrtick_updates = 0;
	watch->prev = NULL;
	watch->picked_at = 0;
	watch->slice = 0;
}

void timer_invariants_watch(enum timer_watch_depth depth)
{
	static const struct timer_observer observer = {
		.locked = on_locked,
		.unlocking = on_unlocking,
		.start = on_start,
		.cancel = on_cancel,
		.expire_entry = on_expire_entry,
		.expire_exit = on_expire_exit,
		.hang = on_hang,
		.retrigger_sent = on_retrigger_sent,
		.retrigger = on_retrigger,
		.rearm = on_rearm,
		.interrupt_entry = on_interrupt_entry,
		.interrupt_exit = on_interrupt_exit,
		.exit_work = on_exit_work,
		.irq_return = on_irq_return,
		.schedule_enter = on_schedule_enter,
		.hrtick_request = on_hrtick_request,
		.fair_pick = on_fair_pick,
		.schedule_exit = on_schedule_exit,
		.softirq_entry = on_softirq_entry,
		.active_entry = on_active_entry,
		.active_exit = on_active_exit,
		.clock_set_entry = on_clock_set_entry,
		.clock_set_exit = on_clock_set_exit,
	};

	timer_machine_watch.depth = depth;
	timer_machine_watch.clock_changes = 0;
	timer_machine_watch.owed = 0;
	timer_observer = &observer;
}
