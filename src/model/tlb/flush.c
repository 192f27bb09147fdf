// SPDX-License-Identifier: GPL-2.0-only
/*
 * TLB shootdown with a preemptible wait. A flush has two pinned sections:
 *
 *  1. Take a generation, fill in the descriptor, and see whether another CPU
 *     has the mm. If none has, flush here and finish.
 *  2. Queue the requests on this CPU's csds, send the IPIs, and flush here.
 *
 * After each, the task may be preempted and may resume on any CPU. So what
 * outlives a section belongs to the task: the descriptor is on its stack
 * (INFO-STABLE), the CPUs to wait for are in its own mask, and it remembers
 * whose csds it used (ACK-BEFORE-RETURN).
 */
#include <shootdown.h>

/* A per-CPU descriptor would be overwritten by the next task to flush. */
#define wait_is_preemptible() (env_feat(TLB_PREEMPTIBLE_WAIT) && env_feat(TLB_STACK_DESCRIPTOR))

void smp_call_function_many_cond(const struct cpumask *mask, smp_call_func_t func, void *info,
				 smp_cond_func_t cond)
{
	struct cpumask *targets = &current->ipi_mask;
	call_single_data_t __percpu *csds;

	tlb_observe(call_begin, func, info);
	preempt_disable();
	csds = smp_call_dispatch(mask, func, info, cond, targets);

	if (wait_is_preemptible())
		preempt_enable();
	if (csds)
		smp_call_wait(csds, targets);
	if (!wait_is_preemptible())
		preempt_enable();
	tlb_observe(call_end);
}

static struct flush_tlb_info *choose_descriptor(struct flush_tlb_info *on_stack)
{
	return env_feat(TLB_STACK_DESCRIPTOR) ? on_stack : this_cpu_ptr(&flush_tlb_info);
}

static void put_cpu_and_flush(const struct cpumask *mask, struct flush_tlb_info *info)
{
	if (wait_is_preemptible()) {
		put_cpu();
		flush_tlb_multi(mask, info);
	} else {
		flush_tlb_multi(mask, info);
		put_cpu();
	}
}

void flush_tlb_mm_range(struct mm_struct *mm, unsigned long start, unsigned long end,
			unsigned int stride_shift, bool freed_tables)
{
	struct flush_tlb_info on_stack, *info;
	unsigned int cpu;

	tlb_observe(flush_begin, mm, start, end, stride_shift, freed_tables);
	cpu = get_cpu();
	info = choose_descriptor(&on_stack);
	describe_mm_flush(info, mm, start, end, stride_shift, freed_tables);

	if (has_other_cpu(mm_cpumask(mm), cpu)) {
		put_cpu_and_flush(mm_cpumask(mm), info);
	} else {
		if (this_cpu_read(cpu_tlbstate.loaded_mm) == mm)
			flush_tlb_this_cpu(info);
		put_cpu();
	}
	tlb_observe(flush_end);
}

void arch_tlbbatch_flush(struct arch_tlbflush_unmap_batch *batch)
{
	struct flush_tlb_info on_stack, *info;
	unsigned int cpu;

	tlb_observe(flush_begin, NULL, 0, 0, 0, false);
	cpu = get_cpu();
	info = choose_descriptor(&on_stack);
	describe_batch_flush(info);

	if (has_other_cpu(&batch->cpumask, cpu)) {
		put_cpu_and_flush(&batch->cpumask, info);
	} else {
		if (cpumask_test_cpu(cpu, &batch->cpumask))
			flush_tlb_this_cpu(info);
		put_cpu();
	}
	cpumask_clear(&batch->cpumask);
	tlb_observe(flush_end);
}

/* The series leaves this one pinned. */
void flush_tlb_kernel_range(unsigned long start, unsigned long end)
{
	struct flush_tlb_info on_stack;

	preempt_disable();
	__flush_tlb_kernel_range(choose_descriptor(&on_stack), start, end);
	preempt_enable();
}
