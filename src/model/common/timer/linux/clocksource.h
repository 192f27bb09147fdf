/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _CLOCK_LINUX_CLOCKSOURCE_H
#define _CLOCK_LINUX_CLOCKSOURCE_H

#include <clock_hw.h>

/* The baseline ignores both. */
#define CLOCK_SOURCE_CAN_INLINE_READ	     0x400
#define CLOCK_SOURCE_HAS_COUPLED_CLOCK_EVENT 0x800

enum clocksource_ids {
	CSID_GENERIC,
	CSID_X86_TSC,
};

/**
 * struct clocksource - a counter that can keep the time
 * @read:	returns the count
 * @hw:		its frequency and width
 * @rating:	the highest one registered is installed
 * @id:		how a coupled event device names it
 * @flags:	CLOCK_SOURCE_*
 * @mask:	the highest count. Registration fills in this field and those below.
 * @mult:	nanoseconds are cycles * @mult >> @shift
 * @shift:	see @mult
 * @freq_khz:	the frequency, rounded down
 * @max_cycles:	the longest distance that can be converted in 64 bits
 * @max_idle_ns: how long the timekeeper may go without an update
 */
struct clocksource {
	u64 (*read)(struct clocksource *cs);
	struct clock_hw_counter hw;
	int rating;
	enum clocksource_ids id;
	unsigned long flags;
	u64 mask;
	u32 mult;
	u32 shift;
	u32 freq_khz;
	u64 max_cycles;
	u64 max_idle_ns;
};

/* The machine's own counter, registered at boot with a rating of 300. */
extern struct clocksource clocksource_tsc;

/* A ->read for any counter that follows layer_clock(). */
u64 clocksource_hw_read(struct clocksource *cs);

/* Install @cs too if it outranks the current source. May sleep. */
void clocksource_register(struct clocksource *cs);

/* Install a registered source, whatever its rating. May sleep. */
void timekeeping_notify(struct clocksource *cs);

/*
 * The most exact factors that turn a count at the rate @from into one at the rate
 * @to, with no overflow for counts up to @maxsec * @from.
 */
void clocks_calc_mult_shift(u32 *mult, u32 *shift, u32 from, u32 to, u32 maxsec);

#endif /* _CLOCK_LINUX_CLOCKSOURCE_H */
