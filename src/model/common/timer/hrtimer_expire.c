// SPDX-License-Identifier: GPL-2.0-only
/* Running the timers that have expired. */
#include <entry.h>
#include <timer_hooks.h>

#include "hrtimer_internal.h"

/* In the softirq, interrupts are on for the callback. */
static enum hrtimer_restart call_unlocked(struct hrtimer_cpu_base *cpu_base, struct hrtimer *timer)
{
	enum hrtimer_restart (*function)(struct hrtimer * timer) = timer->function;
	bool soft = timer->is_soft;
	enum hrtimer_restart restart;

	cpu_base_unlock(cpu_base);
	if (soft)
		local_irq_enable();
	restart = function(timer);
	local_irq_disable();
	cpu_base_lock(cpu_base);
	return restart;
}

/* The barriers pair with hrtimer_active(), which must see @timer queued or running. */
static void run_hrtimer(struct hrtimer_clock_base *base, struct hrtimer *timer)
{
	WRITE_ONCE(base->running, timer);
	raw_write_seqcount_barrier(&base->seq);
	trace_hrtimer_expire_entry(timer);
	WRITE_ONCE(timer->is_queued, false);
	dequeue_hrtimer(timer, base);

	/* A callback that wants no restart may have freed its timer. */
	if (call_unlocked(base->cpu_base, timer) == HRTIMER_RESTART && !timer->is_queued) {
		enqueue_hrtimer(timer, base);
		trace_hrtimer_start(timer, false);
	}

	raw_write_seqcount_barrier(&base->seq);
	trace_hrtimer_expire_exit(base);
	WRITE_ONCE(base->running, NULL);
}

/*
 * A timer may run from its soft expiry on, which is how slack merges wakeups. One
 * that is held up behind a later soft expiry is not late: its hard expiry is later still.
 */
static bool run_queues(struct hrtimer_cpu_base *cpu_base, ktime_t now, unsigned int mask)
{
	struct hrtimer_clock_base *base;
	bool ran = false;

	for_each_active_base(base, cpu_base, mask) {
		struct hrtimer *timer = hrtimer_first(base);

		while (timer && hrtimer_get_softexpires(timer) <= now + base->offset) {
			run_hrtimer(base, timer);
			ran = true;
			timer = hrtimer_first(base);
		}
	}
	return ran;
}

/* One pass of an interrupt. Returns true if it ran a timer or raised the softirq. */
bool hrtimer_expire_hard(struct hrtimer_cpu_base *cpu_base, ktime_t now)
{
	bool raise = now >= cpu_base->softirq_expires_next;

	if (raise) {
		cpu_base->softirq_expires_next = KTIME_MAX;
		cpu_base->softirq_activated = true;
		raise_timer_softirq();
	}
	return run_queues(cpu_base, now, HRTIMER_ACTIVE_HARD) || raise;
}

/* clock_was_set() passes over a CPU that has seen the change, so whoever sees it acts on it. */
static ktime_t follow_clock(struct hrtimer_cpu_base *cpu_base)
{
	unsigned int seen = cpu_base->clock_was_set_seq;
	ktime_t now = hrtimer_update_base(cpu_base);

	if (unlikely(seen != cpu_base->clock_was_set_seq))
		hrtimer_force_reprogram(cpu_base, true);
	return now;
}

void hrtimer_run_softirq(void)
{
	struct hrtimer_cpu_base *cpu_base = this_cpu_ptr(&hrtimer_bases);

	trace_hrtimer_softirq_entry();
	local_irq_disable();
	cpu_base_lock(cpu_base);
	run_queues(cpu_base, follow_clock(cpu_base), HRTIMER_ACTIVE_SOFT);
	cpu_base->softirq_activated = false;
	hrtimer_update_softirq_timer(cpu_base);
	cpu_base_unlock(cpu_base);
	local_irq_enable();
}

void hrtimer_handle_interrupt(void)
{
	struct hrtimer_cpu_base *cpu_base = this_cpu_ptr(&hrtimer_bases);

	if (likely(cpu_base->hres_active)) {
		trace_hrtimer_interrupt_entry();
		this_cpu_clockevent()->next_event = KTIME_MAX;
		hrtimer_interrupt(cpu_base);
		return;
	}

	cpu_base_lock(cpu_base);
	hrtimer_expire_hard(cpu_base, follow_clock(cpu_base));
	cpu_base_unlock(cpu_base);
}
