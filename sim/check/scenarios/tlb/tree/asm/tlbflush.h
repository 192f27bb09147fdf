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

#define MAX_SPACES 7

#define HUGE_PAGE_ORDER 9

extern struct tlb_space tlb_spaces[MAX_SPACES];

struct tlb_tree {
	struct tlb_space *temporary;
	u16 options; /* a set of enum tree_option */
	u8 page_order; /* of user pages. The models' addresses are those of small ones. */
	bool victim_is_dirty;
};

extern struct tlb_tree tlb_tree;

#define to_linux(user_address) ((user_address) << tlb_tree.page_order)

struct tlb_space *tlb_space_of(const struct mm_struct *owner);

/* Between page tables and their physical address. */
unsigned long tables_address(const pgd_t *pgd);
pgd_t *tables_at(unsigned long address);

/* From here on, an mm is one of those. */
#define mm_struct tlb_space
#define init_mm	  (tlb_spaces[0])

#define flush_tlb_mm_range(mm, start, end, stride_shift, freed_tables)    \
	linux_flush_mm_range((mm)->owner, to_linux(start), to_linux(end), \
			     (stride_shift) + tlb_tree.page_order, freed_tables)
#define flush_tlb_range(mm, start, end) \
	linux_flush_range((mm)->owner, to_linux(start), to_linux(end))
#define flush_tlb_page(mm, addr)       linux_flush_page((mm)->owner, to_linux(addr))
#define flush_tlb_kernel_range	       linux_flush_kernel_range
#define flush_tlb_all		       linux_flush_all
#define arch_tlbbatch_should_defer(mm) linux_should_defer((mm)->owner)
#define set_tlb_ubc_flush_pending(mm, at) \
	linux_defer_flush((mm)->owner, to_linux(at), tlb_tree.victim_is_dirty)
#define try_to_unmap_flush	      linux_flush_deferred
#define flush_tlb_batched_pending(mm) linux_flush_batched_pending((mm)->owner)

#define tlb_observe(point, mm, ...) __observe_##point((mm)->pgd, __VA_ARGS__)
#define __observe_rights_revoked    mmu_forbid_page
#define __observe_frame_freed	    mmu_forbid_frame

#endif /* _CHECK_TLB_TREE_TLBFLUSH_H */
