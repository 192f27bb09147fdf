/* SPDX-License-Identifier: GPL-2.0-only */
/* The time. MONOTONIC starts as layer_clock(), and the other clocks start equal to it. */
#ifndef _CLOCK_LINUX_TIMEKEEPING_H
#define _CLOCK_LINUX_TIMEKEEPING_H

#include <linux/ktime.h>

enum tk_offsets {
	TK_OFFS_REAL,
	TK_OFFS_BOOT,
	TK_OFFS_TAI,
	TK_OFFS_MAX,
};

/* Start the hardware and the timekeeper, before any CPU starts. */
void clock_boot(void);

ktime_t ktime_get(void);
ktime_t ktime_get_with_offset(enum tk_offsets offs);

#define ktime_get_real()     ktime_get_with_offset(TK_OFFS_REAL)
#define ktime_get_boottime() ktime_get_with_offset(TK_OFFS_BOOT)
#define ktime_get_clocktai() ktime_get_with_offset(TK_OFFS_TAI)

/* Returns MONOTONIC. If a clock was set since *@cwsseq, updates that and the offsets. */
ktime_t ktime_get_update_offsets_now(unsigned int *cwsseq, ktime_t *offs_real, ktime_t *offs_boot,
				     ktime_t *offs_tai);

/*
 * Set each clock's distance from MONOTONIC, as settimeofday(), a resume or a new
 * TAI offset would. The caller then calls clock_was_set().
 */
void timekeeping_set_offsets(ktime_t offs_real, ktime_t offs_boot, ktime_t offs_tai);

/* The kernel's range: adjtimex() may change the length of a tick by a tenth. */
#define TK_MAX_STEER_PPB 100000000

/*
 * NTP steering: from now on run @ppb parts in 10^9 faster than the counter's
 * nominal rate. Installing a source ends it. Returns 0 or -EINVAL.
 */
int timekeeping_steer(s32 ppb);

/*
 * The tick's job, due at least every max_idle_ns of the source. The simulator's
 * layer needs no calls.
 */
void update_wall_time(void);

#endif /* _CLOCK_LINUX_TIMEKEEPING_H */
