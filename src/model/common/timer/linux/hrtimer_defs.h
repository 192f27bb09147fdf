/* SPDX-License-Identifier: GPL-2.0-only */
/* A CPU's timer queues. */
#ifndef _TIMER_COMMON_LINUX_HRTIMER_DEFS_H
#define _TIMER_COMMON_LINUX_HRTIMER_DEFS_H

#include <linux/hrtimer_types.h>
#include <linux/seqlock.h>
#include <linux/smp.h>
#include <linux/spinlock.h>

enum hrtimer_base_type {
	HRTIMER_BASE_MONOTONIC,
	HRTIMER_BASE_REALTIME,
	HRTIMER_BASE_BOOTTIME,
	HRTIMER_BASE_TAI,
	HRTIMER_BASE_MONOTONIC_SOFT,
	HRTIMER_BASE_REALTIME_SOFT,
	HRTIMER_BASE_BOOTTIME_SOFT,
	HRTIMER_BASE_TAI_SOFT,
	HRTIMER_MAX_CLOCK_BASES,
};

#define HRTIMER_ACTIVE_HARD 0x0fU
#define HRTIMER_ACTIVE_SOFT 0xf0U

/**
 * struct hrtimer_clock_base - The timers of one clock, CPU and callback context
 * @cpu_base:	The CPU's base
 * @index:	An enum hrtimer_base_type
 * @seq:	Lets hrtimer_active() follow a timer between queued and running
 * @running:	The timer whose callback runs
 * @active:	The queue, sorted by hard expiry
 * @offset:	This clock minus MONOTONIC
 */
struct hrtimer_clock_base {
	struct hrtimer_cpu_base *cpu_base;
	unsigned int index;
	seqcount_t seq;
	struct hrtimer *running;
	hrtimer_queue_t active;
	ktime_t offset;
	CLOCK_BASE_VARIANT_FIELDS
} ____cacheline_aligned;

/**
 * struct hrtimer_cpu_base - The timers of one CPU
 * @lock:			Covers all of this and the timers. Taken with interrupts off
 * @cpu:			The only CPU that can write the device
 * @active_bases:		A bit for each clock base that has timers
 * @clock_was_set_seq:		The clock change that the offsets reflect
 * @hres_active:		The device follows the timers, not a periodic tick
 * @hang_detected:		The device is armed for the end of a back-off, and stays so
 * @softirq_activated:		The softirq is raised and has not finished
 * @online:			Timers may be queued here
 * @expires_next:		The MONOTONIC time last chosen for the device. May be too early
 * @next_timer:			The timer behind it. May be freed, so it is only compared
 * @softirq_expires_next:	When to raise the softirq. May be too early
 * @softirq_next_timer:		The timer behind that
 * @csd:			Makes this CPU look at timers that an offline one has put here
 * @clock_base:			The queues
 */
struct hrtimer_cpu_base {
	raw_spinlock_t lock;
	unsigned int cpu;
	unsigned int active_bases;
	unsigned int clock_was_set_seq;
	bool hres_active;
	bool hang_detected;
	bool softirq_activated;
	bool online;
	ktime_t expires_next;
	struct hrtimer *next_timer;
	ktime_t softirq_expires_next;
	struct hrtimer *softirq_next_timer;
	CPU_BASE_VARIANT_FIELDS
	call_single_data_t csd;
	struct hrtimer_clock_base clock_base[HRTIMER_MAX_CLOCK_BASES];
};

DECLARE_PER_CPU(struct hrtimer_cpu_base, hrtimer_bases);

#endif /* _TIMER_COMMON_LINUX_HRTIMER_DEFS_H */
