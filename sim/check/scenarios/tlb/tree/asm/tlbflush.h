/* SPDX-License-Identifier: GPL-2.0-only */
/* What model/mm expects of the TLB code, passed on to a Linux tree. */
#ifndef _CHECK_TLB_TREE_TLBFLUSH_H
#define _CHECK_TLB_TREE_TLBFLUSH_H

#include <linux/spinlock.h>

#include <adapter.h>
#include <mmu.h>
#include <tlb_tree.h>

/* One of Linux's mms, and its modelled page tables. */
struct tlb_space {
	pgd_t pgd[1];
	struct mm_struct *owner;
};

#define MAX_SPACES 6

extern struct tlb_space tlb_spaces[MAX_SPACES];

struct tlb_space *tlb_space_of(const struct mm_struct *owner);

/* Between page tables and their physical address. */
unsigned long tables_address(const pgd_t *pgd);
pgd_t *tables_at(unsigned long address);

/* From here on, an mm is one of those. */
#define mm_struct tlb_space
#define init_mm	  (tlb_spaces[0])

#define flush_tlb_mm_range(mm, ...)	  linux_flush_mm_range((mm)->owner, __VA_ARGS__)
#define flush_tlb_range(mm, ...)	  linux_flush_range((mm)->owner, __VA_ARGS__)
#define flush_tlb_page(mm, addr)	  linux_flush_page((mm)->owner, addr)
#define flush_tlb_kernel_range		  linux_flush_kernel_range
#define arch_tlbbatch_should_defer(mm)	  linux_should_defer((mm)->owner)
#define set_tlb_ubc_flush_pending(mm, at) linux_defer_flush((mm)->owner, at)
#define try_to_unmap_flush		  linux_flush_deferred
#define flush_tlb_batched_pending(mm)	  linux_flush_batched_pending((mm)->owner)

#define tlb_observe(point, mm, ...) __observe_##point((mm)->pgd, __VA_ARGS__)
#define __observe_rights_revoked    mmu_forbid_page
#define __observe_frame_freed	    mmu_forbid_frame

#endif /* _CHECK_TLB_TREE_TLBFLUSH_H */
