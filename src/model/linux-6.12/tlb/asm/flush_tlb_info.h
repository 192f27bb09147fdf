/* SPDX-License-Identifier: GPL-2.0-only */
/* Linux 6.12's descriptor of a flush. There the per-CPU variable has the alignment. */
#ifndef _BASELINE_FLUSH_TLB_INFO_H
#define _BASELINE_FLUSH_TLB_INFO_H

#include <linux/cache.h>
#include <linux/types.h>

struct mm_struct;

struct flush_tlb_info {
	struct mm_struct *mm;
	unsigned long start, end;
	u64 new_tlb_gen;
	unsigned int initiating_cpu;
	u8 stride_shift, freed_tables, trim_cpumask;
} __aligned(64);

#endif /* _BASELINE_FLUSH_TLB_INFO_H */
