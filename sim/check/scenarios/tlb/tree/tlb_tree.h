/* SPDX-License-Identifier: GPL-2.0-only */
/* Between a Linux tree's side, src/tree/tlb, and the models, which cannot see each other's types. */
#ifndef _CHECK_TLB_TLB_TREE_H
#define _CHECK_TLB_TLB_TREE_H

#include <linux/types.h>

struct mm_struct;

/* Linux's side. The flushes are those of asm/tlbflush.h, and reclaim is mm/rmap.c's. */

void linux_flush_mm_range(struct mm_struct *mm, unsigned long start, unsigned long end,
			  unsigned int stride_shift, bool freed_tables);
void linux_flush_range(struct mm_struct *mm, unsigned long start, unsigned long end);
void linux_flush_page(struct mm_struct *mm, unsigned long addr);
void linux_flush_kernel_range(unsigned long start, unsigned long end);

bool linux_should_defer(struct mm_struct *mm);
void linux_defer_flush(struct mm_struct *mm, unsigned long addr);
void linux_flush_deferred(void);
void linux_flush_batched_pending(struct mm_struct *mm);

void linux_hold(struct mm_struct *mm);
void linux_leave_mm(void);
void linux_let_time_pass(void);

/* Short-lived processes run on this CPU, until only @asids slots are older than theirs. */
void linux_use_up_asids(unsigned int asids);

/* As if enough CPUs had been running @mm. With @wraps, all other numbers have had their turn. */
void linux_use_global_asid(struct mm_struct *mm, bool wraps);

unsigned long linux_ceiling(void);
bool linux_is_leaving(unsigned int cpu, struct mm_struct *mm);

extern const bool linux_has_broadcast, linux_can_use_global_asid;

/* The models' side. */

extern bool hw_has_invlpgb;

/* Returns the physical address of new, empty page tables. The kernel's come first. */
unsigned long hw_alloc_tables(struct mm_struct *mm);
void hw_free_tables(struct mm_struct *mm);

/* This CPU is powered up, on the kernel's tables. */
void hw_reset(void);

/* Instructions, with the arguments of Linux's wrappers. */
unsigned long hw_read_cr3(void);
void hw_write_cr3(unsigned long value);
void hw_invlpg(unsigned long addr);
void hw_invpcid(unsigned long pcid, unsigned long addr, unsigned long type);
void hw_invlpgb(unsigned long asid, unsigned long pcid, unsigned long addr, u16 nr_pages,
		unsigned int huge, u8 flags);
void hw_tlbsync(void);

#endif /* _CHECK_TLB_TLB_TREE_H */
