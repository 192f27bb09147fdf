/* SPDX-License-Identifier: GPL-2.0-only */
/* A function call on many CPUs, in two halves: the series differs in what lies between them. */
#ifndef _TLB_CALL_MANY_H
#define _TLB_CALL_MANY_H

#include <linux/cpumask.h>
#include <linux/smp.h>

typedef bool (*smp_cond_func_t)(unsigned int cpu, void *info);

/* Belongs to whichever task is pinned to the CPU. */
struct call_function_data {
	call_single_data_t __percpu *csd; /* one for each target; NULL until first used */
	struct cpumask cpumask; /* the targets of a pinned wait */
	struct cpumask cpumask_ipi;
};

DECLARE_PER_CPU(struct call_function_data, cfd_data);

/*
 * Queue @func on the other online CPUs of @mask that pass @cond, note them in
 * @targets, and run it here if this CPU qualifies. @mask may be changing.
 * Returns the csds to wait on, or NULL if there is nothing to wait for. The
 * caller is pinned throughout, so that "here" means one CPU.
 */
call_single_data_t __percpu *smp_call_dispatch(const struct cpumask *mask, smp_call_func_t func,
					       void *info, smp_cond_func_t cond,
					       struct cpumask *targets);

/* Uses nothing of the calling CPU's. */
void smp_call_wait(call_single_data_t __percpu *csds, const struct cpumask *targets);

/*
 * Both halves; each variant has its own. @cond may be NULL. Of Linux's modes
 * this is the one that flushes use: include this CPU, and wait.
 */
void smp_call_function_many_cond(const struct cpumask *mask, smp_call_func_t func, void *info,
				 smp_cond_func_t cond);

#endif /* _TLB_CALL_MANY_H */
