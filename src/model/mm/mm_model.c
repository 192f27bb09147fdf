// SPDX-License-Identifier: GPL-2.0-only
/* After mm/memory.c, mm/mprotect.c, mm/mremap.c, mm/rmap.c and mm/mmu_gather.c of Linux 6.12. */
#include <errno.h>

#include <linux/minmax.h>
#include <linux/mutex.h>

#include "mm_model.h"

#define lock_vma(mm, page)   mutex_lock(&(mm)->pgd->vma_locks[page])
#define unlock_vma(mm, page) mutex_unlock(&(mm)->pgd->vma_locks[page])

/* The locks of the tables that hold the pages from @first to @last. */
static void lock_tables(struct mm_struct *mm, unsigned int first, unsigned int last)
{
	raw_spin_lock(pte_lockptr(mm->pgd, first));
	if (pte_lockptr(mm->pgd, last) != pte_lockptr(mm->pgd, first))
		raw_spin_lock(pte_lockptr(mm->pgd, last));
}

static void unlock_tables(struct mm_struct *mm, unsigned int first, unsigned int last)
{
	if (pte_lockptr(mm->pgd, last) != pte_lockptr(mm->pgd, first))
		raw_spin_unlock(pte_lockptr(mm->pgd, last));
	raw_spin_unlock(pte_lockptr(mm->pgd, first));
}

#define lock_table(mm, page)   lock_tables(mm, page, page)
#define unlock_table(mm, page) unlock_tables(mm, page, page)

/* Returns the old entry. */
static u8 replace_entry(struct mm_struct *mm, unsigned int index, u8 entry)
{
	lockdep_assert_held(pte_lockptr(mm->pgd, index));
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
static void lock_tables_to_revoke(struct mm_struct *mm, unsigned int first, unsigned int last)
{
	lock_tables(mm, first, last);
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
	lock_tables(mm, 0, page);
	err = populate(mm, MMU_TABLE, true);
	if (err != -ENOMEM)
		err = populate(mm, page, writable);
	unlock_tables(mm, 0, page);
	unlock_vma(mm, page);
	return err;
}

void mm_unmap_amid(struct mm_struct *mm, unsigned int page, unsigned long before,
		   unsigned long after)
{
	unsigned long addr = mmu_address(mm->pgd, page);
	u8 old;

	lock_vma(mm, page);
	lock_tables_to_revoke(mm, page, page);
	old = replace_entry(mm, page, 0);
	unlock_table(mm, page);

	if (old)
		flush_tlb_mm_range(mm, addr - before * PAGE_SIZE, addr + (after + 1) * PAGE_SIZE,
				   PAGE_SHIFT, false);
	free_frame_of(mm, old);
	finish_revoking(mm, page, PTE_PRESENT);
}

void mm_protect(struct mm_struct *mm, unsigned int page, bool writable)
{
	u8 old;

	lock_vma(mm, page);
	lock_tables_to_revoke(mm, page, page);
	old = mm->pgd->entries[page];
	if (old)
		replace_entry(mm, page, writable ? old | PTE_WRITE : old & ~PTE_WRITE);
	unlock_table(mm, page);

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

	lock_tables_to_revoke(mm, 0, MMU_NR_PAGES - 1);
	for (unsigned int i = 0; i < MMU_NR_ENTRIES; i++)
		old[i] = mm->pgd->entries[i] ? replace_entry(mm, i, 0) : 0;
	unlock_tables(mm, 0, MMU_NR_PAGES - 1);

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

	lock_tables_to_revoke(mm, min(from, to), max(from, to));
	if (mm->pgd->entries[to]) {
		err = -EEXIST;
	} else if (mm->pgd->entries[from]) {
		replace_entry(mm, to, replace_entry(mm, from, 0));
		/* Once unlocked, the page can be freed by somebody who flushes only @to. */
		flush_tlb_range(mm, addr, addr + PAGE_SIZE);
	}
	unlock_tables(mm, min(from, to), max(from, to));
	return err;
}

int mm_remap(struct mm_struct *mm, unsigned int from, unsigned int to)
{
	int err;

	if (from == to)
		return -EEXIST;

	lock_vma(mm, min(from, to));
	lock_vma(mm, max(from, to));
	err = move_entry(mm, from, to);
	unlock_vma(mm, to);
	if (err)
		unlock_vma(mm, from);
	else
		finish_revoking(mm, from, PTE_PRESENT);
	return err;
}

void mm_vunmap_amid(unsigned int page, unsigned long before, unsigned long after)
{
	unsigned long addr = mmu_address(init_mm.pgd, page);
	u8 old;

	lock_vma(&init_mm, page);
	lock_table(&init_mm, page);
	old = replace_entry(&init_mm, page, 0);
	unlock_table(&init_mm, page);

	if (after == MM_EVERYTHING)
		flush_tlb_all();
	else
		flush_tlb_kernel_range(addr - before * PAGE_SIZE, addr + (after + 1) * PAGE_SIZE);
	free_frame_of(&init_mm, old);
	finish_revoking(&init_mm, page, PTE_PRESENT);
}

void mm_reclaim_unmap(struct mm_victim *victim, bool batched)
{
	struct mm_struct *mm = victim->mm;
	unsigned long addr = mmu_address(mm->pgd, victim->page);

	lock_table(mm, victim->page);
	victim->entry = replace_entry(mm, victim->page, 0);
	if (victim->entry && batched && arch_tlbbatch_should_defer(mm))
		set_tlb_ubc_flush_pending(mm, addr);
	else if (victim->entry)
		flush_tlb_page(mm, addr);
	unlock_table(mm, victim->page);
}

void mm_reclaim_free(const struct mm_victim *victims, unsigned int nr)
{
	try_to_unmap_flush();
	for (unsigned int i = 0; i < nr; i++)
		free_frame_of(victims[i].mm, victims[i].entry);
}
