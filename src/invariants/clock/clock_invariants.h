/* SPDX-License-Identifier: GPL-2.0-only */
/* coupled-accurate and clock-matches-source. The baseline has neither mechanism. */
#ifndef _INVARIANTS_CLOCK_INVARIANTS_H
#define _INVARIANTS_CLOCK_INVARIANTS_H

#include <linux/clocksource.h>

/* From now until the next boot, check every inlined read and every coupled conversion. */
void watch_clock_invariants(void);

/* These return false after they have reported a violation. */

/* The timekeeper's state, at any time: one that is being written passes. */
bool check_clock_matches_source(void);

/* A conversion for the source @id that was made with the timekeeper as it is now. */
bool check_coupled_accurate(enum clocksource_ids id, ktime_t expires, u64 cycles);

#endif /* _INVARIANTS_CLOCK_INVARIANTS_H */
