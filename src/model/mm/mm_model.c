// SPDX-License-Identifier: GPL-2.0-only
/* After mm/memory.c, mm/mprotect.c, mm/mremap.c, mm/rmap.c and mm/mmu_gather.c of Linux 6.12. */
#include <errno.h>

#include <linux/mutex.h>

#include "mm_model.h"

#define lock_vma(mm, page)   mutex_lock(&(mm)->pgd->vma_locks[page])
#define unlock_vma(mm, page) mutex_unlock(&(mm)->pgd->vma_locks[page])
#define lock_table(mm)	     raw_spin_lock(&(mm)->pgd->ptl)
#define unlock_table(mm)     raw_spin_unlock(&(mm)->pgd->ptl)

/* Returns the old entry. */
static u8 replace_entry(struct mm_struct *mm, unsigned int index, u8 entry)
{
	lockdep_assert_held(&mm->pgd->ptl);
	return mmu_set_entry(mm->pgd, index, entry);
}

static void free_frame_of(struct mm_struct *mm, u8 entry)
{
	if (!entry)
		return;
	tlb_observe(frame_freed, mm, pte_frame(entry));
	mmu_free_frame(mm->pgd, pte_frame(entry));
}

/* For a system call, whose caller counts on a flush even if reclaim cleared the entry first. */
static void lock_table_to_revoke(struct mm_struct *mm)
{
	lock_table(mm);
	flush_tlb_batched_pending(mm);
}

/* The system call returns, and promises that nobody has @rights to the page. */
static void finish_revoking(struct mm_struct *mm, unsigned int page, unsigned int rights)
{
	tlb_observe(rights_revoked, mm, page, rights);
	unlock_vma(mm, page);
}

static int populate(struct mm_struct *mm, unsigned int index, bool writable)
{
	int frame;

	if (mm->pgd->entries[index])
		return -EEXIST;
	frame = mmu_alloc_frame(mm->pgd);
	if (frame < 0)
		return frame;
	replace_entry(mm, index,
		      frame << PTE_FRAME_SHIFT | (writable ? PTE_WRITE : 0) | PTE_PRESENT);
	return 0;
}

int mm_map(struct mm_struct *mm, unsigned int page, bool writable)
{
	int err;

	lock_vma(mm, page);
	lock_table(mm);
	err = populate(mm, MMU_TABLE, true);
	if (err != -ENOMEM)
		err = populate(mm, page, writable);
	unlock_table(mm);
	unlock_vma(mm, page);
	return err;
}

void mm_unmap_span(struct mm_struct *mm, unsigned int page, unsigned long span)
{
	unsigned long end = mmu_address(mm->pgd, page + 1);
	u8 old;

	lock_vma(mm, page);
	lock_table_to_revoke(mm);
	old = replace_entry(mm, page, 0);
	unlock_table(mm);

	if (old)
		flush_tlb_mm_range(mm, end - span * PAGE_SIZE, end, PAGE_SHIFT, false);
	free_frame_of(mm, old);
	finish_revoking(mm, page, PTE_PRESENT);
}

void mm_protect(struct mm_struct *mm, unsigned int page, bool writable)
{
	u8 old;

	lock_vma(mm, page);
	lock_table_to_revoke(mm);
	old = mm->pgd->entries[page];
	if (old)
		replace_entry(mm, page, writable ? old | PTE_WRITE : old & ~PTE_WRITE);
	unlock_table(mm);

	/* A cached entry with too few rights only costs a fault. */
	if (writable) {
		unlock_vma(mm, page);
		return;
	}
	if (old & PTE_WRITE)
		flush_tlb_page(mm, mmu_address(mm->pgd, page));
	finish_revoking(mm, page, PTE_WRITE);
}

void mm_remove_table(struct mm_struct *mm)
{
	u8 old[MMU_NR_ENTRIES];

	for (unsigned int page = 0; page < MMU_NR_PAGES; page++)
		lock_vma(mm, page);

	lock_table_to_revoke(mm);
	for (unsigned int i = 0; i < MMU_NR_ENTRIES; i++)
		old[i] = mm->pgd->entries[i] ? replace_entry(mm, i, 0) : 0;
	unlock_table(mm);

	if (old[MMU_TABLE])
		flush_tlb_range(mm, mmu_address(mm->pgd, 0), mmu_address(mm->pgd, MMU_NR_PAGES));
	for (unsigned int i = 0; i < MMU_NR_ENTRIES; i++)
		free_frame_of(mm, old[i]);

	for (unsigned int page = 0; page < MMU_NR_PAGES; page++)
		finish_revoking(mm, page, PTE_PRESENT);
}

static int move_entry(struct mm_struct *mm, unsigned int from, unsigned int to)
{
	unsigned long addr = mmu_address(mm->pgd, from);
	int err = 0;

	lock_table_to_revoke(mm);
	if (mm->pgd->entries[to]) {
		err = -EEXIST;
	} else if (mm->pgd->entries[from]) {
		replace_entry(mm, to, replace_entry(mm, from, 0));
		/* Once unlocked, the page can be freed by somebody who flushes only @to. */
		flush_tlb_range(mm, addr, addr + PAGE_SIZE);
	}
	unlock_table(mm);
	return err;
}

int mm_remap(struct mm_struct *mm, unsigned int from, unsigned int to)
{
	int err;

	if (from == to)
		return -EEXIST;

	lock_vma(mm, from < to ? from : to);
	lock_vma(mm, from < to ? to : from);
	err = move_entry(mm, from, to);
	unlock_vma(mm, to);
	if (err)
		unlock_vma(mm, from);
	else
		finish_revoking(mm, from, PTE_PRESENT);
	return err;
}

void mm_vunmap_span(unsigned int page, unsigned long span)
{
	unsigned long end = mmu_address(init_mm.pgd, page + 1);
	u8 old;

	lock_vma(&init_mm, page);
	lock_table(&init_mm);
	old = replace_entry(&init_mm, page, 0);
	unlock_table(&init_mm);

	flush_tlb_kernel_range(end - span * PAGE_SIZE, end);
	free_frame_of(&init_mm, old);
	finish_revoking(&init_mm, page, PTE_PRESENT);
}

void mm_reclaim_unmap(struct mm_victim *victim, bool batched)
{
	struct mm_struct *mm = victim->mm;
	unsigned long addr = mmu_address(mm->pgd, victim->page);

	lock_table(mm);
	victim->entry = replace_entry(mm, victim->page, 0);
	if (victim->entry && batched && arch_tlbbatch_should_defer(mm))
		set_tlb_ubc_flush_pending(mm, addr);
	else if (victim->entry)
		flush_tlb_page(mm, addr);
	unlock_table(mm);
}

void mm_reclaim_free(const struct mm_victim *victims, unsigned int nr)
{
	try_to_unmap_flush();
	for (unsigned int i = 0; i < nr; i++)
		free_frame_of(victims[i].mm, victims[i].entry);
}
