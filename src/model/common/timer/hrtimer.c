// SPDX-License-Identifier: GPL-2.0-only
/* Initialising, cancelling and asking about a timer. */
#include "hrtimer_internal.h"

static unsigned int hrtimer_clockid_to_base(clockid_t clock_id)
{
	switch (clock_id) {
	case CLOCK_REALTIME:
		return HRTIMER_BASE_REALTIME;
	case CLOCK_BOOTTIME:
		return HRTIMER_BASE_BOOTTIME;
	case CLOCK_TAI:
		return HRTIMER_BASE_TAI;
	default:
		WARN_ON_ONCE(clock_id != CLOCK_MONOTONIC);
		return HRTIMER_BASE_MONOTONIC;
	}
}

void hrtimer_init(struct hrtimer *timer, clockid_t clock_id, enum hrtimer_mode mode)
{
	bool soft = mode & HRTIMER_MODE_SOFT;
	unsigned int index;

	/* Setting the clock must not stretch or cut an interval. */
	if (clock_id == CLOCK_REALTIME && (mode & HRTIMER_MODE_REL))
		clock_id = CLOCK_MONOTONIC;
	index = hrtimer_clockid_to_base(clock_id) + (soft ? HRTIMER_BASE_MONOTONIC_SOFT : 0);

	*timer = (struct hrtimer){
		.base = &raw_cpu_ptr(&hrtimer_bases)->clock_base[index],
		.is_soft = soft,
		/* A skipped rearm would leave softirq_expires_next behind. */
		.is_lazy = (mode & HRTIMER_MODE_LAZY_REARM) && !soft,
	};
	hrtimer_node_init(timer);
}

ktime_t hrtimer_base_time(const struct hrtimer_clock_base *base)
{
	switch (base->index % HRTIMER_BASE_MONOTONIC_SOFT) {
	case HRTIMER_BASE_MONOTONIC:
		return ktime_get();
	case HRTIMER_BASE_REALTIME:
		return ktime_get_real();
	case HRTIMER_BASE_BOOTTIME:
		return ktime_get_boottime();
	default:
		return ktime_get_clocktai();
	}
}

/*
 * The two reads could both miss a timer that goes from queued to running or back
 * between them. Either step bumps the count. Pairs with run_hrtimer().
 */
bool hrtimer_active(struct hrtimer *timer)
{
	struct hrtimer_clock_base *base;
	unsigned int seq;
	bool active;

	trace_hrtimer_active_entry(timer);
	do {
		base = READ_ONCE(timer->base);
		seq = raw_read_seqcount_begin(&base->seq);
		active = hrtimer_is_queued(timer) || READ_ONCE(base->running) == timer;
	} while (!active &&
		 (read_seqcount_retry(&base->seq, seq) || base != READ_ONCE(timer->base)));
	trace_hrtimer_active_exit(timer, active);
	return active;
}

static void remove_hrtimer(struct hrtimer *timer, struct hrtimer_clock_base *base)
{
	struct hrtimer_cpu_base *cpu_base = base->cpu_base;
	bool reprogram = cpu_base == this_cpu_ptr(&hrtimer_bases) &&
			 timer == cpu_base->next_timer && hrtimer_cancel_reprograms(timer);

	trace_hrtimer_cancel(timer);
	WRITE_ONCE(timer->is_queued, false);
	dequeue_hrtimer(timer, base);
	if (reprogram)
		hrtimer_force_reprogram(cpu_base, true);
}

int hrtimer_try_to_cancel(struct hrtimer *timer)
{
	struct hrtimer_clock_base *base;
	unsigned long flags;
	int ret;

	if (!hrtimer_active(timer))
		return 0;

	base = lock_hrtimer_base(timer, &flags);
	ret = hrtimer_callback_running(timer) ? -1 : timer->is_queued;
	if (ret > 0)
		remove_hrtimer(timer, base);
	unlock_hrtimer_base(base, flags);
	return ret;
}

int hrtimer_cancel(struct hrtimer *timer)
{
	for (;; cpu_relax()) {
		int ret = hrtimer_try_to_cancel(timer);

		if (ret >= 0)
			return ret;
	}
}

u64 hrtimer_forward(struct hrtimer *timer, ktime_t now, ktime_t interval)
{
	ktime_t late = now - hrtimer_get_expires(timer);
	u64 overruns = 1;

	if (late < 0 || WARN_ON_ONCE(hrtimer_is_queued(timer)))
		return 0;

	interval = max_t(ktime_t, interval, 1);
	if (unlikely(late >= interval))
		overruns += ktime_divns(late, interval);
	timer->_softexpires = ktime_add_safe(timer->_softexpires, overruns * interval);
	timer->node.expires = ktime_add_safe(timer->node.expires, overruns * interval);
	return overruns;
}
