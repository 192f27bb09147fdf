// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a CPU of Linux 6.12 does with a flush request. It stands apart from
 * src/tlb/flush_tlb_func.c so that an edit there leaves the baseline as it is.
 */
#include <tlb_internal.h>

/* A pinned initiator calls this only for the mm that it has loaded. */
static bool concerns_this_cpu(const struct flush_tlb_info *f, struct mm_struct *loaded, bool local)
{
	return loaded != &init_mm && (local || !f->mm || f->mm == loaded);
}

/* Returns the number of pages invalidated, or TLB_FLUSH_ALL. */
static unsigned long invalidate(const struct flush_tlb_info *f, u64 have, u64 want)
{
	bool one_behind = want == have + 1 && f->new_tlb_gen == want;
	unsigned long pages = (f->end - f->start) >> f->stride_shift;

	if (f->end == TLB_FLUSH_ALL || !one_behind) {
		flush_tlb_local();
		return TLB_FLUSH_ALL;
	}
	for (unsigned long addr = f->start; addr < f->end; addr += 1UL << f->stride_shift)
		flush_tlb_one_user(addr);
	return pages;
}

void flush_tlb_func(void *info)
{
	struct tlb_state *state = this_cpu_ptr(&cpu_tlbstate);
	struct mm_struct *loaded = state->loaded_mm;
	u64 *have = &state->ctxs[state->loaded_mm_asid].tlb_gen, want;
	const struct flush_tlb_info *f = info;
	bool local = f->initiating_cpu == smp_processor_id();

	if (!concerns_this_cpu(f, loaded, local))
		return;
	if (this_cpu_read(cpu_tlbstate_shared.is_lazy)) {
		switch_mm_irqs_off(NULL, &init_mm, NULL);
		return;
	}
	if (f->new_tlb_gen != TLB_GENERATION_INVALID && f->new_tlb_gen <= *have)
		return;

	want = atomic64_read(&loaded->context.tlb_gen);
	if (want == *have)
		return;
	trace_tlb_flush(local ? TLB_LOCAL_SHOOTDOWN : TLB_REMOTE_SHOOTDOWN,
			invalidate(f, *have, want));
	*have = want;
}
