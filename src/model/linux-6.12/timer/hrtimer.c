// SPDX-License-Identifier: GPL-2.0-only
/* How Linux 6.12 starts a timer and handles the interrupt. */
#include <hrtimer_internal.h>

#include "timer_hooks.h"

#define MAX_ATTEMPTS   3
#define MAX_BACKOFF_NS 100000000LL

/* Every restart erases and inserts, and all but the local first timer's choose a CPU again. */
void hrtimer_start_range_ns(struct hrtimer *timer, ktime_t tim, u64 delta_ns,
			    enum hrtimer_mode mode)
{
	struct hrtimer_cpu_base *this_base;
	struct hrtimer_clock_base *base;
	bool armed_here, was_queued, first;
	unsigned long flags;

	if (!hrtimer_start_is_valid(timer, mode))
		return;

	base = lock_hrtimer_base(timer, &flags);
	this_base = this_cpu_ptr(&hrtimer_bases);
	armed_here = base->cpu_base == this_base && this_base->next_timer == timer &&
		     this_base->online;
	was_queued = timer->is_queued;

	if (was_queued)
		dequeue_hrtimer(timer, base);
	hrtimer_store_expiry(timer, tim, delta_ns, mode);
	if (!armed_here)
		base = switch_hrtimer_base(timer, this_base, mode & HRTIMER_MODE_PINNED);
	first = enqueue_hrtimer(timer, base);
	trace_hrtimer_start(timer, was_queued);

	if (!base->cpu_base->in_hrtirq) {
		if (armed_here)
			hrtimer_force_reprogram(this_base, true);
		else if (first)
			hrtimer_announce_first(timer, this_base);
	}
	unlock_hrtimer_base(base, flags);
}

void tick_nohz_restart(struct hrtimer *tick, ktime_t last_tick, ktime_t now, ktime_t period)
{
	tick_nohz_set_stopped(false);
	tick_cancel_and_restart(tick, last_tick, now, period);
}

/* Called with the base locked, and unlocks it. Returns false if the next event is past. */
static bool hrtimer_attempt(struct hrtimer_cpu_base *cpu_base, ktime_t now, bool *worked)
{
	ktime_t expires;

	cpu_base->in_hrtirq = true;
	cpu_base->expires_next = KTIME_MAX;
	*worked |= hrtimer_expire_hard(cpu_base, now);
	expires = hrtimer_update_next_event(cpu_base);
	cpu_base->expires_next = expires;
	cpu_base->in_hrtirq = false;
	cpu_base_unlock(cpu_base);

	return !hrtimer_write_device(expires, false);
}

/* The device is armed before the handler returns. Its refusal is how a hang is found. */
void hrtimer_interrupt(struct hrtimer_cpu_base *cpu_base)
{
	unsigned int attempts = 0;
	ktime_t entry_time, now;
	bool worked = false;

	cpu_base_lock(cpu_base);
	entry_time = hrtimer_update_base(cpu_base);
	now = entry_time;

	do {
		if (likely(hrtimer_attempt(cpu_base, now, &worked))) {
			cpu_base->hang_detected = false;
			trace_hrtimer_interrupt_exit(worked);
			return;
		}
		cpu_base_lock(cpu_base);
		now = hrtimer_update_base(cpu_base);
		trace_hrtimer_retry();
	} while (++attempts < MAX_ATTEMPTS);

	trace_hrtimer_hang(now);
	cpu_base->hang_detected = true;
	cpu_base_unlock(cpu_base);
	hrtimer_write_device(now + min_t(ktime_t, now - entry_time, MAX_BACKOFF_NS), true);
	trace_hrtimer_interrupt_exit(worked);
}
