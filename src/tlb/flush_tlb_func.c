// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a CPU does with a flush request.
 *
 * Each change to an mm's page tables takes the next generation, and each ASID
 * slot records the generation that it has caught up with. Requests may arrive
 * late, out of order or not at all, so a request is only a reason to look: the
 * CPU always catches up with the mm itself, and claims no more than it flushed
 * (GEN-HONEST).
 */
#include "tlb_internal.h"

/* The range is enough only if it is the one change that the slot has missed. */
static bool range_is_enough(const struct flush_tlb_info *f, u64 slot_gen, u64 mm_gen)
{
	return f->end != TLB_FLUSH_ALL && f->new_tlb_gen == slot_gen + 1 &&
	       f->new_tlb_gen == mm_gen;
}

static unsigned long invalidate_range(const struct flush_tlb_info *f)
{
	unsigned long start = f->start, size = f->end - start;
	unsigned int shift = f->stride_shift;

	for (unsigned long offset = 0; offset < size; offset += 1UL << shift)
		flush_tlb_one_user(start + offset);
	return size >> shift;
}

/* Returns the number of pages invalidated, or TLB_FLUSH_ALL. */
static unsigned long catch_up(struct tlb_context *slot, struct mm_struct *mm,
			      const struct flush_tlb_info *f, bool local)
{
	/* Read before flushing: a change that comes later is not covered. */
	u64 mm_gen = atomic64_read(&mm->context.tlb_gen);
	unsigned long pages = TLB_FLUSH_ALL;

	if (unlikely(slot->tlb_gen == mm_gen))
		return 0;

	WARN_ON_ONCE(slot->tlb_gen > mm_gen || f->new_tlb_gen > mm_gen);

	if (range_is_enough(f, slot->tlb_gen, mm_gen)) {
		pages = invalidate_range(f);
		if (local)
			count_vm_tlb_events(NR_TLB_LOCAL_FLUSH_ONE, pages);
	} else {
		flush_tlb_local();
		if (local)
			count_vm_tlb_event(NR_TLB_LOCAL_FLUSH_ALL);
	}
	slot->tlb_gen = mm_gen;
	return pages;
}

static enum tlb_flush_reason flush_reason(const struct flush_tlb_info *f, bool local)
{
	if (!local)
		return TLB_REMOTE_SHOOTDOWN;
	return f->mm ? TLB_LOCAL_MM_SHOOTDOWN : TLB_LOCAL_SHOOTDOWN;
}

/**
 * flush_tlb_func - bring this CPU's loaded ASID up to date
 * @info: the initiator's struct flush_tlb_info
 *
 * Context: interrupts off, in an IPI or called by the initiator.
 */
void flush_tlb_func(void *info)
{
	struct mm_struct *mm = this_cpu_read(cpu_tlbstate.loaded_mm);
	struct tlb_state *state = this_cpu_ptr(&cpu_tlbstate);
	struct tlb_context *slot = &state->ctxs[state->loaded_mm_asid];
	const struct flush_tlb_info *f = info;
	bool local = f->initiating_cpu == smp_processor_id();
	unsigned long pages;

	VM_WARN_ON(!irqs_disabled());

	if (!local) {
		inc_irq_stat(irq_tlb_count);
		count_vm_tlb_event(NR_TLB_REMOTE_FLUSH_RECEIVED);
	}

	/*
	 * RIGHT-MM. The initiating CPU is no exception: the initiator may have
	 * left it, and it may have loaded another mm since.
	 */
	if (f->mm && f->mm != mm)
		return;
	if (unlikely(mm == &init_mm))
		return;

	VM_WARN_ON(slot->ctx_id != mm->context.ctx_id);

	/*
	 * Leaving the mm stops speculative walks of its tables, and further
	 * IPIs too. The slot keeps its old generation, so a return flushes it.
	 */
	if (this_cpu_read(cpu_tlbstate_shared.is_lazy)) {
		switch_mm_irqs_off(NULL, &init_mm, NULL);
		return;
	}

	/* Already covered. This spares a read of the mm's contended counter. */
	if (unlikely(f->new_tlb_gen != TLB_GENERATION_INVALID && f->new_tlb_gen <= slot->tlb_gen))
		return;

	pages = catch_up(slot, mm, f, local);
	trace_tlb_flush(flush_reason(f, local), pages);
}
