/* SPDX-License-Identifier: GPL-2.0-only */
/* The steps of a flush. The variants differ in where the descriptor lives and when they unpin. */
#ifndef _TLB_SHOOTDOWN_H
#define _TLB_SHOOTDOWN_H

#include "call_many.h"
#include "tlb_internal.h"

/* The descriptor of a flush that stays pinned. */
DECLARE_PER_CPU(struct flush_tlb_info, flush_tlb_info);

extern bool kvm_pv_tlb_flush;

/*
 * A full barrier: the page tables are written before it, and the targets are
 * chosen after it. Pairs with the barriers in switch_mm.c. Checked by scenario
 * tlb/weak-switch.
 */
static inline u64 inc_mm_tlb_gen(struct mm_struct *mm)
{
	u64 gen = atomic64_inc_return(&mm->context.tlb_gen);

	tlb_observe(new_generation, mm, gen);
	return gen;
}

/* The caller is pinned. */
static inline void init_flush_tlb_info(struct flush_tlb_info *info, struct mm_struct *mm,
				       unsigned long start, unsigned long end,
				       unsigned int stride_shift, bool freed_tables, u64 gen)
{
	info->mm = mm;
	info->start = start;
	info->end = end;
	info->new_tlb_gen = gen;
	info->initiating_cpu = smp_processor_id();
	info->stride_shift = stride_shift;
	info->freed_tables = freed_tables;
	info->trim_cpumask = false;
	tlb_observe(described, info);
}

/* Take the next generation of @mm for this range. The caller is pinned. */
static inline void describe_mm_flush(struct flush_tlb_info *info, struct mm_struct *mm,
				     unsigned long start, unsigned long end,
				     unsigned int stride_shift, bool freed_tables)
{
	if (end == TLB_FLUSH_ALL || (end - start) >> stride_shift > tlb_single_page_flush_ceiling) {
		start = 0;
		end = TLB_FLUSH_ALL;
	}
	init_flush_tlb_info(info, mm, start, end, stride_shift, freed_tables, inc_mm_tlb_gen(mm));
}

/* A batch's generations were taken as its pages were added. The caller is pinned. */
static inline void describe_batch_flush(struct flush_tlb_info *info)
{
	init_flush_tlb_info(info, NULL, 0, TLB_FLUSH_ALL, 0, false, TLB_GENERATION_INVALID);
}

static inline bool has_other_cpu(const struct cpumask *mask, unsigned int cpu)
{
	return cpumask_any_but(mask, cpu) < nr_cpu_ids;
}

/* The caller has been pinned since it found that no other CPU needs the flush. */
void flush_tlb_this_cpu(struct flush_tlb_info *info);

/* These three pin what they need to. */
void flush_tlb_multi(const struct cpumask *mask, struct flush_tlb_info *info);
void native_flush_tlb_multi(const struct cpumask *mask, struct flush_tlb_info *info);
void kvm_flush_tlb_multi(const struct cpumask *mask, struct flush_tlb_info *info);

/* The caller is pinned, and provides the descriptor. */
void __flush_tlb_kernel_range(struct flush_tlb_info *info, unsigned long start, unsigned long end);

#endif /* _TLB_SHOOTDOWN_H */
