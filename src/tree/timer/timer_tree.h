/* SPDX-License-Identifier: GPL-2.0-only */
/* Between the files of the timers' adapter. */
#ifndef _TREE_TIMER_H
#define _TREE_TIMER_H

#include <linux/hrtimer.h>

#include <runtime.h>
#include <timer_adapter.h>

/* The event device's interrupt. */
#define TIMER_VECTOR ADAPTER_NR_IPIS

/* adapter.c */
extern struct hrtimer tree_timers[MAX_TIMERS];

/* hrtimer.c */
void forget_timer_statistics(void);
unsigned int tree_cpu_of(const struct hrtimer *timer);

/* clocks.c */
void tree_start_device(void);
void tree_stop_device(void);
void tree_device_interrupt(unsigned int vector);
void tree_follow_clock(void);

/* entry.c */
void tree_irq_exit(bool to_kernel);

/* fair.c */
struct hrtimer *tree_hrtick(unsigned int cpu);
int tree_timer_target(void);

#endif /* _TREE_TIMER_H */
