// SPDX-License-Identifier: GPL-2.0-only
/* One flush too many is always safe. These rules keep the code from getting by on that. */
#include <shootdown.h>

#include "rules.h"

static bool in_mask(const struct mm_struct *mm, unsigned int cpu)
{
	return mm_cpumask(mm)->bits[0] & BIT(cpu);
}

static void check_range(const struct flush_tlb_info *info)
{
	if (info->end != TLB_FLUSH_ALL &&
	    info->end - info->start > tlb_single_page_flush_ceiling * PAGE_SIZE)
		env_violation("RANGE-BOUNDED", "a request goes page by page from %#lx to %#lx",
			      info->start, info->end);
}

void tlb_check_no_waste(void)
{
	for_each_model_task(number)
	{
		const struct flush_watch *flush = &model_tasks[number].task->flush_watch;

		if (flush->info && flush->unfinished)
			check_range(flush->info);
	}
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		const call_single_data_t *csds = per_cpu(cfd_data, cpu).csd;

		if (csds && (per_cpu_ptr(csds, cpu)->flags & CSD_FLAG_LOCK))
			env_violation("NO-SELF-IPI", "CPU%u queues a request to itself", cpu);
	}
}

/* A batch takes generations long before its flush, and the host's flush records none. */
static bool generations_may_lag(void)
{
	for_each_model_task(number)
	{
		if (model_tasks[number].task->tlb_ubc.flush_required)
			return true;
	}
	return kvm_pv_tlb_flush;
}

static void check_cpu_at_rest(unsigned int cpu)
{
	const struct tlb_state *state = per_cpu_ptr(&cpu_tlbstate, cpu);
	const struct mm_struct *loaded = state->loaded_mm;

	if (in_mask(&init_mm, cpu))
		env_violation("MASK-EXACT", "CPU%u is in the mask of init_mm", cpu);
	for_each_model_task(number)
	{
		const struct mm_struct *mm = model_tasks[number].task->mm;

		if (mm && mm != loaded && in_mask(mm, cpu))
			env_violation("MASK-EXACT", "CPU%u stays in the mask of an mm it has left",
				      cpu);
	}

	if (loaded == &init_mm || per_cpu(cpu_tlbstate_shared, cpu).is_lazy ||
	    generations_may_lag())
		return;
	if (state->ctxs[state->loaded_mm_asid].tlb_gen != (u64)loaded->context.tlb_gen.counter)
		env_violation("GEN-CURRENT", "CPU%u runs an mm, and its slot has not caught up",
			      cpu);
}

void tlb_check_no_waste_at_rest(void)
{
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		check_cpu_at_rest(cpu);
}
