// SPDX-License-Identifier: GPL-2.0-only
/* A CPU's slots, its CR3 and what its hardware holds, compared with each other. */
#include <linux/smp.h>

#include "tlb_invariants.h"
#include "tlb_watch.h"

DEFINE_PER_CPU(struct cpu_watch, cpu_watch);

static bool walks_are_strict;

static const struct mm_struct *mm_of(const pgd_t *pgd)
{
	return (const struct mm_struct *)((const char *)pgd - offsetof(struct mm_struct, pgd));
}

static bool in_mask(unsigned int cpu, const struct mm_struct *mm)
{
	return mm->cpu_bitmap.bits[BIT_WORD(cpu)] & BIT_MASK(cpu);
}

/* How far slot @asid has moved since it was last noted, or 0 if it has changed hands. */
static s32 slot_advance(unsigned int cpu, unsigned int asid)
{
	const struct tlb_context *slot = &per_cpu(cpu_tlbstate, cpu).ctxs[asid];
	const struct cpu_watch *watch = per_cpu_ptr(&cpu_watch, cpu);

	if (watch->slots[asid].ctx_id != (u32)slot->ctx_id)
		return 0;
	return (s32)((u32)slot->tlb_gen - watch->slots[asid].tlb_gen);
}

static void note_slots(unsigned int cpu)
{
	const struct tlb_state *state = per_cpu_ptr(&cpu_tlbstate, cpu);
	struct cpu_watch *watch = per_cpu_ptr(&cpu_watch, cpu);

	for (unsigned int asid = 0; asid < TLB_NR_DYN_ASIDS; asid++) {
		watch->slots[asid].ctx_id = state->ctxs[asid].ctx_id;
		watch->slots[asid].tlb_gen = state->ctxs[asid].tlb_gen;
	}
}

static void check_not_ahead(unsigned int cpu, unsigned int asid, const struct mm_struct *mm)
{
	const struct tlb_context *slot = &per_cpu(cpu_tlbstate, cpu).ctxs[asid];
	u64 mm_gen = mm->context.tlb_gen.counter;

	if (slot->ctx_id == mm->context.ctx_id && slot->tlb_gen > mm_gen)
		env_violation("GEN-BOUNDED",
			      "CPU%u's slot %u is at generation %llu, its mm at %llu", cpu, asid,
			      slot->tlb_gen, mm_gen);
}

static void check_slot(unsigned int cpu, unsigned int asid)
{
	const struct tlb_context *slot = &per_cpu(cpu_tlbstate, cpu).ctxs[asid];
	const struct mmu_tlb *tlb = &per_cpu(mmu_cpu, cpu).tlbs[asid];

	if (slot_advance(cpu, asid) < 0)
		env_violation("GEN-BOUNDED", "CPU%u's slot %u went back to generation %llu", cpu,
			      asid, slot->tlb_gen);

	for (unsigned int i = 0; i < MMU_NR_ENTRIES; i++) {
		unsigned int gen = tlb->removed_gen[i];

		if (gen && gen <= slot->tlb_gen && slot->ctx_id == mm_of(tlb->pgd)->context.ctx_id)
			env_violation(
				"GEN-HONEST",
				"CPU%u's slot %u claims generation %llu but holds what %u removed",
				cpu, asid, slot->tlb_gen, gen);
	}
}

static void check_loaded_mm(unsigned int cpu)
{
	const struct tlb_state *state = per_cpu_ptr(&cpu_tlbstate, cpu);
	const struct mmu_cpu *hw = per_cpu_ptr(&mmu_cpu, cpu);
	const struct mm_struct *mm = mm_of(hw->pgd);

	if (state->loaded_mm != mm || state->loaded_mm_asid != hw->asid ||
	    state->ctxs[hw->asid].ctx_id != mm->context.ctx_id)
		env_violation("STATE-MATCHES-CR3", "CPU%u's CR3, loaded_mm and slot disagree", cpu);
	if (mm != &init_mm && !in_mask(cpu, mm))
		env_violation("MASK-COVERS", "CPU%u is not in the mask of its loaded mm", cpu);
	check_not_ahead(cpu, hw->asid, mm);
}

static void check_reachable(unsigned int cpu)
{
	const struct mmu_cpu *hw = per_cpu_ptr(&mmu_cpu, cpu);
	bool in_switch = per_cpu(cpu_watch, cpu).in_switch;
	bool leaving = in_switch && !in_mask(cpu, mm_of(hw->pgd));
	bool runs_user_code = !in_switch && !per_cpu(cpu_tlbstate_shared, cpu).is_lazy;

	mmu_check_reachable(cpu, (runs_user_code ? MMU_PAGE_BITS : 0) |
					 (walks_are_strict || !leaving ? MMU_TABLE_BIT : 0));
}

void tlb_check_cpu(unsigned int cpu)
{
	const struct cpu_watch *watch = per_cpu_ptr(&cpu_watch, cpu);
	bool online = cpu_online_mask->bits[BIT_WORD(cpu)] & BIT_MASK(cpu);

	if (!online)
		return;
	check_reachable(cpu);
	if (watch->in_switch || watch->in_handler)
		return;

	check_loaded_mm(cpu);
	for (unsigned int asid = 0; asid < TLB_NR_DYN_ASIDS; asid++)
		check_slot(cpu, asid);
}

void tlb_check_all_cpus(void)
{
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		tlb_check_cpu(cpu);
}

void tlb_check_mm(const struct mm_struct *mm)
{
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		/* A slot that changes hands gets its ctx_id before its generation. */
		if (per_cpu(cpu_watch, cpu).in_switch)
			continue;
		for (unsigned int asid = 0; asid < TLB_NR_DYN_ASIDS; asid++)
			check_not_ahead(cpu, asid, mm);
	}
}

void tlb_check_quiescent(void)
{
	tlb_check_all_cpus();
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		if (per_cpu(call_single_queue, cpu).first)
			env_violation("PROGRESS", "CPU%u has a request and no IPI on its way", cpu);
	}
}

static void watch_switch_begin(void)
{
	this_cpu_watch()->in_switch = true;
}

static void watch_switch_end(void)
{
	unsigned int cpu = raw_smp_processor_id();

	this_cpu_watch()->in_switch = false;
	/* Inside a handler, the end of the handler does this. */
	if (this_cpu_watch()->in_handler)
		return;
	tlb_check_cpu(cpu);
	note_slots(cpu);
}

static void watch_handler_begin(const struct flush_tlb_info *info)
{
	this_cpu_watch()->in_handler = true;
	this_cpu_watch()->request_mm = info->mm;
}

static void watch_handler_end(void)
{
	const struct tlb_state *state = raw_cpu_ptr(&cpu_tlbstate);
	struct cpu_watch *watch = this_cpu_watch();
	const struct mm_struct *mm = watch->request_mm;
	unsigned int cpu = raw_smp_processor_id();

	for (unsigned int asid = 0; mm && asid < TLB_NR_DYN_ASIDS; asid++) {
		if (slot_advance(cpu, asid) && state->ctxs[asid].ctx_id != mm->context.ctx_id)
			env_violation("RIGHT-MM",
				      "CPU%u applied one mm's request to another's slot", cpu);
	}
	watch->in_handler = false;
	watch->request_mm = NULL;
	tlb_check_cpu(cpu);
	note_slots(cpu);
}

void tlb_invariants_start(bool strict_walks)
{
	static const struct tlb_observer observer = {
		.flush_begin = watch_flush_begin,
		.new_generation = watch_new_generation,
		.described = watch_described,
		.flush_end = watch_flush_end,
		.call_begin = watch_call_begin,
		.csd_queue = watch_csd_queue,
		.call_wait = watch_call_wait,
		.call_end = watch_call_end,
		.csds_allocated = watch_csds_allocated,
		.csds_freed = watch_csds_freed,
		.csd_taken = watch_csd_taken,
		.csd_func_done = watch_csd_func_done,
		.csd_unlock = watch_csd_unlock,
		.handler_begin = watch_handler_begin,
		.handler_end = watch_handler_end,
		.switch_begin = watch_switch_begin,
		.switch_end = watch_switch_end,
		.rights_revoked = watch_rights_revoked,
		.frame_freed = watch_frame_freed,
		.mm_freed = watch_mm_freed,
	};

	walks_are_strict = strict_walks;
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		note_slots(cpu);
	tlb_observer = &observer;
}
