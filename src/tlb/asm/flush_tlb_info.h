/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ASM_X86_FLUSH_TLB_INFO_H
#define _ASM_X86_FLUSH_TLB_INFO_H

#include <linux/cache.h>
#include <linux/types.h>

struct mm_struct;

/*
 * Targets read the descriptor while the initiator writes the stack around it,
 * so it gets a cache line to itself. The cap keeps a kernel that is built for
 * longer lines from paying for them in every caller's frame.
 */
#if SMP_CACHE_BYTES < 64
#define FLUSH_TLB_INFO_ALIGN SMP_CACHE_BYTES
#else
#define FLUSH_TLB_INFO_ALIGN 64
#endif

/**
 * struct flush_tlb_info - one request to flush TLBs
 * @mm: the address space, or NULL for whichever a target has loaded
 * @start: the first address
 * @end: the address after the last, or TLB_FLUSH_ALL
 * @new_tlb_gen: the generation of @mm that this request stands for, or
 *	TLB_GENERATION_INVALID
 * @initiating_cpu: where it was filled in. The initiator may have moved since,
 *	so this is good for statistics only.
 * @stride_shift: log2 of the size of the pages in the range
 * @freed_tables: page tables are going away, so lazy CPUs must act as well
 * @trim_cpumask: also interrupt CPUs that have another mm loaded
 *
 * Targets read the initiator's copy. It must stay alive and unchanged until the
 * last of them has answered.
 */
struct flush_tlb_info {
	struct mm_struct *mm;
	unsigned long start;
	unsigned long end;
	u64 new_tlb_gen;
	unsigned int initiating_cpu;
	u8 stride_shift;
	u8 freed_tables;
	u8 trim_cpumask;
} __aligned(FLUSH_TLB_INFO_ALIGN);

#endif /* _ASM_X86_FLUSH_TLB_INFO_H */
