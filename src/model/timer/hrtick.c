// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hrtick, updated once for each schedule().
 *
 * From the moment that schedule() has the runqueue lock, hrtick_start() only notes
 * the delay, and the last request wins. Just before the unlock the timer is
 * started or cancelled, and only then is an open window closed, so that a single
 * device write serves the interrupt and the new slice.
 */
#include <linux/hrtimer_decisions.h>

#include <hrtick_internal.h>

#include "timer_hooks.h"

/* The runqueue lock keeps the expiry still. A timer in its callback is not queued. */
static bool hrtick_filtered(struct rq *rq)
{
	const struct hrtimer *timer = &rq->hrtick_timer;

	if (!env_feat(HRTICK_FILTER) || !hrtimer_is_queued(timer) ||
	    !hrtick_change_is_small(hrtimer_get_expires(timer), rq->hrtick_time))
		return false;
	trace_hrtick_filtered();
	return true;
}

void hrtick_restart(struct rq *rq)
{
	if (!hrtick_filtered(rq))
		hrtimer_start(&rq->hrtick_timer, rq->hrtick_time, HRTIMER_MODE_ABS_PINNED_HARD);
}

static void hrtick_start_now(struct rq *rq, u64 delay)
{
	rq->hrtick_time = ktime_add_safe(ktime_get(), delay);
	if (rq == this_rq())
		hrtick_restart(rq);
	else if (!hrtick_filtered(rq))
		hrtick_send(rq);
}

void hrtick_start(struct rq *rq, u64 delay)
{
	lockdep_assert_rq_held(rq);
	trace_hrtick_request(rq);
	delay = hrtick_clamp_delay(delay);

	/* This also catches another CPU's request while the pick has dropped the lock. */
	if (rq->hrtick_sched & HRTICK_SCHED_DEFER) {
		rq->hrtick_sched |= HRTICK_SCHED_START;
		rq->hrtick_delay = delay;
		return;
	}
	hrtick_start_now(rq, delay);
}

void __hrtick_schedule_enter(struct rq *rq)
{
	if (env_feat(HRTICK_DEFER))
		rq->hrtick_sched = HRTICK_SCHED_DEFER;
	else
		hrtick_clear(rq);

	/* The task is about to leave the CPU, and the window stays. */
	if (test_thread_flag(TIF_HRTIMER_REARM)) {
		clear_thread_flag(TIF_HRTIMER_REARM);
		rq->hrtick_sched |= HRTICK_SCHED_REARM_HRTIMER;
	}
}

void __hrtick_schedule_exit(struct rq *rq, bool switched)
{
	unsigned int sched = rq->hrtick_sched;

	if (sched & HRTICK_SCHED_START)
		hrtick_start_now(rq, rq->hrtick_delay);
	else if ((sched & HRTICK_SCHED_DEFER) && hrtick_is_left_over(switched, idle_rq(rq)))
		hrtick_clear(rq);

	if (sched & HRTICK_SCHED_REARM_HRTIMER)
		hrtimer_close_window();
	rq->hrtick_sched = 0;
}

/* schedule() clears the reschedule flag after the pick, so an overdrawn slice needs the timer. */
static void hrtick_start_picked(struct rq *rq, s64 slice_left, unsigned int nr_queued)
{
	hrtick_start_fair(rq, max_t(s64, slice_left, 0), nr_queued);
}

void hrtick_fair_pick(struct rq *rq, s64 slice_left, unsigned int nr_queued)
{
	trace_fair_pick(rq, false, slice_left, nr_queued);
	hrtick_start_picked(rq, slice_left, nr_queued);
}

void hrtick_fair_repick(struct rq *rq, s64 slice_left, unsigned int nr_queued)
{
	trace_fair_pick(rq, true, slice_left, nr_queued);
	hrtick_start_picked(rq, slice_left, nr_queued);
}

/* A second competitor does not move the end of the slice. */
void hrtick_fair_enqueue(struct rq *rq, s64 slice_left, unsigned int nr_queued)
{
	if (sched_hrtick_on && !hrtimer_active(&rq->hrtick_timer))
		hrtick_start_fair(rq, slice_left, nr_queued);
}

/* Nor does one that leaves. If it was the last, the hrtick fires once for nothing. */
void hrtick_fair_dequeue(struct rq *rq, s64 slice_left, unsigned int nr_queued)
{
}
