/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From an expiry to a count, for event devices that compare the clock source's
 * own counter. These functions read no hardware and no shared state.
 *
 * coupled-accurate: within the design range, the count converts back to the
 * expiry to within one cycle plus one part in 2^20. All rounding is down, so
 * an interrupt may find that nothing is due yet.
 */
#ifndef _LINUX_CLOCKSOURCE_COUPLED_H
#define _LINUX_CLOCKSOURCE_COUPLED_H

#include <linux/clocksource.h>
#include <linux/ktime.h>
#include <linux/math64.h>
#include <linux/minmax.h>

/* The design range: one hour. */
#define COUPLED_RANGE_MSEC 3600000

/* That range leaves 22 bits for the factor. Below this rate it would not fill them. */
#define COUPLED_MULT_BITS 22
#define COUPLED_MIN_KHZ	  1000

/**
 * struct coupled_factors - how nanoseconds become cycles
 * @mult:	cycles are nanoseconds * @mult >> @shift
 * @shift:	see @mult
 * @maxns:	keeps the product in 64 bits, and the cycles in half the counter's period
 */
struct coupled_factors {
	u32 mult;
	u32 shift;
	u64 maxns;
};

/* Whether a counter is fast enough to be exact, and wide enough not to wrap for days. */
static inline bool coupled_supported(u32 freq_khz, u64 mask)
{
	return freq_khz >= COUPLED_MIN_KHZ && mask >> COUPLED_MULT_BITS >= NSEC_PER_SEC;
}

/* Invert the timekeeper's @mult and @shift. Due whenever either changes. */
static inline void coupled_factors_update(struct coupled_factors *f, u32 mult, u32 shift, u64 mask)
{
	f->mult = div_u64(1ULL << (shift + f->shift), mult);
	f->maxns = div_u64(min_t(u64, mask >> 1, U64_MAX >> f->shift) << f->shift, f->mult);
}

/*
 * For a source that is coupled_supported(). Only the shift comes from @freq_khz:
 * a factor would be off by up to 1000 ppm where the rate is not whole kHz.
 */
static inline void coupled_factors_init(struct coupled_factors *f, u32 freq_khz, u32 mult,
					u32 shift, u64 mask)
{
	clocks_calc_mult_shift(&f->mult, &f->shift, NSEC_PER_MSEC, freq_khz, COUPLED_RANGE_MSEC);
	coupled_factors_update(f, mult, shift, mask);
}

/* The count at @expires, given that it was @base_cycles at the time @base. */
static __always_inline u64 coupled_expiry_to_cycles(const struct coupled_factors *f, ktime_t base,
						    u64 base_cycles, ktime_t expires)
{
	u64 delta = expires > base ? min_t(u64, expires - base, f->maxns) : 0;

	return base_cycles + (delta * f->mult >> f->shift);
}

#endif /* _LINUX_CLOCKSOURCE_COUPLED_H */
