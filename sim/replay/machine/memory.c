// SPDX-License-Identifier: GPL-2.0-only
/*
 * TLB flushes. The stream has no addresses, so each flush starts at one page.
 * To give the validators something to find, verifying tasks keep using that
 * page, and each flush really unmaps it first. No count depends on that.
 */
#include <linux/minmax.h>

#include <mm_model.h>

#include "executor.h"

#define TESTED_PAGE 0

/* The validators number an mm's removals in 16 bits. */
#define MAX_TESTED_FLUSHES UINT16_MAX

void touch_memory(void)
{
	struct mm_struct *mm = current->mm;

	if (!mm)
		return;
	mm_map(mm, TESTED_PAGE, true);
	mmu_access(mmu_address(mm->pgd, TESTED_PAGE), true);
}

void note_visit(void)
{
	struct process *process = process_of(current);

	if (process)
		__cpumask_set_cpu(raw_smp_processor_id(), &process->visited);
}

/*
 * Both variants take a CPU out of an mm's mask when it switches away. Linux 7.3 leaves it there
 * until an IPI comes, as one does when page tables are freed. Count those beyond @targets.
 */
void count_stale_mask(const struct process *process, const struct cpumask *targets)
{
	unsigned int cpu;

	for_each_cpu(cpu, &process->visited) {
		executor.stale_mask_ipis += !executor.excluding && cpu != raw_smp_processor_id() &&
					    !(targets && cpumask_test_cpu(cpu, targets));
	}
}

/* Nothing allocates a frame before the flush has returned. */
static void remove_entry(pgd_t *pgd, unsigned int index)
{
	if (pgd->entries[index])
		mmu_free_frame(pgd, pte_frame(pgd->entries[index]));
	pgd->entries[index] = 0;
}

void execute_flush(const struct op_flush *flush)
{
	struct process *process = process_of(current);
	unsigned long start, end = TLB_FLUSH_ALL;

	if (!process || (flush->pages <= 0 && flush->pages != OP_FLUSH_ALL))
		bad_operation("a flush has no mm or no pages");

	if (executor.verify && ++process->flushes <= MAX_TESTED_FLUSHES) {
		remove_entry(process->mm->pgd, TESTED_PAGE);
		if (flush->freed_tables)
			remove_entry(process->mm->pgd, MMU_TABLE);
	}

	start = mmu_address(process->mm->pgd, TESTED_PAGE);
	if (flush->pages == OP_FLUSH_ALL)
		start = 0;
	else
		end = start + min_t(s64, flush->pages, UINT16_MAX) * PAGE_SIZE;
	if (flush->freed_tables)
		count_stale_mask(process, mm_cpumask(process->mm));
	flush_tlb_mm_range(process->mm, start, end, PAGE_SHIFT, flush->freed_tables);
	if (flush->freed_tables)
		cpumask_copy(&process->visited, mm_cpumask(process->mm));
	verify_flush(process->mm);
}
