// SPDX-License-Identifier: GPL-2.0-only
/* The tree's arch/x86/mm/tlb.c, on the CPUs that enum tree_option describes. */
#define TREE_X86_ORDERING
#include "protections.h"

#include <arch/x86/mm/tlb.c>

#include <linux/hugetlb.h>

#include <runtime.h>

DEFINE_PER_CPU(struct tlb_state, cpu_tlbstate) = { .loaded_mm = &init_mm };

unsigned long phys_base, page_offset_base = __PAGE_OFFSET_BASE_L4;
unsigned long volatile jiffies;

/* No breakpoint is set. */
DEFINE_PER_CPU(unsigned long, cpu_dr7);

unsigned long cr4_read_shadow(void)
{
	return X86_CR4_PGE | (tree_has(TREE_NO_PCID) ? 0 : X86_CR4_PCIDE);
}

void native_write_cr4(unsigned long value)
{
	hw_write_cr4(value);
}

const bool linux_has_broadcast = HAVE_invlpgb_count_max;
const bool linux_can_use_global_asid = HAVE_use_global_asid && HAVE_mm_free_global_asid;
const bool linux_has_temporary_mm = HAVE_unuse_temporary_mm;
const bool linux_can_isolate = HAVE_user_pcid_flush_mask;

#if HAVE_invlpgb_count_max
u16 invlpgb_count_max = HW_INVLPGB_MAX_PAGES;
#endif

static __peek bool has_feature(unsigned int feature)
{
	switch (feature) {
#if HAVE_invlpgb_count_max
	case X86_FEATURE_INVLPGB:
		return tree_has(TREE_INVLPGB);
#endif
	case X86_FEATURE_PCID:
		return !tree_has(TREE_NO_PCID);
	case X86_FEATURE_INVPCID:
		return !tree_has(TREE_NO_INVPCID);
	case X86_FEATURE_PTI:
		return tree_has(TREE_ISOLATION);
	default:
		return feature == X86_FEATURE_PGE;
	}
}

static void boot(void)
{
	static const struct mm_struct initial = { INIT_MM_CONTEXT(init_mm) };

	protections_boot();
	init_mm.context = initial.context;
	init_mm.pgd = __va(hw_alloc_tables(&init_mm));
}

static void bring_up(unsigned int cpu)
{
	smpcfd_prepare_cpu(cpu);
	hw_reset();
	this_cpu_write(cpu_tlbstate.cr4, cr4_read_shadow());
	initialize_tlbstate_and_flush();
}

/* The idle task gives up the mm that it has borrowed. */
static void take_down(unsigned int cpu)
{
	struct mm_struct *mm = current->active_mm;

	if (mm != &init_mm) {
		mmgrab_lazy_tlb(&init_mm);
		current->active_mm = &init_mm;
		switch_mm_irqs_off(mm, &init_mm, current);
		mmdrop_lazy_tlb(mm);
	}
	smpcfd_dead_cpu(cpu);
}

/* Of the parent's context, a child is meant to keep only what has nothing to do with the TLB. */
static __peek void mm_duplicated(struct mm_struct *mm, const struct mm_struct *old_mm)
{
	layer_poison(&mm->context, sizeof(mm->context));
	mm->context.flags = 0;
	mm->context.perf_rdpmc_allowed.counter = 0;
}

static void mm_init(struct mm_struct *mm, struct task_struct *task)
{
	mm->pgd = __va(hw_alloc_tables(mm));
	init_new_context(task, mm);
}

static void mm_free(struct mm_struct *mm)
{
	hw_free_tables(mm);
	destroy_context(mm);
}

/* A ghost: since the last context switch, an interrupt has loaded CR3 under a kernel thread. */
static bool loaded_by_interrupt[NR_CPUS];

__peek void tree_write_cr3(unsigned long value)
{
	if (tree_has(TREE_INVLPGB))
		loaded_by_interrupt[check_this_cpu()] = in_hardirq() && !current->mm &&
							(value & CR3_ADDR_MASK) !=
								__pa(init_mm.pgd);
	hw_write_cr3(value);
}

static __peek void picked(struct task_struct *next)
{
	loaded_by_interrupt[check_this_cpu()] = false;
}

static __peek bool was_loaded_by_interrupt(void)
{
	return loaded_by_interrupt[check_this_cpu()];
}

/* With isolation, what the entry code does in assembly. Each task goes there as soon as it can. */
static void visit_user_space(struct task_struct *task)
{
#if HAVE_user_pcid_flush_mask
	if (tree_has(TREE_ISOLATION) && task->mm) {
		unsigned long *stale = (void *)this_cpu_ptr(&cpu_tlbstate.user_pcid_flush_mask);

		hw_visit_user_pcid(__test_and_clear_bit(__read_cr3() & CR3_PCID_MASK, stale));
	}
#endif
}

static void switched(struct task_struct *next)
{
	protections_check(next);
	visit_user_space(next);
}

const struct tree_hooks tree_hooks = {
	.has_feature = has_feature,
	.boot = boot,
	.cpu_starting = bring_up,
	.cpu_dying = take_down,
	.mm_duplicated = mm_duplicated,
	.mm_init = mm_init,
	.mm_free = mm_free,
	.picked = picked,
	.switched = switched,
};

void linux_flush_mm_range(struct mm_struct *mm, unsigned long start, unsigned long end,
			  unsigned int stride_shift, bool freed_tables)
{
	struct mmu_gather tlb = {
		.mm = mm,
		.start = start,
		.end = end,
		.freed_tables = freed_tables,
		.cleared_ptes = stride_shift == PAGE_SHIFT,
		.cleared_pmds = stride_shift == PMD_SHIFT,
	};

	tlb_flush(&tlb);
}

void linux_flush_range(struct mm_struct *mm, unsigned long start, unsigned long end)
{
	struct vm_area_struct vma = { .vm_mm = mm };

	flush_tlb_range(&vma, start, end);
}

void linux_flush_page(struct mm_struct *mm, unsigned long addr)
{
	struct vm_area_struct vma = { .vm_mm = mm };

	flush_tlb_page(&vma, addr);
}

void linux_flush_kernel_range(unsigned long start, unsigned long end)
{
	flush_tlb_kernel_range(start, end);
}

void linux_flush_all(void)
{
	flush_tlb_all();
}

void linux_check_needs_flush(void)
{
	static const pteval_t changes[] = {
		_PAGE_PRESENT, _PAGE_RW, _PAGE_USER, _PAGE_DIRTY, _PAGE_NX, _PAGE_PCD, PMD_SIZE,
	};
	pteval_t old = _PAGE_PRESENT | _PAGE_RW | _PAGE_USER | _PAGE_DIRTY | _PAGE_ACCESSED;
	pteval_t new = old ^ changes[check_choose(ARRAY_SIZE(changes))];

	if (!pte_needs_flush(__pte(old), __pte(new)) ||
	    !huge_pmd_needs_flush(__pmd(old | _PAGE_PSE), __pmd(new | _PAGE_PSE)))
		env_violation("NO-STALE-USE", "an entry goes from %#lx to %#lx with no flush", old,
			      new);
}

void linux_hold(struct mm_struct *mm)
{
	mmget(mm);
}

void linux_leave_mm(void)
{
	local_irq_disable();
	if (was_loaded_by_interrupt() && check_avoids("global-asid-ends-lazy-mode"))
		enter_lazy_tlb(current->active_mm, current);
	leave_mm();
	local_irq_enable();
}

/* An hour, and a multiple of any period with which Linux samples the clock. */
void linux_let_time_pass(void)
{
	jiffies += roundup_pow_of_two(3600 * HZ);
}

static struct mm_struct *alloc_mm(void)
{
	return layer_alloc(sizeof(struct mm_struct) + cpumask_size(), "struct mm_struct");
}

void linux_use_global_asid(struct mm_struct *mm)
{
#if HAVE_use_global_asid
	use_global_asid(mm);
#endif
}

void linux_use_up_global_asids(unsigned int nr_left)
{
#if HAVE_use_global_asid && HAVE_mm_free_global_asid
	struct mm_struct *mm = alloc_mm();
	u16 last = 0;

	for (unsigned int i = 0; i <= CR3_PCID_MASK; i++) {
		init_new_context(current, mm);
		use_global_asid(mm);
		if (!mm_global_asid(mm))
			break;
		last = mm_global_asid(mm);
	}
	for (unsigned int i = 0; i <= nr_left; i++) {
		mm_assign_global_asid(mm, last--);
		mm_free_global_asid(mm);
	}
	/* Linux's count leaves one number over. With that taken, the next search must wrap. */
	use_global_asid(mm);
	layer_free(mm);
#endif
}

struct mm_struct *linux_new_temporary_mm(void)
{
	struct mm_struct *mm = alloc_mm();

	mm_init_cpumask(mm);
	mm_init(mm, current);
	return mm;
}

struct mm_struct *linux_use_temporary_mm(struct mm_struct *mm)
{
#if HAVE_unuse_temporary_mm
	mm = use_temporary_mm(mm);
#endif
	return mm;
}

void linux_unuse_temporary_mm(struct mm_struct *prev)
{
#if HAVE_unuse_temporary_mm
	unuse_temporary_mm(prev);
#endif
}

/* KVM relies on knowing CR3 without reading it. */
void linux_run_user_code(void)
{
	local_irq_disable();
	if (__get_current_cr3_fast() != __read_cr3())
		env_violation("STATE-MATCHES-CR3", "__get_current_cr3_fast() is wrong");
	visit_user_space(current);
	local_irq_enable();
}

bool linux_nmi_may_read_user(void)
{
	return nmi_uaccess_okay();
}

__peek unsigned long linux_ceiling(void)
{
	return tlb_single_page_flush_ceiling;
}

unsigned int linux_nr_slots(void)
{
	return TLB_NR_DYN_ASIDS;
}

__peek bool linux_is_leaving(unsigned int cpu, struct mm_struct *mm)
{
#if HAVE_invlpgb_count_max
	/* finish_asid_transition() can miss it, but RCU frees no table while its interrupts are off. */
	if (mm->context.global_asid && per_cpu(cpu_tlbstate.loaded_mm, cpu) == LOADED_MM_SWITCHING)
		return true;
#endif
	return !HAVE_TLB_REMOTE_WRONG_CPU && check_cpu_irqs_disabled(cpu) &&
	       !(mm_cpumask(mm)->bits[0] & BIT(cpu));
}
