/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The timers' trace points. They count events and tell the observer, if there is
 * one. Where speed is measured, both compile to nothing.
 */
#ifndef _TIMER_COMMON_TIMER_TRACE_H
#define _TIMER_COMMON_TIMER_TRACE_H

#include <linux/hrtimer.h>
#include <linux/sched.h>

#include <feature.h>

struct timer_observer {
	/* The base is locked. */
	void (*locked)(struct hrtimer_cpu_base *cpu_base);
	void (*unlocking)(struct hrtimer_cpu_base *cpu_base);
	void (*start)(struct hrtimer *timer);
	void (*cancel)(struct hrtimer *timer);
	void (*expire_entry)(struct hrtimer *timer);
	void (*expire_exit)(struct hrtimer_clock_base *base);
	void (*hang)(ktime_t now);
	void (*retrigger_sent)(struct hrtimer_cpu_base *cpu_base);
	void (*retrigger)(void);

	/* Interrupts are off. */
	void (*rearm)(ktime_t expires);
	void (*interrupt_entry)(void);
	void (*interrupt_exit)(bool worked);
	void (*exit_work)(unsigned long before, unsigned long after);
	void (*irq_return)(void);

	/* The runqueue is locked. */
	void (*schedule_enter)(struct rq *rq);
	void (*hrtick_request)(struct rq *rq);
	void (*fair_pick)(struct rq *rq, bool repick, s64 slice_left, unsigned int nr_queued);
	void (*schedule_exit)(struct rq *rq);

	/* In any context. */
	void (*softirq_entry)(void);
	void (*active_entry)(struct hrtimer *timer);
	void (*active_exit)(struct hrtimer *timer, bool active);
	void (*clock_set_entry)(void);
	void (*clock_set_exit)(void);
};

/* NULL after boot. */
extern const struct timer_observer *timer_observer;

#define timer_observe(point, ...)                           \
	do {                                                \
		if (LAYER_DEBUG && timer_observer)          \
			timer_observer->point(__VA_ARGS__); \
	} while (0)

#define trace_hrtimer_locked(cpu_base)		 timer_observe(locked, cpu_base)
#define trace_hrtimer_unlocking(cpu_base)	 timer_observe(unlocking, cpu_base)
#define trace_hrtimer_expire_exit(base)		 timer_observe(expire_exit, base)
#define trace_hrtimer_retrigger_sent(cpu_base)	 timer_observe(retrigger_sent, cpu_base)
#define trace_hrtimer_rearm(expires)		 timer_observe(rearm, expires)
#define trace_hrtimer_softirq_entry()		 timer_observe(softirq_entry)
#define trace_hrtimer_active_entry(timer)	 timer_observe(active_entry, timer)
#define trace_hrtimer_active_exit(timer, active) timer_observe(active_exit, timer, active)
#define trace_clock_set_entry()			 timer_observe(clock_set_entry)
#define trace_clock_set_exit()			 timer_observe(clock_set_exit)
#define trace_exit_work(before, after)		 timer_observe(exit_work, before, after)
#define trace_irq_return()			 timer_observe(irq_return)
#define trace_schedule_enter(rq)		 timer_observe(schedule_enter, rq)
#define trace_schedule_exit(rq)			 timer_observe(schedule_exit, rq)
#define trace_fair_pick(rq, repick, left, nr)	 timer_observe(fair_pick, rq, repick, left, nr)

#define trace_hrtimer_enqueue()	      env_event(TREE_INSERT)
#define trace_hrtimer_dequeue()	      env_event(TREE_ERASE)
#define trace_hrtimer_in_place()      env_event(TIMER_IN_PLACE)
#define trace_hrtimer_head_read()     env_event(TIMER_HEAD_READ)
#define trace_hrtimer_target_search() env_event(TIMER_TARGET_SEARCH)
#define trace_hrtimer_lazy_skip()     env_event(TIMER_LAZY_SKIP)
#define trace_hrtimer_deferred()      env_event(TIMER_DEFERRED_REARM)
#define trace_hrtimer_retry()	      env_event(TIMER_RETRY)
#define trace_hrtick_filtered()	      env_event(HRTICK_FILTERED)
#define trace_hrtick_remote()	      env_event(HRTICK_REMOTE)
#define trace_hrtick_fire()	      env_event(HRTICK_FIRE)

/* Once @timer is in its queue. */
static __always_inline void trace_hrtimer_start(struct hrtimer *timer, bool was_queued)
{
	env_event(TIMER_START);
	if (was_queued)
		env_event(TIMER_RESTART);
	if (timer->base->cpu_base->cpu != raw_smp_processor_id())
		env_event(TIMER_REMOTE_START);
	timer_observe(start, timer);
}

/* These two, while @timer is still in its queue. */
static __always_inline void trace_hrtimer_cancel(struct hrtimer *timer)
{
	env_event(TIMER_CANCEL);
	timer_observe(cancel, timer);
}

static __always_inline void trace_hrtimer_expire_entry(struct hrtimer *timer)
{
	env_event(TIMER_EXPIRE);
	timer_observe(expire_entry, timer);
}

static __always_inline void trace_hrtimer_interrupt_entry(void)
{
	env_event(TIMER_INTERRUPT);
	timer_observe(interrupt_entry);
}

/* @worked: it ran a timer or raised the softirq. */
static __always_inline void trace_hrtimer_interrupt_exit(bool worked)
{
	if (!worked)
		env_event(TIMER_EMPTY_INTERRUPT);
	timer_observe(interrupt_exit, worked);
}

static __always_inline void trace_hrtimer_hang(ktime_t now)
{
	env_event(TIMER_HANG);
	timer_observe(hang, now);
}

static __always_inline void trace_hrtimer_retrigger(void)
{
	env_event(TIMER_RETRIGGER);
	timer_observe(retrigger);
}

static __always_inline void trace_hrtick_request(struct rq *rq)
{
	env_event(HRTICK_REQUEST);
	timer_observe(hrtick_request, rq);
}

#endif /* _TIMER_COMMON_TIMER_TRACE_H */
