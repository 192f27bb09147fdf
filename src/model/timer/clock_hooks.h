/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Two short cuts through the common clock code: reading the counter without an
 * indirect call, and arming a comparator without reading the counter at all.
 *
 * clock-matches-source: either is taken only while its source is the current one.
 */
#ifndef _CLOCK_CLOCK_HOOKS_H
#define _CLOCK_CLOCK_HOOKS_H

#include <clock_internal.h>

/* Trace points that a validator can attach to. Booting detaches it. */
struct clock_probes {
	void (*inlined_read)(void);
	void (*expiry_to_cycles)(enum clocksource_ids id, ktime_t expires, u64 cycles);
};

extern const struct clock_probes *clock_probes;

#define __clock_probe(call) (LAYER_DEBUG && clock_probes ? clock_probes->call : (void)0)

#define trace_inlined_read()			__clock_probe(inlined_read())
#define trace_expiry_to_cycles(id, exp, cycles) __clock_probe(expiry_to_cycles(id, exp, cycles))
#define trace_clockevent_coupled()		env_event(CLOCKEVENT_COUPLED)

#define clock_hook_boot() ((void)(clock_probes = NULL))

void clock_hook_register(struct clocksource *cs);

/* Around a change of source, with clocksource_mutex held. */
void clock_hook_before_change(struct timekeeper *tk);
void clock_hook_after_change(struct timekeeper *tk);

/* Inside the write section, once the source or the steered factor is in place. */
void clock_hook_install(struct timekeeper *tk);
void clock_hook_steer(struct timekeeper *tk);

/* Returns false unless @id names the current source, and that is coupled. */
bool ktime_expiry_to_cycles(enum clocksource_ids id, ktime_t expires, u64 *cycles);

static __always_inline u64 arch_inlined_clocksource_read(void)
{
	return clock_hw_read(&clock_hw.counter);
}

static __always_inline u64 tk_clock_read(const struct timekeeper *tk)
{
	if (unlikely(!READ_ONCE(tk->read_inlined)))
		return tk_clock_read_indirect(tk);

	trace_inlined_read();
	return arch_inlined_clocksource_read();
}

/* Needs no minimum delta and no test for the past: the comparator just fires. */
static __always_inline bool clockevents_program_coupled(struct clock_event_device *dev,
							ktime_t expires)
{
	u64 cycles;

	if (!env_feat(COUPLED_CLOCKEVENT) || !(dev->features & CLOCK_EVT_FEAT_CLOCKSOURCE_COUPLED))
		return false;
	if (unlikely(!ktime_expiry_to_cycles(dev->cs_id, expires, &cycles)))
		return false;

	trace_clockevent_coupled();
	clock_hw_write_comparator(cycles);
	return true;
}

#endif /* _CLOCK_CLOCK_HOOKS_H */
