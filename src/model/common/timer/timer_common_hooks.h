/* SPDX-License-Identifier: GPL-2.0-only */
/* The hooks that are the same for both variants. */
#ifndef _TIMER_COMMON_TIMER_COMMON_HOOKS_H
#define _TIMER_COMMON_TIMER_COMMON_HOOKS_H

#include "timer_trace.h"

void hrtimers_boot(void);
void hrtimers_prepare_cpu(unsigned int cpu);
void hrtimers_cpu_starting(unsigned int cpu);
void hrtimers_cpu_dying(unsigned int cpu);
void hrtimer_handle_interrupt(void);
void hrtimer_run_softirq(void);

/* The variant's handler, in high resolution mode. */
void hrtimer_interrupt(struct hrtimer_cpu_base *cpu_base);

#define timer_hook_boot()	     hrtimers_boot()
#define timer_hook_prepare_cpu(cpu)  hrtimers_prepare_cpu(cpu)
#define timer_hook_cpu_starting(cpu) hrtimers_cpu_starting(cpu)
#define timer_hook_cpu_dying(cpu)    hrtimers_cpu_dying(cpu)
#define timer_hook_interrupt()	     hrtimer_handle_interrupt()
#define timer_hook_softirq()	     hrtimer_run_softirq()
#define timer_hook_irq_return()	     trace_irq_return()

#endif /* _TIMER_COMMON_TIMER_COMMON_HOOKS_H */
