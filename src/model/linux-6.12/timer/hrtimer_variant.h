/* SPDX-License-Identifier: GPL-2.0-only */
/* What Linux 6.12 puts into the structures that it shares with the new code. */
#ifndef _BASELINE_TIMER_LINUX_HRTIMER_VARIANT_H
#define _BASELINE_TIMER_LINUX_HRTIMER_VARIANT_H

#include <linux/timerqueue.h>

#define HRTIMER_BASELINE 1

typedef struct timerqueue_node hrtimer_node_t;
typedef struct timerqueue_head hrtimer_queue_t;

#define CLOCK_BASE_VARIANT_FIELDS
#define CPU_BASE_VARIANT_FIELDS bool in_hrtirq;
#define RQ_VARIANT_FIELDS

/* The interrupt is running timers, and will write the device afterwards. */
#define hrtimer_window_open(cpu_base) ((cpu_base)->in_hrtirq)

#endif /* _BASELINE_TIMER_LINUX_HRTIMER_VARIANT_H */
