/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The steps that the new code and the baseline have in common. A variant adds its
 * queue (hrtimer_queue.h), hrtimer_start_range_ns(), hrtimer_interrupt(),
 * tick_nohz_restart() and the hrtick.
 *
 * A CPU base's lock is taken with interrupts off, inside the runqueue lock. Only
 * a dying CPU holds two. Callbacks run with it dropped.
 */
#ifndef _TIMER_COMMON_HRTIMER_INTERNAL_H
#define _TIMER_COMMON_HRTIMER_INTERNAL_H

#include <linux/clockchips.h>
#include <linux/container_of.h>
#include <linux/minmax.h>
#include <linux/tick.h>

#include <hrtimer_queue.h>

#define for_each_active_base(base, cpu_base, mask)                              \
	for (unsigned int __left = (cpu_base)->active_bases & (mask);           \
	     __left && ((base) = &(cpu_base)->clock_base[__ffs(__left)], true); \
	     __left &= __left - 1)

/* Where timer->base points while no lock covers the timer. Nothing runs on it. */
extern struct hrtimer_clock_base hrtimer_migration_base;

extern bool timers_migration_enabled;

/* hrtimer.c */
ktime_t hrtimer_base_time(const struct hrtimer_clock_base *base);

/* hrtimer_cpu.c */
void hrtimer_send_retrigger(struct hrtimer_cpu_base *cpu_base);

/* hrtimer_expire.c */
bool hrtimer_expire_hard(struct hrtimer_cpu_base *cpu_base, ktime_t now);

/* hrtimer_program.c */
ktime_t hrtimer_update_base(struct hrtimer_cpu_base *cpu_base);
ktime_t hrtimer_update_next_event(struct hrtimer_cpu_base *cpu_base);
void hrtimer_force_reprogram(struct hrtimer_cpu_base *cpu_base, bool skip_equal);
void hrtimer_reprogram(struct hrtimer *timer);
void hrtimer_update_softirq_timer(struct hrtimer_cpu_base *cpu_base);

/* hrtimer_target.c */
unsigned int get_nohz_timer_target(void);
void hrtimer_move_to_cpu(struct hrtimer *timer, unsigned int cpu);

/* tick.c */
void tick_cancel_and_restart(struct hrtimer *tick, ktime_t last_tick, ktime_t now, ktime_t period);

static __always_inline void cpu_base_lock(struct hrtimer_cpu_base *cpu_base)
{
	raw_spin_lock(&cpu_base->lock);
	trace_hrtimer_locked(cpu_base);
}

static __always_inline void cpu_base_unlock(struct hrtimer_cpu_base *cpu_base)
{
	trace_hrtimer_unlocking(cpu_base);
	raw_spin_unlock(&cpu_base->lock);
}

static __always_inline void unlock_hrtimer_base(struct hrtimer_clock_base *base,
						unsigned long flags)
{
	cpu_base_unlock(base->cpu_base);
	local_irq_restore(flags);
}

/* Until we hold the lock, another CPU may move the timer away from under it. */
static __always_inline struct hrtimer_clock_base *lock_hrtimer_base(const struct hrtimer *timer,
								    unsigned long *flags)
{
	for (;; cpu_relax()) {
		struct hrtimer_clock_base *base = READ_ONCE(timer->base);

		if (unlikely(base == &hrtimer_migration_base))
			continue;
		local_irq_save(*flags);
		cpu_base_lock(base->cpu_base);
		if (likely(base == READ_ONCE(timer->base)))
			return base;
		unlock_hrtimer_base(base, *flags);
	}
}

static __always_inline bool hrtimer_callback_running(const struct hrtimer *timer)
{
	return timer->base->running == timer;
}

/* Returns true if @timer is now the first of its base. */
static __always_inline bool enqueue_hrtimer(struct hrtimer *timer, struct hrtimer_clock_base *base)
{
	WARN_ON_ONCE(!base->cpu_base->online);
	base->cpu_base->active_bases |= 1U << base->index;
	WRITE_ONCE(timer->is_queued, true);
	trace_hrtimer_enqueue();
	return hrtimer_queue_add(base, timer);
}

/* Leaves is_queued set: a timer that is only moving must not look inactive. */
static __always_inline void dequeue_hrtimer(struct hrtimer *timer, struct hrtimer_clock_base *base)
{
	trace_hrtimer_dequeue();
	if (!hrtimer_queue_del(base, timer))
		base->cpu_base->active_bases &= ~(1U << base->index);
}

static __always_inline bool hrtimer_start_is_valid(const struct hrtimer *timer,
						   enum hrtimer_mode mode)
{
	WARN_ON_ONCE(!(mode & HRTIMER_MODE_SOFT) != !timer->is_soft);
	return !WARN_ON_ONCE(!timer->function);
}

static __always_inline void hrtimer_store_expiry(struct hrtimer *timer, ktime_t tim, u64 delta_ns,
						 enum hrtimer_mode mode)
{
	if (mode & HRTIMER_MODE_REL)
		tim = ktime_add_safe(tim, hrtimer_base_time(timer->base));
	hrtimer_set_expires_range_ns(timer, tim, delta_ns);
}

/*
 * Choose the CPU for a timer that is in no queue. It must already have its new
 * expiry, by which a remote CPU is judged. Returns its base, which is the one locked.
 */
static __always_inline struct hrtimer_clock_base *switch_hrtimer_base(
	struct hrtimer *timer, struct hrtimer_cpu_base *this_base, bool pinned)
{
	unsigned int cpu = this_base->cpu;

	if (unlikely(!this_base->online))
		cpu = cpumask_first(cpu_online_mask);
	else if (timers_migration_enabled && !pinned)
		cpu = get_nohz_timer_target();

	if (cpu != this_base->cpu || timer->base->cpu_base != this_base)
		hrtimer_move_to_cpu(timer, cpu);
	return timer->base;
}

/* @timer has just become the first of its base, outside a window. */
static __always_inline void hrtimer_announce_first(struct hrtimer *timer,
						   struct hrtimer_cpu_base *this_base)
{
	if (likely(this_base->online))
		hrtimer_reprogram(timer);
	else
		hrtimer_send_retrigger(timer->base->cpu_base);
}

/* The only place that writes the device. Fails for a past time, unless @force is set. */
static __always_inline int hrtimer_write_device(ktime_t expires, bool force)
{
	trace_hrtimer_rearm(expires);
	return tick_program_event(expires, force);
}

#endif /* _TIMER_COMMON_HRTIMER_INTERNAL_H */
