/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The interrupt flag and the preempt count. Enabling preemption does not call
 * schedule(): whoever drives the machine decides when a task is preempted.
 */
#ifndef _ENV_LINUX_PREEMPT_H
#define _ENV_LINUX_PREEMPT_H

#include <linux/bug.h>
#include <linux/cleanup.h>

#define SOFTIRQ_OFFSET 0x00100
#define HARDIRQ_OFFSET 0x10000

#define irqs_disabled()	    layer_irqs_disabled()
#define local_irq_disable() layer_set_irqs_disabled(true)
#define local_irq_enable()  layer_set_irqs_disabled(false)
#define local_irq_save(flags)              \
	do {                               \
		(flags) = irqs_disabled(); \
		local_irq_disable();       \
	} while (0)
#define local_irq_restore(flags) layer_set_irqs_disabled(flags)

#define preempt_count()	     layer_preempt_count()
#define preempt_count_add(n) layer_preempt_add(n)
#define preempt_count_sub(n) layer_preempt_add(-(n))
#define preempt_disable()    preempt_count_add(1)
#define preempt_enable()     preempt_count_sub(1)

#define preemptible()  (!preempt_count() && !irqs_disabled())
#define in_interrupt() (preempt_count() >= SOFTIRQ_OFFSET)

#define might_sleep()  env_debug_check("SLEEP-IN-ATOMIC", preemptible())
#define cond_resched() might_sleep()

#define lockdep_assert_irqs_disabled()	     env_debug_check("IRQS-OFF", irqs_disabled())
#define lockdep_assert_irqs_enabled()	     env_debug_check("IRQS-ON", !irqs_disabled())
#define lockdep_assert_preemption_disabled() env_debug_check("PINNED-PERCPU", !preemptible())

ENV_DEFINE_BARE_GUARD(preempt, preempt_disable(), preempt_enable())
ENV_DEFINE_BARE_GUARD(irq, local_irq_disable(), local_irq_enable())
ENV_DEFINE_BARE_GUARD(irqsave, local_irq_save(flags), local_irq_restore(flags))

#endif /* _ENV_LINUX_PREEMPT_H */
