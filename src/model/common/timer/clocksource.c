// SPDX-License-Identifier: GPL-2.0-only
/* Registering clock sources, and the factors that convert their counts. */
#include <linux/minmax.h>

#include <clock_hooks.h>

/* A longer range would cost a wide counter precision. */
#define MAX_RANGE_SEC 600

/* Room for NTP steering. */
#define MAX_ADJUST_PERCENT 11

struct clocksource clocksource_tsc;

void clocks_calc_mult_shift(u32 *mult, u32 *shift, u32 from, u32 to, u32 maxsec)
{
	u64 excess = (u64)maxsec * from >> 32;
	unsigned int mult_bits = excess ? __builtin_clzll(excess) - 32 : 32;
	unsigned int bits = 33;
	u64 factor;

	do {
		bits--;
		factor = (((u64)to << bits) + from / 2) / from;
	} while (bits && factor >> mult_bits);

	*mult = factor;
	*shift = bits;
}

/* Rates above 32 bits are given in kHz. */
static u32 rate_scale(u64 hz)
{
	return hz > UINT32_MAX ? 1000 : 1;
}

static u32 range_sec(u64 hz, u64 max_cycles)
{
	u64 sec = max_t(u64, max_cycles / hz, 1);

	return max_cycles > UINT32_MAX ? min_t(u64, sec, MAX_RANGE_SEC) : sec;
}

void clocks_calc_cyc_to_ns(u32 *mult, u32 *shift, u64 hz, u64 max_cycles)
{
	u32 scale = rate_scale(hz);

	clocks_calc_mult_shift(mult, shift, hz / scale, NSEC_PER_SEC / scale,
			       range_sec(hz, max_cycles) * scale);
}

void clocks_calc_ns_to_cyc(u32 *mult, u32 *shift, u64 hz, u64 max_cycles)
{
	u32 scale = rate_scale(hz);
	u32 sec = min_t(u32, range_sec(hz, max_cycles), MAX_RANGE_SEC);

	clocks_calc_mult_shift(mult, shift, NSEC_PER_SEC / scale, hz / scale, sec * scale);
}

static u64 max_steered_mult(const struct clocksource *cs)
{
	return (u64)cs->mult * (100 + MAX_ADJUST_PERCENT) / 100;
}

void clocksource_set_scale(struct clocksource *cs)
{
	cs->mask = clock_hw_mask(&cs->hw);
	cs->freq_khz = cs->hw.hz / 1000;
	clocks_calc_cyc_to_ns(&cs->mult, &cs->shift, cs->hw.hz, cs->mask);
	if (max_steered_mult(cs) > UINT32_MAX) {
		cs->mult >>= 1;
		cs->shift--;
	}

	/* The upper half of the counter's range means that it went backwards. */
	cs->max_cycles = min_t(u64, UINT64_MAX / max_steered_mult(cs), cs->mask / 2);
	cs->max_idle_ns = (cs->max_cycles * cs->mult >> cs->shift) / 2;
	clock_hook_register(cs);
}

u64 clocksource_hw_read(struct clocksource *cs)
{
	return clock_hw_read(&cs->hw);
}

void clocksource_register(struct clocksource *cs)
{
	clocksource_set_scale(cs);
	if (cs->rating > tk_core.clock->rating)
		timekeeping_notify(cs);
}

void clock_boot(void)
{
	struct clocksource *cs = &clocksource_tsc;

	clock_hw_boot();
	cs->read = clocksource_hw_read;
	cs->hw = clock_hw.counter;
	cs->rating = 300;
	cs->id = CSID_X86_TSC;
	cs->flags = CLOCK_SOURCE_CAN_INLINE_READ;
	if (clock_hw.device == CLOCK_HW_COMPARATOR)
		cs->flags |= CLOCK_SOURCE_HAS_COUPLED_CLOCK_EVENT;

	clocksource_set_scale(cs);
	timekeeping_init(cs);
}
