// SPDX-License-Identifier: GPL-2.0-only
/* The tree's own batching of reclaim's flushes. The linker drops the rest of the file. */
#define TREE_X86_ORDERING
#include <mm/rmap.c>

#include <tree/tlb_tree.h>

bool linux_should_defer(struct mm_struct *mm)
{
	return should_defer_flush(mm, TTU_BATCH_FLUSH);
}

void linux_defer_flush(struct mm_struct *mm, unsigned long addr, bool dirty)
{
	/* Older versions take no end of the range, and the cast lets them ignore it. */
	void (*defer)(struct mm_struct * mm, pte_t pte, unsigned long start,
		      unsigned long end) = (void *)set_tlb_ubc_flush_pending;

	defer(mm, __pte(_PAGE_PRESENT | (dirty ? _PAGE_RW | _PAGE_DIRTY : 0)), addr,
	      addr + PAGE_SIZE);
}

void linux_flush_deferred(void)
{
	try_to_unmap_flush();
}

void linux_flush_deferred_dirty(void)
{
	try_to_unmap_flush_dirty();
}

void linux_flush_batched_pending(struct mm_struct *mm)
{
	flush_tlb_batched_pending(mm);
}
