// SPDX-License-Identifier: GPL-2.0-only
/*
 * When a cached entry stops being allowed. It goes through these stages:
 *
 *  removed	The page tables no longer grant it. It may still be used.
 *  numbered	A flush that covers it has taken a generation. No slot may claim
 *		that generation and keep the entry (GEN-HONEST).
 *  overdue	That flush has returned, or a system call that revoked it has, or
 *		its frame is free (NO-STALE-USE, NO-FREED-WALK).
 *
 * The notes are kept with each cached copy, so overlapping flushes and pages
 * that are mapped again need no special care.
 */
#include "tlb_watch.h"

#define ALL_ENTRIES (MMU_PAGE_BITS | MMU_TABLE_BIT)

struct entry_set {
	unsigned int entries;
	u64 gen;
};

/* Ranges with a larger stride are for huge pages, of which the model has none. */
static unsigned int pages_in_range(const pgd_t *pgd, unsigned long start, unsigned long end,
				   unsigned int stride_shift)
{
	unsigned int pages = 0;

	for (unsigned int page = 0; page < MMU_NR_PAGES; page++) {
		unsigned long addr = mmu_address(pgd, page);

		if (addr >= start && addr < end && stride_shift <= PAGE_SHIFT)
			pages |= BIT(page);
	}
	return end == TLB_FLUSH_ALL ? MMU_PAGE_BITS : pages;
}

void watch_flush_begin(struct mm_struct *mm, unsigned long start, unsigned long end,
		       unsigned int stride_shift, bool freed_tables)
{
	struct flush_watch *flush = &current->flush_watch;

	flush->mm = mm;
	flush->freed_tables = freed_tables;
	/* Any invalidation empties the walk cache. */
	if (mm && start < end)
		flush->covered = pages_in_range(mm->pgd, start, end, stride_shift) | MMU_TABLE_BIT;
}

static bool is_removed(const struct mmu_tlb *tlb, unsigned int index)
{
	u8 cached = tlb->entries[index], now = tlb->pgd->entries[index];

	return cached && cached != now && (cached | PTE_WRITE) != now;
}

static void number_removed(struct mmu_tlb *tlb, const void *arg)
{
	const struct entry_set *set = arg;

	for (unsigned int i = 0; i < MMU_NR_ENTRIES; i++) {
		if (!(set->entries & BIT(i)) || tlb->removed_gen[i] || !is_removed(tlb, i))
			continue;
		if (set->gen > UINT16_MAX)
			env_fatal("LIMIT", "an mm with modelled pages is past 65,535 generations");
		tlb->removed_gen[i] = set->gen;
	}
}

void watch_new_generation(struct mm_struct *mm, u64 gen)
{
	struct flush_watch *flush = &current->flush_watch;
	/* A batch's generation has no range, so only a full flush can get past it. */
	struct entry_set set = { ALL_ENTRIES, gen };

	if (flush->mm == mm) {
		flush->gen = gen;
		set.entries = flush->covered;
	}
	mmu_visit_cached(mm->pgd, number_removed, &set);
}

static void expire_numbered(struct mmu_tlb *tlb, const void *arg)
{
	const struct entry_set *set = arg;

	for (unsigned int i = 0; i < MMU_NR_ENTRIES; i++) {
		if (tlb->removed_gen[i] && tlb->removed_gen[i] <= set->gen)
			tlb->overdue |= set->entries & BIT(i);
	}
}

void watch_flush_end(void)
{
	struct flush_watch *flush = &current->flush_watch;
	struct entry_set set = { flush->covered, flush->gen };

	if (!flush->freed_tables)
		set.entries &= ~MMU_TABLE_BIT;
	if (flush->mm)
		mmu_visit_cached(flush->mm->pgd, expire_numbered, &set);
	*flush = (struct flush_watch){};
}

void watch_rights_revoked(struct mm_struct *mm, unsigned int page, unsigned int rights)
{
	mmu_forbid_page(mm->pgd, page, rights);
}

void watch_frame_freed(struct mm_struct *mm, unsigned int frame)
{
	mmu_forbid_frame(mm->pgd, frame);
}

void watch_mm_freed(struct mm_struct *mm)
{
	mmu_forbid_pgd(mm->pgd);
}
