// SPDX-License-Identifier: GPL-2.0-only
/* A runqueue's hrtick timer: its callback, and requests from other CPUs. */
#include "hrtick_internal.h"

bool sched_hrtick_on;

void hrtick_set_enabled(bool on)
{
	sched_hrtick_on = on;
}

bool hrtick_enabled(struct rq *rq)
{
	return sched_hrtick_on && cpu_active(cpu_of(rq)) &&
	       READ_ONCE(per_cpu(hrtimer_bases, cpu_of(rq)).hres_active);
}

static enum hrtimer_restart hrtick(struct hrtimer *timer)
{
	struct rq *rq = container_of(timer, struct rq, hrtick_timer);

	WARN_ON_ONCE(rq != this_rq());
	trace_hrtick_fire();
	raw_spin_rq_lock(rq);
	update_rq_clock(rq);
	env_sched_class->task_tick(rq, rq->curr, 1);
	raw_spin_rq_unlock(rq);
	return HRTIMER_NORESTART;
}

static void hrtick_receive(void *info)
{
	struct rq *rq = info;

	raw_spin_rq_lock(rq);
	hrtick_restart(rq);
	raw_spin_rq_unlock(rq);
}

/* If the csd is still on its way, its handler will find the latest rq->hrtick_time. */
void hrtick_send(struct rq *rq)
{
	trace_hrtick_remote();
	smp_call_function_single_async(cpu_of(rq), &rq->hrtick_csd);
}

void hrtick_start_fair(struct rq *rq, s64 slice_left, unsigned int nr_queued)
{
	if (nr_queued <= 1 || !hrtick_enabled(rq))
		return;
	if (slice_left < 0)
		resched_curr(rq);
	else
		hrtick_start(rq, slice_left);
}

void hrtick_clear(struct rq *rq)
{
	hrtimer_cancel(&rq->hrtick_timer);
}

void hrtick_rq_init(struct rq *rq)
{
	INIT_CSD(&rq->hrtick_csd, hrtick_receive, rq);
	hrtimer_init(&rq->hrtick_timer, CLOCK_MONOTONIC,
		     HRTIMER_MODE_ABS_HARD | HRTIMER_MODE_LAZY_REARM);
	rq->hrtick_timer.function = hrtick;
}
