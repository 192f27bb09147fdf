/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A model of the memory-management code that asks for flushes, on "model/mmu"
 * hardware and for either variant. Each call takes the locks that Linux takes,
 * and flushes and frees in Linux's order. Any task may call on any live mm.
 *
 * @page is below MMU_NR_PAGES, and is a VMA of its own. System calls take the
 * VMA's sleeping lock and then its table's lock; reclaim takes only the second.
 */
#ifndef _TLB_MM_MODEL_H
#define _TLB_MM_MODEL_H

#include <asm/tlbflush.h>

#include <mmu.h>

/* A page fault; with &init_mm, vmap(). Returns 0, -EEXIST or -ENOMEM. */
int mm_map(struct mm_struct *mm, unsigned int page, bool writable);

/* Unmap @page, and flush so many pages @before and @after it too, as when ranges are merged. */
void mm_unmap_amid(struct mm_struct *mm, unsigned int page, unsigned long before,
		   unsigned long after);

/* These flush after dropping the page-table lock, so their wait may be preempted. */
#define mm_unmap(mm, page) mm_unmap_amid(mm, page, 0, 0)
void mm_protect(struct mm_struct *mm, unsigned int page, bool writable);
void mm_remove_table(struct mm_struct *mm); /* and every page under it */

/* Returns 0, or -EEXIST if @to is mapped or is @from. */
int mm_remap(struct mm_struct *mm, unsigned int from, unsigned int to);

/* Unmap one of init_mm's pages. With MM_EVERYTHING @after it, the flush has no range. */
void mm_vunmap_amid(unsigned int page, unsigned long before, unsigned long after);
#define mm_vunmap(page) mm_vunmap_amid(page, 0, 0)
#define MM_EVERYTHING	(~0UL)

struct mm_victim {
	struct mm_struct *mm;
	unsigned int page;
	u8 entry; /* what mm_reclaim_unmap() found */
};

/*
 * Reclaim, in one task: unmap each victim, then free them all. With @batched,
 * the flush of an mm that other CPUs have is left for mm_reclaim_free().
 */
void mm_reclaim_unmap(struct mm_victim *victim, bool batched);
void mm_reclaim_free(const struct mm_victim *victims, unsigned int nr);

#endif /* _TLB_MM_MODEL_H */
