// SPDX-License-Identifier: GPL-2.0-only
/*
 * The hrtick of Linux 6.12. schedule() cancels it, and every pick of another task,
 * every enqueue and every dequeue starts it again, however little it moves.
 */
#include <hrtick_internal.h>

#define MIN_DELAY_NS 10000

void hrtick_restart(struct rq *rq)
{
	hrtimer_start(&rq->hrtick_timer, rq->hrtick_time, HRTIMER_MODE_ABS_PINNED_HARD);
}

void hrtick_start(struct rq *rq, u64 delay)
{
	lockdep_assert_rq_held(rq);
	trace_hrtick_request(rq);
	rq->hrtick_time = ktime_add_safe(ktime_get(), max_t(u64, delay, MIN_DELAY_NS));
	if (rq == this_rq())
		hrtick_restart(rq);
	else
		hrtick_send(rq);
}

/* The task is not current yet, so an overdrawn slice reschedules nobody. */
void hrtick_fair_pick(struct rq *rq, s64 slice_left, unsigned int nr_queued)
{
	trace_fair_pick(rq, false, slice_left, nr_queued);
	if (slice_left >= 0)
		hrtick_start_fair(rq, slice_left, nr_queued);
}

/* set_next_task() is skipped, so the task runs on with no hrtick. */
void hrtick_fair_repick(struct rq *rq, s64 slice_left, unsigned int nr_queued)
{
	trace_fair_pick(rq, true, slice_left, nr_queued);
}

void hrtick_fair_enqueue(struct rq *rq, s64 slice_left, unsigned int nr_queued)
{
	hrtick_start_fair(rq, slice_left, nr_queued);
}

void hrtick_fair_dequeue(struct rq *rq, s64 slice_left, unsigned int nr_queued)
{
	hrtick_start_fair(rq, slice_left, nr_queued);
}
