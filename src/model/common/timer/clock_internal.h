/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the clock code's files share. The old and the new code differ only in
 * their clock_fields.h and clock_hooks.h, and in what those declare.
 */
#ifndef _CLOCK_CLOCK_INTERNAL_H
#define _CLOCK_CLOCK_INTERNAL_H

#include <linux/clockchips.h>
#include <linux/seqlock.h>
#include <linux/spinlock_types.h>
#include <linux/timekeeping.h>

#include <clock_fields.h>
#include <feature.h>

#define trace_counter_read()	      env_event(COUNTER_READ)
#define trace_indirect_counter_read() env_event(INDIRECT_COUNTER_READ)
#define trace_clockevent_program()    env_event(CLOCKEVENT_PROGRAM)
#define trace_clockevent_stop()	      env_event(CLOCKEVENT_STOP)

/**
 * struct timekeeper - the time at one count, and how it goes on from there
 * @seq:	covers every field below @lock
 * @lock:	held by writers, with interrupts off
 * @clock:	the current source
 * @cycle_last:	its count at the last update
 * @base:	MONOTONIC at that count, in whole nanoseconds
 * @base_frac:	the rest, in units of 2^-@shift ns
 * @mult:	the source's, steered
 * @shift:	the source's
 * @offs:	each clock minus MONOTONIC
 * @clock_was_set_seq: counts changes to @offs
 * @updated_at:	layer_clock() at the last update, for tk_follow_clock_jump()
 */
struct timekeeper {
	seqcount_raw_spinlock_t seq;
	raw_spinlock_t lock;
	struct clocksource *clock;
	u64 cycle_last;
	ktime_t base;
	u64 base_frac;
	u32 mult;
	u32 shift;
	TIMEKEEPER_FIELDS
	ktime_t offs[TK_OFFS_MAX];
	unsigned int clock_was_set_seq;
	u64 updated_at;
};

extern struct timekeeper tk_core;

/* The longest that a kernel with HZ=250 leaves its timekeeper alone while it is busy. */
#define TK_TICK_NSEC (4 * NSEC_PER_MSEC)

/*
 * A replay skips hours with no tick, and steps back when it changes CPU. Do the
 * update that the missing ticks would have done. No kernel needs this.
 */
static __always_inline void tk_follow_clock_jump(void)
{
	if (LAYER_CLOCK_JUMPS) {
		u64 age = layer_clock() - tk_core.updated_at;

		if (age > TK_TICK_NSEC || age > tk_core.clock->max_idle_ns)
			update_wall_time();
	}
}

static __always_inline u64 tk_clock_read_indirect(const struct timekeeper *tk)
{
	/* A writer may change it, and the function must get its own source. */
	struct clocksource *clock = READ_ONCE(tk->clock);

	trace_indirect_counter_read();
	return clock->read(clock);
}

void clocksource_set_scale(struct clocksource *cs);
void timekeeping_init(struct clocksource *cs);

/* Factors between cycles at @hz and nanoseconds, for counts up to @max_cycles. */
void clocks_calc_cyc_to_ns(u32 *mult, u32 *shift, u64 hz, u64 max_cycles);
void clocks_calc_ns_to_cyc(u32 *mult, u32 *shift, u64 hz, u64 max_cycles);

#endif /* _CLOCK_CLOCK_INTERNAL_H */
