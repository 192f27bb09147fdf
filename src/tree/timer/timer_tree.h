/* SPDX-License-Identifier: GPL-2.0-only */
/* Between the files of the timers' adapter. */
#ifndef _TREE_TIMER_H
#define _TREE_TIMER_H

#include <linux/clockchips.h>
#include <linux/hrtimer.h>

#include <runtime.h>
#include <tree/timer_extras.h>

/* The event device's interrupt. */
#define TIMER_VECTOR ADAPTER_NR_IPIS

/* adapter.c */
extern struct hrtimer tree_timers[MAX_TIMERS];
extern const clockid_t tree_clocks[NR_TIMER_CLOCKS];

bool tree_takes_back_refusal(unsigned int cpus_behind, ktime_t left);

/* hrtimer.c */
void forget_timer_statistics(void);
unsigned int tree_cpu_of(const struct hrtimer *timer);
long tree_sys_nanosleep(struct __kernel_timespec *asked, struct __kernel_timespec *left);

/* sleepers.c */
void tree_block(void);
int tree_wake_up(struct task_struct *task);

/* clocks.c */
void tree_follow_clock(void);
void tree_tell_timerfds(void);

/* A bit for each CPU that still goes by an earlier setting of the clocks. */
unsigned int tree_cpus_behind_clock(void);

/* devices.c */
void tree_start_device(void);
void tree_stop_device(void);
void tree_device_interrupt(unsigned int vector);
const char *timer_adapter_tickless_refusal(void);
void tree_write_comparator(u64 cycles, struct clock_event_device *dev);

/* rules/steering.c, if it compiles */
void tree_publish_wakeup(ktime_t wakeup) __weak;

/* entry.c */
void tree_irq_exit(bool to_kernel);

/* fair.c */
struct hrtimer *tree_hrtick(unsigned int cpu);
int tree_timer_target(void);

#endif /* _TREE_TIMER_H */
