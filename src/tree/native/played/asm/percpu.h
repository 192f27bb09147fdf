/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * For loops in which one thread plays several CPUs. Moving %gs takes longer than
 * what they time, so it stays, and only this_cpu_off changes. An operation on a
 * per-CPU variable then loads that first, as it does on most other architectures.
 */
#ifndef _TREE_NATIVE_PLAYED_ASM_PERCPU_H
#define _TREE_NATIVE_PLAYED_ASM_PERCPU_H

#include_next <asm/percpu.h>

#define PLAYS_CPUS 1

/* Nothing interrupts or moves the thread. */
#define layer_pin(n)			  ((void)0)
#define layer_irqs_disabled()		  true
#define layer_set_irqs_disabled(disabled) ((void)(disabled))

#include "../../../overlay/percpu_ops.h"

#endif /* _TREE_NATIVE_PLAYED_ASM_PERCPU_H */
