// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reclaim's batched flush, after mm/rmap.c of Linux 6.12.
 *
 * Reclaim clears entries and drops the page-table lock before it flushes. Until
 * then an empty entry may still be cached, so mm->tlb_flush_batched warns
 * whoever takes the lock next. Its low half counts the pages batched, and its
 * high half is what that count was before the last flush of the whole mm.
 */
#include "shootdown.h"

#define FLUSHED_SHIFT	16
#define BATCHED_MASK	0x7fff
#define BATCHED_RESTART (BATCHED_MASK / 2)

bool arch_tlbbatch_should_defer(struct mm_struct *mm)
{
	bool shared = has_other_cpu(mm_cpumask(mm), get_cpu());

	put_cpu();
	return shared;
}

void arch_tlbbatch_add_pending(struct arch_tlbflush_unmap_batch *batch, struct mm_struct *mm,
			       unsigned long uaddr)
{
	/* A CPU that joins the mask after this sees the new generation by itself. */
	inc_mm_tlb_gen(mm);
	cpumask_or(&batch->cpumask, &batch->cpumask, mm_cpumask(mm));
}

static void count_batched_page(atomic_t *batched)
{
	int seen = atomic_read(batched);

	/* Long before the low half overflows, start again at one batched and none flushed. */
	while ((seen & BATCHED_MASK) > BATCHED_RESTART) {
		if (try_cmpxchg(&batched->counter, &seen, 1))
			return;
	}
	atomic_inc(batched);
}

void set_tlb_ubc_flush_pending(struct mm_struct *mm, unsigned long uaddr)
{
	struct tlbflush_unmap_batch *ubc = &current->tlb_ubc;

	arch_tlbbatch_add_pending(&ubc->arch, mm, uaddr);
	ubc->flush_required = true;
	count_batched_page(&mm->tlb_flush_batched);
}

void try_to_unmap_flush(void)
{
	struct tlbflush_unmap_batch *ubc = &current->tlb_ubc;

	if (ubc->flush_required) {
		arch_tlbbatch_flush(&ubc->arch);
		ubc->flush_required = false;
	}
}

void flush_tlb_batched_pending(struct mm_struct *mm)
{
	int seen = atomic_read(&mm->tlb_flush_batched);
	int batched = seen & BATCHED_MASK;

	if (seen >> FLUSHED_SHIFT == batched)
		return;

	flush_tlb_mm(mm);
	/* This fails if a page was batched meanwhile, and the warning stays. */
	try_cmpxchg(&mm->tlb_flush_batched.counter, &seen, batched << FLUSHED_SHIFT | batched);
}
