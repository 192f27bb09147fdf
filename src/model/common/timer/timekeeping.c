// SPDX-License-Identifier: GPL-2.0-only
/*
 * The timekeeper. Readers take no lock: they add the cycles since its last
 * update to the time of that update, inside its sequence count.
 */
#include <errno.h>

#include <linux/mutex.h>
#include <linux/spinlock.h>

#include <clock_hooks.h>

struct timekeeper tk_core ____cacheline_aligned;

/* Serializes changes of source. */
static struct mutex clocksource_mutex;

static u64 frac_mask(const struct timekeeper *tk)
{
	return (1ULL << tk->shift) - 1;
}

/*
 * The whole nanoseconds from ->base to @cycles after ->cycle_last, for any
 * distance in either direction: neither partial product can overflow.
 */
static s64 tk_long_delta_to_ns(const struct timekeeper *tk, s64 cycles, u64 *frac)
{
	u64 low = (cycles & frac_mask(tk)) * tk->mult + tk->base_frac;

	*frac = low & frac_mask(tk);
	return (cycles >> tk->shift) * tk->mult + (low >> tk->shift);
}

static noinline ktime_t tk_now_slow(const struct timekeeper *tk, u64 delta)
{
	u64 frac;

	/* This CPU's counter is behind that of the CPU which made the update. */
	if (delta > tk->clock->mask / 2)
		return tk->base;
	return tk->base + tk_long_delta_to_ns(tk, delta, &frac);
}

static __always_inline ktime_t tk_now(const struct timekeeper *tk)
{
	u64 delta = (tk_clock_read(tk) - tk->cycle_last) & tk->clock->mask;

	trace_counter_read();
	if (unlikely(delta > tk->clock->max_cycles))
		return tk_now_slow(tk, delta);
	return tk->base + ((delta * tk->mult + tk->base_frac) >> tk->shift);
}

/* @offset is NULL for MONOTONIC. */
static __always_inline ktime_t tk_get(const struct timekeeper *tk, const ktime_t *offset)
{
	unsigned int seq;
	ktime_t now;

	tk_follow_clock_jump();
	do {
		seq = read_seqcount_begin(&tk->seq);
		now = tk_now(tk) + (offset ? READ_ONCE(*offset) : 0);
	} while (read_seqcount_retry(&tk->seq, seq));
	return now;
}

ktime_t ktime_get(void)
{
	return tk_get(&tk_core, NULL);
}

ktime_t ktime_get_with_offset(enum tk_offsets offs)
{
	return tk_get(&tk_core, &tk_core.offs[offs]);
}

ktime_t ktime_get_update_offsets_now(unsigned int *cwsseq, ktime_t *offs_real, ktime_t *offs_boot,
				     ktime_t *offs_tai)
{
	const struct timekeeper *tk = &tk_core;
	/* A pass that is repeated may have stored the new count with torn offsets. */
	unsigned int seen = *cwsseq;
	unsigned int seq;
	ktime_t now;

	tk_follow_clock_jump();
	do {
		seq = read_seqcount_begin(&tk->seq);
		now = tk_now(tk);
		if (seen != READ_ONCE(tk->clock_was_set_seq)) {
			*cwsseq = READ_ONCE(tk->clock_was_set_seq);
			*offs_real = READ_ONCE(tk->offs[TK_OFFS_REAL]);
			*offs_boot = READ_ONCE(tk->offs[TK_OFFS_BOOT]);
			*offs_tai = READ_ONCE(tk->offs[TK_OFFS_TAI]);
		}
	} while (read_seqcount_retry(&tk->seq, seq));
	return now;
}

static unsigned long tk_write_begin(struct timekeeper *tk)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&tk->lock, flags);
	write_seqcount_begin(&tk->seq);
	return flags;
}

static void tk_write_end(struct timekeeper *tk, unsigned long flags)
{
	write_seqcount_end(&tk->seq);
	raw_spin_unlock_irqrestore(&tk->lock, flags);
}

/*
 * Move ->cycle_last and ->base to the present. The distance comes from the
 * hardware model, which knows how often the counter wrapped during a jump.
 */
static void tk_forward(struct timekeeper *tk)
{
	const struct clock_hw_counter *hw = &tk->clock->hw;
	u64 now = layer_clock();
	s64 cycles = clock_hw_cycles_at(hw, now) - clock_hw_cycles_at(hw, tk->updated_at);

	tk->base += tk_long_delta_to_ns(tk, cycles, &tk->base_frac);
	tk->cycle_last = (tk->cycle_last + cycles) & tk->clock->mask;
	tk->updated_at = now;
}

/* The present, as of tk_forward(), keeps its time. */
static void tk_setup_internals(struct timekeeper *tk, struct clocksource *cs)
{
	WRITE_ONCE(tk->clock, cs);
	tk->cycle_last = clock_hw_cycles_at(&cs->hw, tk->updated_at) & cs->mask;
	tk->base_frac = tk->base_frac << cs->shift >> tk->shift;
	tk->mult = cs->mult;
	tk->shift = cs->shift;
	clock_hook_install(tk);
}

void update_wall_time(void)
{
	unsigned long flags = tk_write_begin(&tk_core);

	tk_forward(&tk_core);
	tk_write_end(&tk_core, flags);
}

void timekeeping_set_offsets(ktime_t offs_real, ktime_t offs_boot, ktime_t offs_tai)
{
	struct timekeeper *tk = &tk_core;
	unsigned long flags = tk_write_begin(tk);

	WRITE_ONCE(tk->offs[TK_OFFS_REAL], offs_real);
	WRITE_ONCE(tk->offs[TK_OFFS_BOOT], offs_boot);
	WRITE_ONCE(tk->offs[TK_OFFS_TAI], offs_tai);
	WRITE_ONCE(tk->clock_was_set_seq, tk->clock_was_set_seq + 1);
	tk_write_end(tk, flags);
}

int timekeeping_steer(s32 ppb)
{
	struct timekeeper *tk = &tk_core;
	unsigned long flags;

	if (ppb < -TK_MAX_STEER_PPB || ppb > TK_MAX_STEER_PPB)
		return -EINVAL;

	flags = tk_write_begin(tk);
	tk_forward(tk);
	tk->mult = tk->clock->mult + (s64)tk->clock->mult * ppb / NSEC_PER_SEC;
	clock_hook_steer(tk);
	tk_write_end(tk, flags);
	return 0;
}

/*
 * Linux makes the change inside stop_machine(). Here the caller sees to it that
 * no other CPU is between converting an expiry and writing its device.
 */
void timekeeping_notify(struct clocksource *cs)
{
	struct timekeeper *tk = &tk_core;
	unsigned long flags;

	mutex_lock(&clocksource_mutex);
	if (tk->clock != cs) {
		clock_hook_before_change(tk);
		flags = tk_write_begin(tk);
		tk_forward(tk);
		tk_setup_internals(tk, cs);
		tk_write_end(tk, flags);
		clock_hook_after_change(tk);
	}
	mutex_unlock(&clocksource_mutex);
}

void timekeeping_init(struct clocksource *cs)
{
	struct timekeeper *tk = &tk_core;

	mutex_init(&clocksource_mutex);
	raw_spin_lock_init(&tk->lock);
	seqcount_raw_spinlock_init(&tk->seq, &tk->lock);
	tk->updated_at = layer_clock();
	tk->base = tk->updated_at;
	tk->base_frac = 0;
	for (int offs = 0; offs < TK_OFFS_MAX; offs++)
		tk->offs[offs] = 0;
	tk->clock_was_set_seq = 0;

	clock_hook_boot();
	tk_setup_internals(tk, cs);
	clock_hook_after_change(tk);
}
