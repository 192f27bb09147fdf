// SPDX-License-Identifier: GPL-2.0-only
/*
 * The timer interrupt and the deferred rearm.
 *
 * The interrupt often leads to schedule(), and cannot know the hrtick that the
 * pick will ask for. So it leaves the device unarmed, and a window open:
 *
 *	closed --interrupt--> open, handler running
 *	                      open, TIF_HRTIMER_REARM on current ----> closed
 *	                      open, HRTICK_SCHED_REARM_HRTIMER on rq -> closed
 *
 * window-quiet: while it is open, a change to the queues only sets
 * deferred_needs_update, and closing it writes the device once.
 * window-owned: after the handler, exactly one of the two flags is set.
 * window-closes: see timer_hooks.h for the ways out of an interrupt.
 *
 * expires_next is KTIME_MAX meanwhile, so that other CPUs keep their timers.
 */
#include <linux/hrtimer_decisions.h>

#include <hrtimer_internal.h>

#include "timer_hooks.h"

/* Close the window. hang_detected stays set until the next interrupt, to guard the back-off. */
static void hrtimer_rearm(struct hrtimer_cpu_base *cpu_base, ktime_t expires)
{
	cpu_base->expires_next = expires;
	cpu_base->deferred_rearm = false;
	if (unlikely(cpu_base->hang_detected))
		expires = hrtimer_backoff_end(ktime_get(), cpu_base->hang_time);
	hrtimer_write_device(expires, true);
}

/* For the window's owner, who has given up its flag. Interrupts are off. */
void hrtimer_close_window(void)
{
	struct hrtimer_cpu_base *cpu_base = this_cpu_ptr(&hrtimer_bases);
	ktime_t expires;

	if (!hrtimer_window_open(cpu_base))
		return;

	cpu_base_lock(cpu_base);
	expires = cpu_base->deferred_expires_next;
	if (cpu_base->deferred_needs_update) {
		hrtimer_update_base(cpu_base);
		expires = hrtimer_update_next_event(cpu_base);
	}
	hrtimer_rearm(cpu_base, expires);
	cpu_base_unlock(cpu_base);
}

static void hrtimer_defer_rearm(struct hrtimer_cpu_base *cpu_base, ktime_t expires)
{
	trace_hrtimer_deferred();
	cpu_base->deferred_needs_update = false;
	cpu_base->deferred_expires_next = expires;
	set_thread_flag(TIF_HRTIMER_REARM);
}

/*
 * Run timers until none is overdue, or the passes are used up. The clock tells:
 * a deferred write comes too late for that, and a coupled device never refuses one.
 * Returns the next event.
 */
static ktime_t hrtimer_run_passes(struct hrtimer_cpu_base *cpu_base, bool *worked)
{
	ktime_t entry_time = hrtimer_update_base(cpu_base);
	ktime_t now = entry_time, expires;

	for (unsigned int pass = 1;; pass++) {
		*worked |= hrtimer_expire_hard(cpu_base, now);

		/* Not before now: a callback may have started a timer on any base. */
		now = hrtimer_update_base(cpu_base);
		expires = hrtimer_update_next_event(cpu_base);
		cpu_base->hang_detected = false;
		if (likely(expires >= now))
			return expires;
		if (pass == HRTIMER_MAX_PASSES)
			break;
		trace_hrtimer_retry();
	}

	trace_hrtimer_hang(now);
	cpu_base->hang_detected = true;
	cpu_base->hang_time = now - entry_time;
	return expires;
}

void hrtimer_interrupt(struct hrtimer_cpu_base *cpu_base)
{
	bool worked = false;
	ktime_t expires;

	cpu_base_lock(cpu_base);
	cpu_base->deferred_rearm = true;
	cpu_base->expires_next = KTIME_MAX;

	expires = hrtimer_run_passes(cpu_base, &worked);
	if (env_feat(DEFERRED_REARM))
		hrtimer_defer_rearm(cpu_base, expires);
	else
		hrtimer_rearm(cpu_base, expires);
	cpu_base_unlock(cpu_base);
	trace_hrtimer_interrupt_exit(worked);
}
