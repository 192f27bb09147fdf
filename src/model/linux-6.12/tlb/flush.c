// SPDX-License-Identifier: GPL-2.0-only
/*
 * TLB shootdown as in Linux 6.12. The descriptor and the mask of CPUs to wait
 * for are per CPU, so a flush is pinned until its last target has answered.
 */
#include <shootdown.h>

/* The pinning is that of on_each_cpu_cond_mask(), through which 6.12's flushes come. */
void smp_call_function_many_cond(const struct cpumask *mask, smp_call_func_t func, void *info,
				 smp_cond_func_t cond)
{
	call_single_data_t __percpu *csds;
	struct cpumask *targets;

	tlb_observe(call_begin, func, info);
	preempt_disable();
	targets = &this_cpu_ptr(&cfd_data)->cpumask;
	csds = smp_call_dispatch(mask, func, info, cond, targets);
	if (csds)
		smp_call_wait(csds, targets);
	tlb_observe(call_end);
	preempt_enable();
}

void flush_tlb_mm_range(struct mm_struct *mm, unsigned long start, unsigned long end,
			unsigned int stride_shift, bool freed_tables)
{
	unsigned int cpu = get_cpu();
	struct flush_tlb_info *info = this_cpu_ptr(&flush_tlb_info);

	tlb_observe(flush_begin, mm, start, end, stride_shift, freed_tables);
	describe_mm_flush(info, mm, start, end, stride_shift, freed_tables);
	if (has_other_cpu(mm_cpumask(mm), cpu))
		flush_tlb_multi(mm_cpumask(mm), info);
	else if (this_cpu_read(cpu_tlbstate.loaded_mm) == mm)
		flush_tlb_this_cpu(info);
	tlb_observe(flush_end);
	put_cpu();
}

void arch_tlbbatch_flush(struct arch_tlbflush_unmap_batch *batch)
{
	unsigned int cpu = get_cpu();
	struct flush_tlb_info *info = this_cpu_ptr(&flush_tlb_info);

	tlb_observe(flush_begin, NULL, 0, 0, 0, false);
	describe_batch_flush(info);
	if (has_other_cpu(&batch->cpumask, cpu))
		flush_tlb_multi(&batch->cpumask, info);
	else if (cpumask_test_cpu(cpu, &batch->cpumask))
		flush_tlb_this_cpu(info);
	cpumask_clear(&batch->cpumask);
	tlb_observe(flush_end);
	put_cpu();
}

void flush_tlb_kernel_range(unsigned long start, unsigned long end)
{
	preempt_disable();
	__flush_tlb_kernel_range(this_cpu_ptr(&flush_tlb_info), start, end);
	preempt_enable();
}
