// SPDX-License-Identifier: GPL-2.0-only
/* tlb_adapter.h for src/tlb. */
#include <string.h>

#include <env.h>
#include <tlb_model.h>

static void rights_revoked(struct mm_struct *mm, unsigned int page, unsigned int rights)
{
	mmu_forbid_page(mm->pgd, page, rights);
}

static void frame_freed(struct mm_struct *mm, unsigned int frame)
{
	mmu_forbid_frame(mm->pgd, frame);
}

static void mm_freed(struct mm_struct *mm)
{
	mmu_forbid_pgd(mm->pgd);
}

void tlb_adapter_boot(const struct tlb_start *start)
{
	/* rules/ replaces it with one that sees more. */
	static const struct tlb_observer observer = {
		.rights_revoked = rights_revoked,
		.frame_freed = frame_freed,
		.mm_freed = mm_freed,
	};

	model_boot();
	tlb_observer = &observer;
	if (TLB_NR_DYN_ASIDS > MMU_NR_ASIDS)
		env_fatal("LIMIT", "there are more slots than the modelled hardware has ASIDs");
	if (start->asids && tlb_set_nr_asids(start->asids))
		env_fatal("SETUP", "there are fewer ASID slots");
	check_percpu_full = start->no_memory;
	if (start->guest)
		kvm_guest_init();
}

/* Left until first use, the order of these allocations would tell equal states apart. */
void tlb_adapter_prepare_cpu(const struct tlb_start *start)
{
	if (!start->cold)
		smpcfd_prepare_cpu(check_this_cpu());
}

void tlb_adapter_prepare_mm(const struct tlb_start *start, struct mm_struct *mm)
{
}

void tlb_adapter_hold(struct mm_struct *mm)
{
	mmget(mm);
}

void tlb_adapter_leave_mm(void)
{
	leave_mm();
}

/* Other CPUs run between these steps, and nothing of the guest's runs on this one. */
void tlb_adapter_preempt_vcpu(void)
{
	local_irq_disable();
	kvm_host_preempt_vcpu();
	kvm_host_resume_vcpu();
	local_irq_enable();
}

struct mm_struct *tlb_adapter_mm(const struct task_struct *task)
{
	return task->mm;
}

unsigned long tlb_adapter_ceiling(void)
{
	return tlb_single_page_flush_ceiling;
}

unsigned int tlb_adapter_nr_slots(void)
{
	return TLB_NR_DYN_ASIDS;
}

bool tlb_adapter_is_leaving(unsigned int cpu)
{
	const char *pgd = (const char *)per_cpu(mmu_cpu, cpu).pgd;
	const struct mm_struct *mm = (const void *)(pgd - offsetof(struct mm_struct, pgd));

	return check_cpu_irqs_disabled(cpu) && !(mm_cpumask(mm)->bits[0] & BIT(cpu));
}

void tlb_adapter_check_at_rest(void)
{
	model_check_no_leak();
}

const char tlb_adapter_model[] =
	"flush_tlb_func.c and the descriptor are what the kernel compiles; the rest of the "
	"shootdown (dispatch, wait, switch) and the hardware are a model";

/* The key of an event, which the code itself reports, has no space in it. */
bool tlb_adapter_can_reach(const char *cover)
{
	return &tlb_rules || !strchr(cover, ' ');
}
