/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of the hrtick that both variants have. */
#ifndef _TIMER_COMMON_HRTICK_INTERNAL_H
#define _TIMER_COMMON_HRTICK_INTERNAL_H

#include <hrtick.h>

#include "hrtimer_internal.h"

extern bool sched_hrtick_on;

void hrtick_rq_init(struct rq *rq);
void hrtick_clear(struct rq *rq);
void hrtick_start_fair(struct rq *rq, s64 slice_left, unsigned int nr_queued);
void hrtick_send(struct rq *rq);

/* The variant's: start the timer for rq->hrtick_time, on the runqueue's own CPU. */
void hrtick_restart(struct rq *rq);

#endif /* _TIMER_COMMON_HRTICK_INTERNAL_H */
