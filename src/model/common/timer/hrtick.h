/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The hrtick: a timer for each runqueue that ends the running task's slice. It
 * calls env_sched_class->task_tick() with @queued set, where a fair class calls
 * resched_curr().
 *
 * Every call that takes @rq needs it locked, and may come from any CPU.
 */
#ifndef _TIMER_COMMON_HRTICK_H
#define _TIMER_COMMON_HRTICK_H

#include <linux/hrtimer.h>
#include <linux/sched.h>

/* The scheduler feature HRTICK. It is off after boot. */
void hrtick_set_enabled(bool on);
bool hrtick_enabled(struct rq *rq);

/* Have the hrtick fire in @delay ns. For a class that has checked hrtick_enabled(). */
void hrtick_start(struct rq *rq, u64 delay);

/*
 * Where the fair class calls in. Each does what this variant's kernel does
 * there, and nothing while the hrtick is off. @slice_left is in real ns, and
 * negative if the slice is overdrawn. @nr_queued counts the runqueue's fair
 * tasks after the change, the running one included.
 *
 * From pick_next_task(), which schedule() calls and schedule_to() does not, with
 * the slice of the fair task that it returns: another one, or the running one.
 */
void hrtick_fair_pick(struct rq *rq, s64 slice_left, unsigned int nr_queued);
void hrtick_fair_repick(struct rq *rq, s64 slice_left, unsigned int nr_queued);

/*
 * After a fair task has joined or left @rq, if rq->curr is a fair task, with the
 * slice of rq->curr. A task that goes to sleep leaves in pick_next_task().
 */
void hrtick_fair_enqueue(struct rq *rq, s64 slice_left, unsigned int nr_queued);
void hrtick_fair_dequeue(struct rq *rq, s64 slice_left, unsigned int nr_queued);

#endif /* _TIMER_COMMON_HRTICK_H */
