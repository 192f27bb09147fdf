// SPDX-License-Identifier: GPL-2.0-only
/* bench/loops/tlb.c on a tree. Its CPUs have PCID, and no broadcast flush. */
#include <linux/hardirq.h>
#include <linux/mm.h>

#include <asm/mmu_context.h>
#include <asm/tlbflush.h>

#include <runtime.h>

#define CR4 (X86_CR4_PGE | X86_CR4_PCIDE)

DEFINE_PER_CPU_ALIGNED(struct tlb_state, cpu_tlbstate) = { .loaded_mm = &init_mm, .cr4 = CR4 };
DEFINE_PER_CPU_SHARED_ALIGNED(irq_cpustat_t, irq_stat);
DEFINE_STATIC_KEY_FALSE(switch_mm_cond_ibpb);
DEFINE_STATIC_KEY_FALSE(switch_mm_always_ibpb);
DEFINE_STATIC_KEY_FALSE(switch_mm_cond_l1d_flush);
DEFINE_STATIC_KEY_FALSE(rdpmc_always_available_key);
DEFINE_STATIC_KEY_FALSE(rdpmc_never_available_key);

DOES_NOTHING(cr4_update_irqsoff);

/* No page table is ever walked, so any address will do for one. */
unsigned long phys_base, page_offset_base;

static void mm_init(struct mm_struct *mm, struct task_struct *task)
{
	mm->pgd = PTR_ALIGN((pgd_t *)mm, PAGE_SIZE);
	init_new_context(task, mm);
}

static void task_init(struct task_struct *task)
{
#if HAVE_smp_wait_bits
	task->smp_wait_mask = to_cpumask(task->smp_wait_bits);
#endif
}

const struct tree_hooks tree_hooks = {
	.mm_init = mm_init,
	.task_init = task_init,
};

#define layer_leave_cpu() ((void)0)

#include "../../../../bench/loops/tlb.c"
