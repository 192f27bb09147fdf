// SPDX-License-Identifier: GPL-2.0-only
/* tlb_adapter.h for a Linux tree. */
#include <string.h>

#include <tlb_model.h>

void tlb_adapter_boot(const struct tlb_start *start)
{
	hw_has_invlpgb = start->broadcast;
	model_boot();
}

void tlb_adapter_prepare_cpu(const struct tlb_start *start)
{
}

/* The number of slots is a constant in Linux. */
void tlb_adapter_finish_cpu(const struct tlb_start *start)
{
	if (start->asids && strlen(start->cpus[check_this_cpu()] ?: "A") > 1)
		linux_use_up_asids(start->asids);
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

bool tlb_adapter_is_leaving(unsigned int cpu)
{
	return linux_is_leaving(cpu, ((struct tlb_space *)per_cpu(mmu_cpu, cpu).pgd)->owner);
}

const char tlb_adapter_model[] =
	"the tree's arch/x86/mm/tlb.c, kernel/smp.c, context switch and batching in mm/rmap.c run "
	"as they are; their callers (munmap, mprotect, mremap, reclaim) and the hardware are a model";

static bool has_op(const struct scenario *scenario, const struct check_op *op)
{
	for (unsigned int i = 0; i < CHECK_MAX_OPS; i++) {
		if (scenario->ops[i].op == op)
			return true;
	}
	return false;
}

const char *tlb_adapter_refusal(const struct scenario *scenario)
{
	if (has_op(scenario, &op_preempt_vcpu))
		return "KVM's paravirtual flush is not compiled";
	if (scenario->without)
		return "it switches off a feature of our own sources";
	if (strcmp(scenario->name, "tlb/no-memory") == 0)
		return "in Linux, a CPU that cannot have its csds stays offline";
	if (strstr(scenario->name, "broadcast") && !linux_has_broadcast)
		return "this tree has no broadcast flushes";
	if (has_op(scenario, &op_use_global_asid) && !linux_can_use_global_asid)
		return "it needs use_global_asid() and last_global_asid in tlb.c";
	return NULL;
}

/* Linux has no events, so these are what the hardware sees. */
bool tlb_adapter_can_reach(const char *cover)
{
	return strcmp(cover, "an ASID eviction") == 0 || strcmp(cover, "a freed mm") == 0 ||
	       strcmp(cover, "a broadcast to a global ASID") == 0;
}
