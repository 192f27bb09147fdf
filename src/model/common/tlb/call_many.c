// SPDX-License-Identifier: GPL-2.0-only
/* After smp_call_function_many_cond() of Linux 6.12. */
#include <errno.h>

#include <feature.h>

#include "call_many.h"
#include "tlb_common_hooks.h"

DEFINE_PER_CPU_ALIGNED(struct call_function_data, cfd_data);

int smpcfd_prepare_cpu(unsigned int cpu)
{
	struct call_function_data *cfd = per_cpu_ptr(&cfd_data, cpu);

	if (cfd->csd)
		return 0;
	cfd->csd = alloc_percpu(call_single_data_t);
	if (!cfd->csd)
		return -ENOMEM;
	tlb_observe(csds_allocated, cpu);
	return 0;
}

void smpcfd_free_csds(unsigned int cpu)
{
	struct call_function_data *cfd = per_cpu_ptr(&cfd_data, cpu);

	tlb_observe(csds_freed, cpu);
	free_percpu(cfd->csd);
	cfd->csd = NULL;
}

static void count_wait(void)
{
	env_event(TLB_WAIT);
	if (preempt_count())
		env_event(TLB_WAIT_PINNED);
}

/* A flush cannot fail. Without memory for csds, use one on the stack for each target in turn. */
static void call_one_by_one(const struct cpumask *targets, smp_call_func_t func, void *info,
			    smp_cond_func_t cond)
{
	unsigned int cpu;

	for_each_cpu(cpu, targets) {
		if (cond && !cond(cpu, info))
			continue;
		env_event(TLB_IPI);
		count_wait();
		smp_call_function_single(cpu, func, info);
	}
}

static void send_ipis(const struct cpumask *mask)
{
	unsigned int cpu;

	for_each_cpu(cpu, mask) {
		env_event(TLB_IPI);
		send_call_function_single_ipi(cpu);
	}
}

/* Drops from @targets the CPUs that fail @cond. Returns true if any is left. */
static bool queue_requests(struct call_function_data *cfd, struct cpumask *targets,
			   smp_call_func_t func, void *info, smp_cond_func_t cond)
{
	bool queued = false;
	unsigned int cpu;

	cpumask_clear(&cfd->cpumask_ipi);
	for_each_cpu(cpu, targets) {
		call_single_data_t *csd = per_cpu_ptr(cfd->csd, cpu);

		if (cond && !cond(cpu, info)) {
			__cpumask_clear_cpu(cpu, targets);
			continue;
		}

		/* This spins if a task that was preempted here still has a request out. */
		csd_lock(csd, CSD_TYPE_SYNC);
		csd->func = func;
		csd->info = info;
		tlb_observe(csd_queue, csd);
		if (csd_queue(csd, cpu))
			__cpumask_set_cpu(cpu, &cfd->cpumask_ipi);
		queued = true;
	}
	send_ipis(&cfd->cpumask_ipi);
	return queued;
}

call_single_data_t __percpu *smp_call_dispatch(const struct cpumask *mask, smp_call_func_t func,
					       void *info, smp_cond_func_t cond,
					       struct cpumask *targets)
{
	struct call_function_data *cfd = this_cpu_ptr(&cfd_data);
	unsigned int this_cpu = smp_processor_id();
	bool run_local = cpumask_test_cpu(this_cpu, mask);
	call_single_data_t __percpu *csds = NULL;

	/* With interrupts off, two CPUs that call each other would wait for ever. */
	lockdep_assert_irqs_enabled();
	WARN_ON_ONCE(in_interrupt());

	cpumask_and(targets, mask, cpu_online_mask);
	__cpumask_clear_cpu(this_cpu, targets);

	if (unlikely(!cfd->csd) && (cpumask_empty(targets) || smpcfd_prepare_cpu(this_cpu)))
		call_one_by_one(targets, func, info, cond);
	else if (queue_requests(cfd, targets, func, info, cond))
		csds = cfd->csd;

	if (run_local && (!cond || cond(this_cpu, info))) {
		local_irq_disable();
		func(info);
		local_irq_enable();
	}
	return csds;
}

void smp_call_wait(call_single_data_t __percpu *csds, const struct cpumask *targets)
{
	unsigned int cpu;

	count_wait();
	tlb_observe(call_wait);

	/* A csd may be locked again by a later request, but only after ours has run. */
	for_each_cpu(cpu, targets)
		csd_lock_wait(per_cpu_ptr(csds, cpu));
}
