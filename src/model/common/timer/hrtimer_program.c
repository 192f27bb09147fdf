// SPDX-License-Identifier: GPL-2.0-only
/* Finding a CPU's next event, and arming its device. The CPU base is locked. */
#include "hrtimer_internal.h"

/* Refresh the offsets. Returns the MONOTONIC time. */
ktime_t hrtimer_update_base(struct hrtimer_cpu_base *cpu_base)
{
	struct hrtimer_clock_base *bases = cpu_base->clock_base;
	ktime_t now = ktime_get_update_offsets_now(
		&cpu_base->clock_was_set_seq, &bases[HRTIMER_BASE_REALTIME].offset,
		&bases[HRTIMER_BASE_BOOTTIME].offset, &bases[HRTIMER_BASE_TAI].offset);

	bases[HRTIMER_BASE_REALTIME_SOFT].offset = bases[HRTIMER_BASE_REALTIME].offset;
	bases[HRTIMER_BASE_BOOTTIME_SOFT].offset = bases[HRTIMER_BASE_BOOTTIME].offset;
	bases[HRTIMER_BASE_TAI_SOFT].offset = bases[HRTIMER_BASE_TAI].offset;
	return now;
}

/* The earliest hard expiry among the bases in @mask, in MONOTONIC time, and its @timer. */
static __always_inline ktime_t hrtimer_earliest(struct hrtimer_cpu_base *cpu_base,
						unsigned int mask, struct hrtimer **timer)
{
	struct hrtimer_clock_base *base;
	ktime_t earliest = KTIME_MAX;

	*timer = NULL;
	for_each_active_base(base, cpu_base, mask) {
		ktime_t expires = hrtimer_first_expiry(base) - base->offset;

		if (expires < earliest) {
			earliest = expires;
			*timer = hrtimer_first(base);
		}
	}
	/* Setting the clock forward can put a REALTIME timer before boot. */
	return max_t(ktime_t, earliest, 0);
}

/* Returns the time to arm the device for, and records the timer behind it. */
ktime_t hrtimer_update_next_event(struct hrtimer_cpu_base *cpu_base)
{
	ktime_t hard = hrtimer_earliest(cpu_base, HRTIMER_ACTIVE_HARD, &cpu_base->next_timer);
	ktime_t soft;

	/* The softirq will look at its timers when it ends. */
	if (cpu_base->softirq_activated)
		return hard;

	soft = hrtimer_earliest(cpu_base, HRTIMER_ACTIVE_SOFT, &cpu_base->softirq_next_timer);
	cpu_base->softirq_expires_next = soft;
	if (hard <= soft)
		return hard;
	cpu_base->next_timer = cpu_base->softirq_next_timer;
	return soft;
}

static void hrtimer_program(struct hrtimer_cpu_base *cpu_base, ktime_t expires)
{
	cpu_base->expires_next = expires;
	/* backoff-holds: an earlier time would end the back-off, a later one would lose timers. */
	if (cpu_base->hres_active && !cpu_base->hang_detected)
		hrtimer_write_device(expires, true);
}

/* Arm this CPU's device for its first timer, whether that is earlier or later than before. */
void hrtimer_force_reprogram(struct hrtimer_cpu_base *cpu_base, bool skip_equal)
{
	ktime_t expires = hrtimer_update_next_event(cpu_base);

	if (!skip_equal || expires != cpu_base->expires_next)
		hrtimer_program(cpu_base, expires);
}

/* Bring the device forward, if @timer, the first of its base, needs that. */
void hrtimer_reprogram(struct hrtimer *timer)
{
	struct hrtimer_cpu_base *cpu_base = timer->base->cpu_base;
	ktime_t expires = max_t(ktime_t, hrtimer_get_expires(timer) - timer->base->offset, 0);

	if (timer->is_soft) {
		if (cpu_base->softirq_activated || expires >= cpu_base->softirq_expires_next)
			return;
		cpu_base->softirq_next_timer = timer;
		cpu_base->softirq_expires_next = expires;
	}

	/* A remote CPU took the timer only because its device is armed early enough. */
	if (cpu_base != this_cpu_ptr(&hrtimer_bases))
		return;
	if (expires >= cpu_base->expires_next || hrtimer_window_open(cpu_base))
		return;
	cpu_base->next_timer = timer;
	hrtimer_program(cpu_base, expires);
}

/* The softirq has ended, so its timers count again. */
void hrtimer_update_softirq_timer(struct hrtimer_cpu_base *cpu_base)
{
	hrtimer_earliest(cpu_base, HRTIMER_ACTIVE_SOFT, &cpu_base->softirq_next_timer);
	if (cpu_base->softirq_next_timer)
		hrtimer_reprogram(cpu_base->softirq_next_timer);
}

static ktime_t hrtimer_earliest_without(struct hrtimer_cpu_base *cpu_base,
					const struct hrtimer *exclude)
{
	unsigned int mask = HRTIMER_ACTIVE_HARD |
			    (cpu_base->softirq_activated ? 0 : HRTIMER_ACTIVE_SOFT);
	struct hrtimer_clock_base *base;
	ktime_t earliest = KTIME_MAX;

	for_each_active_base(base, cpu_base, mask) {
		struct hrtimer *timer = hrtimer_first(base);
		ktime_t expires = hrtimer_first_expiry(base);

		if (timer == exclude) {
			timer = hrtimer_after(timer);
			if (!timer)
				continue;
			expires = hrtimer_get_expires(timer);
		}
		earliest = min(earliest, expires - base->offset);
	}
	return max_t(ktime_t, earliest, 0);
}

u64 hrtimer_next_event_without(const struct hrtimer *exclude)
{
	struct hrtimer_cpu_base *cpu_base;
	ktime_t expires = KTIME_MAX;
	unsigned long flags;

	local_irq_save(flags);
	cpu_base = this_cpu_ptr(&hrtimer_bases);
	cpu_base_lock(cpu_base);
	if (cpu_base->hres_active)
		expires = hrtimer_earliest_without(cpu_base, exclude);
	cpu_base_unlock(cpu_base);
	local_irq_restore(flags);
	return expires;
}
