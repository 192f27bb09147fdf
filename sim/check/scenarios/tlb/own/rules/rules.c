// SPDX-License-Identifier: GPL-2.0-only
/* The rules on the fields of src/tlb and its model. */
#include <tlb_invariants.h>

#include "rules.h"

static void start(void)
{
	tlb_invariants_start(false);
}

static void each_step(void)
{
	tlb_check_all_cpus();
	tlb_check_no_waste();
	tlb_note_reached();
}

static void at_rest(void)
{
	tlb_check_quiescent();
	for_each_model_task(number)
	{
		if (model_tasks[number].task->mm)
			tlb_check_mm(model_tasks[number].task->mm);
	}
	tlb_check_no_waste_at_rest();
}

/* The generations of each CPU's slots, and which pages they hold, mixed into one number. */
static u64 outcome(void)
{
	u64 code = 0;

	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		const struct tlb_state *state = per_cpu_ptr(&cpu_tlbstate, cpu);

		code = code * 31 + state->loaded_mm_asid;
		for (unsigned int asid = 0; asid < TLB_NR_DYN_ASIDS; asid++) {
			code = code * 31 + state->ctxs[asid].tlb_gen;
			for (unsigned int page = 0; page < tlb_world.nr_pages; page++)
				code = code * 3 + !!per_cpu(mmu_cpu, cpu).tlbs[asid].entries[page];
		}
	}
	return code;
}

const struct tlb_rules tlb_rules = {
	.start = start,
	.each_step = each_step,
	.at_rest = at_rest,
	.outcome = outcome,
};
