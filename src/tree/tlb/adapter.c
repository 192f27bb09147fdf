// SPDX-License-Identifier: GPL-2.0-only
/* The tree's arch/x86/mm/tlb.c, on CPUs with PCID and without page-table isolation. */
#define TREE_X86_ORDERING
#include <arch/x86/mm/tlb.c>

#include <linux/hugetlb.h>

#include <runtime.h>

DEFINE_PER_CPU(struct tlb_state, cpu_tlbstate) = { .loaded_mm = &init_mm, .cr4 = X86_CR4_PCIDE };

unsigned long phys_base, page_offset_base = __PAGE_OFFSET_BASE_L4;
unsigned long volatile jiffies;
__weak int oops_in_progress;
__weak bool early_boot_irqs_disabled;

/* No mitigation is on, and user space may not read counters. */
DEFINE_STATIC_KEY_FALSE(switch_mm_cond_ibpb);
DEFINE_STATIC_KEY_FALSE(switch_mm_always_ibpb);
DEFINE_STATIC_KEY_FALSE(switch_mm_cond_l1d_flush);
DEFINE_STATIC_KEY_FALSE(rdpmc_always_available_key);
DEFINE_STATIC_KEY_FALSE(rdpmc_never_available_key);

void cr4_update_irqsoff(unsigned long set, unsigned long clear)
{
}

unsigned long cr4_read_shadow(void)
{
	return X86_CR4_PCIDE;
}

const bool linux_has_broadcast = HAVE_invlpgb_count_max;
const bool linux_can_use_global_asid = HAVE_use_global_asid && HAVE_last_global_asid;

#if HAVE_invlpgb_count_max
/* Small, so that a range takes more than one instruction. */
u16 invlpgb_count_max = 3;
#endif

static __peek bool has_feature(unsigned int feature)
{
#if HAVE_invlpgb_count_max
	if (feature == X86_FEATURE_INVLPGB)
		return hw_has_invlpgb;
#endif
	return feature == X86_FEATURE_PCID || feature == X86_FEATURE_INVPCID ||
	       feature == X86_FEATURE_PGE;
}

static void boot(void)
{
	static const struct mm_struct initial = { INIT_MM_CONTEXT(init_mm) };

	init_mm.context = initial.context;
	init_mm.pgd = __va(hw_alloc_tables(&init_mm));
}

static void bring_up(unsigned int cpu)
{
	smpcfd_prepare_cpu(cpu);
	hw_reset();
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
	if (hw_has_invlpgb)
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

const struct tree_hooks tree_hooks = {
	.has_feature = has_feature,
	.boot = boot,
	.cpu_starting = bring_up,
	.cpu_dying = take_down,
	.mm_duplicated = mm_duplicated,
	.mm_init = mm_init,
	.mm_free = mm_free,
	.picked = picked,
};

void linux_flush_mm_range(struct mm_struct *mm, unsigned long start, unsigned long end,
			  unsigned int stride_shift, bool freed_tables)
{
	flush_tlb_mm_range(mm, start, end, stride_shift, freed_tables);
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

void linux_use_up_asids(unsigned int asids)
{
	struct mm_struct *own = current->active_mm;
	struct mm_struct *mm = layer_alloc(sizeof(*mm) + cpumask_size(), "struct mm_struct");

	local_irq_disable();
	mm->pgd = init_mm.pgd;
	for (unsigned int i = asids; i < TLB_NR_DYN_ASIDS; i++) {
		init_new_context(current, mm);
		switch_mm_irqs_off(own, mm, NULL);
		switch_mm_irqs_off(mm, own, NULL);
	}
	if (!current->mm)
		enter_lazy_tlb(own, current);
	local_irq_enable();
	layer_free(mm);
}

void linux_use_global_asid(struct mm_struct *mm, bool wraps)
{
#if HAVE_use_global_asid && HAVE_last_global_asid
	if (wraps)
		last_global_asid = MAX_ASID_AVAILABLE;
	use_global_asid(mm);
#endif
}

__peek unsigned long linux_ceiling(void)
{
	return tlb_single_page_flush_ceiling;
}

__peek bool linux_is_leaving(unsigned int cpu, struct mm_struct *mm)
{
	return !HAVE_TLB_REMOTE_WRONG_CPU && check_cpu_irqs_disabled(cpu) &&
	       !(mm_cpumask(mm)->bits[0] & BIT(cpu));
}
