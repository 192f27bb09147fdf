/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * TLB flushes as a driver sees them, the same for the old and the new code. The
 * hardware is model/mmu. A machine without it, such as a benchmark's, gets one
 * that caches nothing and costs nothing.
 *
 * Flush from a task, with interrupts on, after changing the page tables and
 * before freeing what they pointed to. Ranges are page aligned and of any size.
 * Any number of flushes may run at once.
 */
#ifndef _ASM_X86_TLBFLUSH_H
#define _ASM_X86_TLBFLUSH_H

#include <asm/flush_tlb_info.h>
#include <asm/page.h>
#include <linux/sched.h>

#define TLB_FLUSH_ALL	       (~0UL)
#define TLB_GENERATION_INVALID 0
#define TLB_NR_DYN_ASIDS       6
#define LOADED_MM_SWITCHING    ((struct mm_struct *)1UL)

/* Beyond this many pages, a flush takes the whole address space. */
#define tlb_single_page_flush_ceiling 33UL

/* An ASID slot: whose translations it holds, and up to which change they are right. */
struct tlb_context {
	u64 ctx_id;
	u64 tlb_gen;
};

/* Written by its CPU with interrupts off. Other CPUs read loaded_mm only. */
struct tlb_state {
	struct mm_struct *loaded_mm;
	u16 loaded_mm_asid;
	u16 next_asid;
	struct tlb_context ctxs[TLB_NR_DYN_ASIDS];
};

struct tlb_state_shared {
	bool is_lazy; /* a kernel thread is running on loaded_mm's tables */
};

DECLARE_PER_CPU(struct tlb_state, cpu_tlbstate);
DECLARE_PER_CPU(struct tlb_state_shared, cpu_tlbstate_shared);

#define mm_cpumask(mm) (&(mm)->cpu_bitmap)

void flush_tlb_mm_range(struct mm_struct *mm, unsigned long start, unsigned long end,
			unsigned int stride_shift, bool freed_tables);
void flush_tlb_kernel_range(unsigned long start, unsigned long end);
void flush_tlb_all(void);

/* Linux passes the last two a VMA, of which they use only the mm. */
#define flush_tlb_mm(mm)		flush_tlb_mm_range(mm, 0, TLB_FLUSH_ALL, 0, true)
#define flush_tlb_range(mm, start, end) flush_tlb_mm_range(mm, start, end, PAGE_SHIFT, true)

static inline void flush_tlb_page(struct mm_struct *mm, unsigned long addr)
{
	flush_tlb_mm_range(mm, addr, addr + PAGE_SIZE, PAGE_SHIFT, false);
}

/* One flush for pages of many mms. A batch starts zeroed and belongs to one task. */
bool arch_tlbbatch_should_defer(struct mm_struct *mm);
void arch_tlbbatch_add_pending(struct arch_tlbflush_unmap_batch *batch, struct mm_struct *mm,
			       unsigned long uaddr);
void arch_tlbbatch_flush(struct arch_tlbflush_unmap_batch *batch);

/* Reclaim's use of the current task's batch. Add to it under the page-table lock. */
void set_tlb_ubc_flush_pending(struct mm_struct *mm, unsigned long uaddr);
void try_to_unmap_flush(void);

/* Under the page-table lock, before taking an empty entry to mean that nothing is cached. */
void flush_tlb_batched_pending(struct mm_struct *mm);

/* The environment calls these two at each context switch, with interrupts off. */
void switch_mm_irqs_off(struct mm_struct *unused, struct mm_struct *next, struct task_struct *tsk);

static inline void enter_lazy_tlb(struct mm_struct *mm, struct task_struct *tsk)
{
	if (this_cpu_read(cpu_tlbstate.loaded_mm) != &init_mm)
		this_cpu_write(cpu_tlbstate_shared.is_lazy, true);
}

/* Deep idle: a lazy CPU gives up the mm that it borrowed. */
void leave_mm(void);

/*
 * Use only @nr ASID slots. Call it straight after env_boot(). Returns -EINVAL
 * if @nr is out of range, or if this build has the number as a constant.
 */
int tlb_set_nr_asids(unsigned int nr);

/* Allocate @cpu's csds now, not at its first shootdown. Returns 0 or -ENOMEM. */
int smpcfd_prepare_cpu(unsigned int cpu);

/* From now until the next boot, flush as a KVM guest does. */
void kvm_guest_init(void);

/* The host stops the calling vCPU, which must do nothing else until it is resumed. */
void kvm_host_preempt_vcpu(void);
void kvm_host_resume_vcpu(void);

#endif /* _ASM_X86_TLBFLUSH_H */
