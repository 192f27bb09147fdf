/* SPDX-License-Identifier: GPL-2.0-only */
/* What Linux's structs hold for the TLB, before and after the series. */
#ifndef _TLB_COMMON_FIELDS_H
#define _TLB_COMMON_FIELDS_H

#include <linux/cache.h>
#include <linux/cpumask.h>

#include <mmu_types.h>
#include <tlb_observer.h>

typedef struct {
	u64 ctx_id; /* never 0, never reused */
	atomic64_t tlb_gen; /* counts the changes that need a flush */
} mm_context_t;

struct arch_tlbflush_unmap_batch {
	struct cpumask cpumask;
};

struct tlbflush_unmap_batch {
	struct arch_tlbflush_unmap_batch arch;
	bool flush_required;
};

/* pgd is an array so that mm->pgd is a pointer, as in Linux. */
#define MM_TLB_FIELDS               \
	mm_context_t context;       \
	atomic_t tlb_flush_batched; \
	pgd_t pgd[1];               \
	cpumask_t cpu_bitmap ____cacheline_aligned;

#define TASK_TLB_COMMON_FIELDS               \
	struct tlbflush_unmap_batch tlb_ubc; \
	TLB_OBSERVER_FIELD(struct flush_watch flush_watch)

#endif /* _TLB_COMMON_FIELDS_H */
