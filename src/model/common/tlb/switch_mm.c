// SPDX-License-Identifier: GPL-2.0-only
/*
 * Address-space switches and ASID slots, after arch/x86/mm/tlb.c of Linux 6.12.
 *
 * A flusher writes the page tables and tlb_gen, then reads mm_cpumask,
 * loaded_mm and is_lazy. A switcher writes those three, then reads tlb_gen.
 * Each has a full barrier in between, so the flusher sends an IPI or the
 * switcher sees the new generation. An IPI waits for the end of the switch.
 */
#include <errno.h>

#include "shootdown.h"
#include "tlb_common_hooks.h"

DEFINE_PER_CPU_ALIGNED(struct tlb_state, cpu_tlbstate);
DEFINE_PER_CPU_ALIGNED(struct tlb_state_shared, cpu_tlbstate_shared);

static atomic64_t last_mm_ctx_id;
static unsigned int nr_asids;

#define tlb_nr_asids() (LAYER_FEATURES_VARY ? nr_asids : TLB_NR_DYN_ASIDS)

static void load_mm_cr3(struct mm_struct *mm, u16 asid, bool flush)
{
	struct cr3 cr3 = { mm->pgd, asid };

	write_cr3(cr3, flush);
}

static void load_and_flush(struct tlb_state *state, struct mm_struct *mm, u16 asid, u64 gen)
{
	state->ctxs[asid].ctx_id = mm->context.ctx_id;
	state->ctxs[asid].tlb_gen = gen;
	load_mm_cr3(mm, asid, true);
	env_event(TLB_SWITCH_FULL);
}

/* Returns true if *@asid may hold translations that generation @gen of @mm does not have. */
static bool choose_new_asid(struct tlb_state *state, struct mm_struct *mm, u64 gen, u16 *asid)
{
	for (unsigned int i = 0; i < tlb_nr_asids(); i++) {
		if (state->ctxs[i].ctx_id == mm->context.ctx_id) {
			*asid = i;
			return state->ctxs[i].tlb_gen < gen;
		}
	}

	*asid = state->next_asid < tlb_nr_asids() ? state->next_asid : 0;
	state->next_asid = *asid + 1;
	return true;
}

/* Flushers have been skipping this CPU. */
static void leave_lazy_mode(struct tlb_state *state, struct mm_struct *mm)
{
	u16 asid = state->loaded_mm_asid;
	u64 gen;

	/*
	 * Clear is_lazy before reading tlb_gen. Pairs with inc_mm_tlb_gen().
	 * Checked by scenario tlb/weak-switch.
	 */
	smp_mb();
	gen = atomic64_read(&mm->context.tlb_gen);
	if (state->ctxs[asid].tlb_gen != gen)
		load_and_flush(state, mm, asid, gen);
}

static void change_mm(struct tlb_state *state, struct mm_struct *prev, struct mm_struct *next)
{
	unsigned int cpu = smp_processor_id();
	u16 asid;
	u64 gen;

	/* From before tlb_gen is read, a flusher of @next must not filter this CPU out. */
	this_cpu_write(cpu_tlbstate.loaded_mm, LOADED_MM_SWITCHING);

	if (prev != &init_mm)
		cpumask_clear_cpu(cpu, mm_cpumask(prev));
	if (next != &init_mm) {
		cpumask_set_cpu(cpu, mm_cpumask(next));
		/*
		 * Store the marker and the bit before reading tlb_gen. On x86 the
		 * locked instruction does that. Pairs with inc_mm_tlb_gen().
		 * Checked by scenario tlb/weak-switch.
		 */
		smp_mb__after_atomic();
	}
	gen = atomic64_read(&next->context.tlb_gen);

	if (choose_new_asid(state, next, gen, &asid)) {
		load_and_flush(state, next, asid, gen);
	} else {
		load_mm_cr3(next, asid, false);
		env_event(TLB_SWITCH_KEPT);
	}

	this_cpu_write(cpu_tlbstate.loaded_mm, next);
	state->loaded_mm_asid = asid;
}

void switch_mm_irqs_off(struct mm_struct *unused, struct mm_struct *next, struct task_struct *tsk)
{
	struct mm_struct *prev = this_cpu_read(cpu_tlbstate.loaded_mm);
	bool was_lazy = this_cpu_read(cpu_tlbstate_shared.is_lazy);
	struct tlb_state *state = this_cpu_ptr(&cpu_tlbstate);

	lockdep_assert_irqs_disabled();
	tlb_observe(switch_begin);

	/* Flushers read this line, so do not dirty it for nothing. */
	if (was_lazy)
		this_cpu_write(cpu_tlbstate_shared.is_lazy, false);

	if (prev != next)
		change_mm(state, prev, next);
	else if (was_lazy)
		leave_lazy_mode(state, next);

	tlb_observe(switch_end);
}

void leave_mm(void)
{
	unsigned long flags;

	local_irq_save(flags);
	if (this_cpu_read(cpu_tlbstate.loaded_mm) != &init_mm) {
		WARN_ON_ONCE(!this_cpu_read(cpu_tlbstate_shared.is_lazy));
		switch_mm_irqs_off(NULL, &init_mm, NULL);
	}
	local_irq_restore(flags);
}

/* A CPU that was offline has missed kernel flushes, so it starts with nothing. */
void initialize_tlbstate_and_flush(void)
{
	struct tlb_state *state = this_cpu_ptr(&cpu_tlbstate);

	tlb_observe(switch_begin);
	for (unsigned int i = 0; i < TLB_NR_DYN_ASIDS; i++) {
		state->ctxs[i].ctx_id = i ? 0 : init_mm.context.ctx_id;
		state->ctxs[i].tlb_gen = 0;
	}
	state->loaded_mm_asid = 0;
	state->next_asid = 1;
	this_cpu_write(cpu_tlbstate.loaded_mm, &init_mm);
	load_mm_cr3(&init_mm, 0, true);
	invpcid_flush_all();
	tlb_observe(switch_end);
}

void init_new_context(struct mm_struct *mm)
{
	mm->context.ctx_id = atomic64_inc_return(&last_mm_ctx_id);
	mmu_pgd_init(mm->pgd, mm == &init_mm);
}

/* Slots may go on naming the mm. No other will have its ctx_id, so they are never matched. */
void destroy_context(struct mm_struct *mm)
{
	tlb_observe(mm_freed, mm);
	mmu_pgd_free(mm->pgd);
}

int tlb_set_nr_asids(unsigned int nr)
{
	if (!LAYER_FEATURES_VARY || !nr || nr > TLB_NR_DYN_ASIDS)
		return -EINVAL;
	nr_asids = nr;
	return 0;
}

void tlb_boot(void)
{
	tlb_observer = NULL;
	kvm_pv_tlb_flush = false;
	nr_asids = TLB_NR_DYN_ASIDS;
	atomic64_set(&last_mm_ctx_id, 0);
	init_new_context(&init_mm);
}
