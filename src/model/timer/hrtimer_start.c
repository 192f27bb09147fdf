// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starting a timer. A restart usually stays on its CPU and often in its place in
 * the queue, and writes the device once at most.
 */
#include <linux/hrtimer_decisions.h>

#include <hrtimer_internal.h>

static bool hrtimer_keep_base(struct hrtimer *timer, struct hrtimer_cpu_base *this_base,
			      bool was_first, bool pinned)
{
	bool local = timer->base->cpu_base == this_base;
	bool movable = timers_migration_enabled && !pinned && !was_first;
	enum hrtimer_locality locality;

	if (!env_feat(TIMER_LOCALITY))
		return this_base->online && local && was_first;

	locality = hrtimer_locality(this_base->online, hrtimer_callback_running(timer), local,
				    movable);
	if (locality != HRTIMER_KEEP_BASE_IF_BUSY)
		return locality == HRTIMER_KEEP_BASE;
	/* No CPU is isolated here. */
	return hrtimer_cpu_is_busy(true, tick_nohz_tick_stopped(), need_resched());
}

/* @timer is queued on @base, stays there, and has its new expiry. */
static void hrtimer_modify_queued(struct hrtimer *timer, struct hrtimer_clock_base *base)
{
	bool was_head = hrtimer_is_head(timer);

	if (timerqueue_linked_modify(&base->active, &timer->node, hrtimer_get_expires(timer))) {
		trace_hrtimer_in_place();
	} else {
		trace_hrtimer_dequeue();
		trace_hrtimer_enqueue();
	}
	if (was_head || hrtimer_is_head(timer))
		hrtimer_cache_head(base, hrtimer_first(base));
}

/* The device was armed for @timer, which is still on this CPU. */
static void hrtimer_follow_first(struct hrtimer *timer, struct hrtimer_cpu_base *cpu_base)
{
	if (hrtimer_is_lazy(timer) &&
	    hrtimer_lazy_skips_rearm(cpu_base->expires_next, hrtimer_get_expires(timer),
				     timer->base->offset)) {
		trace_hrtimer_lazy_skip();
		return;
	}
	hrtimer_force_reprogram(cpu_base, true);
}

static void hrtimer_update_device(struct hrtimer *timer, struct hrtimer_cpu_base *this_base,
				  bool was_first)
{
	struct hrtimer_cpu_base *cpu_base = timer->base->cpu_base;

	if (hrtimer_leave_to_window(cpu_base))
		return;
	if (was_first && cpu_base == this_base)
		hrtimer_follow_first(timer, cpu_base);
	else if (hrtimer_is_head(timer))
		hrtimer_announce_first(timer, this_base);
}

void hrtimer_start_range_ns(struct hrtimer *timer, ktime_t tim, u64 delta_ns,
			    enum hrtimer_mode mode)
{
	bool pinned = mode & HRTIMER_MODE_PINNED;
	bool was_first, was_queued, keep_base;
	struct hrtimer_cpu_base *this_base;
	struct hrtimer_clock_base *base;
	unsigned long flags;

	if (!hrtimer_start_is_valid(timer, mode))
		return;

	base = lock_hrtimer_base(timer, &flags);
	this_base = this_cpu_ptr(&hrtimer_bases);
	was_first = base->cpu_base->next_timer == timer;
	was_queued = timer->is_queued;
	keep_base = hrtimer_keep_base(timer, this_base, was_first, pinned);

	/* The key may change under the queue, because erasing never reads it. */
	hrtimer_store_expiry(timer, tim, delta_ns, mode);
	if (env_feat(IN_PLACE) && keep_base && was_queued) {
		hrtimer_modify_queued(timer, base);
	} else {
		if (was_queued)
			dequeue_hrtimer(timer, base);
		if (!keep_base)
			base = switch_hrtimer_base(timer, this_base, pinned);
		enqueue_hrtimer(timer, base);
	}
	trace_hrtimer_start(timer, was_queued);

	hrtimer_update_device(timer, this_base, was_first);
	unlock_hrtimer_base(base, flags);
}

void tick_nohz_restart(struct hrtimer *tick, ktime_t last_tick, ktime_t now, ktime_t period)
{
	tick_nohz_set_stopped(false);
	if (env_feat(TICK_RESTART))
		hrtimer_start(tick, tick_next_after(last_tick, now, period),
			      HRTIMER_MODE_ABS_PINNED_HARD);
	else
		tick_cancel_and_restart(tick, last_tick, now, period);
}
