// SPDX-License-Identifier: GPL-2.0-only
/* tlb_adapter.h for a Linux tree. */
#include <string.h>

#include <tlb_model.h>

struct tlb_tree tlb_tree;

bool tree_has(enum tree_option option)
{
	return tlb_tree.options & option;
}

void tlb_adapter_boot(const struct tlb_start *start)
{
	tlb_tree.options = start->tree;
	tlb_tree.page_order = tree_has(TREE_HUGE_PAGES) ? HUGE_PAGE_ORDER : 0;
	model_boot();
	if (tree_has(TREE_TEMPORARY_MM)) {
		tlb_tree.temporary = tlb_space_of(linux_new_temporary_mm());
		mm_map(tlb_tree.temporary, 1, true);
	}
}

void tlb_adapter_prepare_cpu(const struct tlb_start *start)
{
}

/* The first flush ends the move. */
void tlb_adapter_prepare_mm(const struct tlb_start *start, struct mm_struct *mm)
{
	if (tree_has(TREE_A_IS_GLOBAL) && mm == tlb_world.spaces[0]) {
		linux_use_global_asid(mm->owner);
		flush_tlb_page(mm, MMU_USER_BASE);
	}
}

void tlb_adapter_hold(struct mm_struct *mm)
{
	linux_hold(mm->owner);
}

void tlb_adapter_leave_mm(void)
{
	linux_leave_mm();
}

void tlb_adapter_preempt_vcpu(void)
{
	env_fatal("SETUP", "a Linux tree does not run as a guest");
}

struct mm_struct *tlb_adapter_mm(const struct task_struct *task)
{
	return adapter_task_mm(task) ? tlb_space_of(adapter_task_mm(task)) : NULL;
}

unsigned long tlb_adapter_ceiling(void)
{
	return linux_ceiling();
}

unsigned int tlb_adapter_nr_slots(void)
{
	return linux_nr_slots();
}

bool tlb_adapter_is_leaving(unsigned int cpu)
{
	return linux_is_leaving(cpu, ((struct tlb_space *)per_cpu(mmu_cpu, cpu).pgd)->owner);
}

void tlb_adapter_check_at_rest(void)
{
	linux_check_calls_are_done();
}

const char tlb_adapter_model[] =
	"the tree's arch/x86/mm/tlb.c, kernel/smp.c, context switch and batching in mm/rmap.c run "
	"as they are; their callers (munmap, mprotect, mremap, reclaim) and the hardware are a model";

/* Linux has no events, so these are what the hardware sees. */
bool tlb_adapter_can_reach(const char *cover)
{
	return strcmp(cover, "an ASID eviction") == 0 || strcmp(cover, "a freed mm") == 0 ||
	       strcmp(cover, "a broadcast to a global ASID") == 0;
}
