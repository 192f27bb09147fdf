// SPDX-License-Identifier: GPL-2.0-only
/* Choosing the targets of a flush, after arch/x86/mm/tlb.c of Linux 6.12. */
#include "shootdown.h"

DEFINE_PER_CPU_ALIGNED(struct flush_tlb_info, flush_tlb_info);

static void observed_flush_tlb_func(void *info)
{
	tlb_observe(handler_begin, info);
	flush_tlb_func(info);
	tlb_observe(handler_end);
}

void flush_tlb_this_cpu(struct flush_tlb_info *info)
{
	lockdep_assert_irqs_enabled();
	local_irq_disable();
	observed_flush_tlb_func(info);
	local_irq_enable();
}

static bool should_flush_tlb(unsigned int cpu, void *data)
{
	struct mm_struct *loaded = READ_ONCE(per_cpu(cpu_tlbstate.loaded_mm, cpu));
	const struct flush_tlb_info *info = data;

	/*
	 * A switch writes is_lazy first and loaded_mm second. Linux has this
	 * barrier, but no scenario fails without it: either value alone, however
	 * old, skips only a CPU that will still read the new generation.
	 */
	smp_rmb();

	/* It compares generations before it runs user code again. */
	if (READ_ONCE(per_cpu(cpu_tlbstate_shared.is_lazy, cpu))) {
		env_event(TLB_SKIP_LAZY);
		return false;
	}

	/* A CPU in mid-switch may already have read the old generation. */
	return !info->mm || loaded == info->mm || loaded == LOADED_MM_SWITCHING;
}

void native_flush_tlb_multi(const struct cpumask *mask, struct flush_tlb_info *info)
{
	/* Even a lazy CPU may walk a table speculatively (NO-FREED-WALK). */
	smp_cond_func_t filter = info->freed_tables ? NULL : should_flush_tlb;

	env_event(TLB_SHOOTDOWN);
	smp_call_function_many_cond(mask, observed_flush_tlb_func, info, filter);
}

void flush_tlb_multi(const struct cpumask *mask, struct flush_tlb_info *info)
{
	if (kvm_pv_tlb_flush)
		kvm_flush_tlb_multi(mask, info);
	else
		native_flush_tlb_multi(mask, info);
}

static void do_flush_tlb_all(void *unused)
{
	invpcid_flush_all();
	env_event(TLB_KERNEL_FULL);
}

void flush_tlb_all(void)
{
	smp_call_function_many_cond(cpu_online_mask, do_flush_tlb_all, NULL, NULL);
}

static void do_kernel_range_flush(void *data)
{
	const struct flush_tlb_info *info = data;
	unsigned long start = info->start, size = info->end - start;

	for (unsigned long offset = 0; offset < size; offset += PAGE_SIZE)
		invlpg(start + offset);
	env_event(TLB_KERNEL_PARTIAL);
}

/* Every CPU may use kernel addresses at any time: no generations, and no filter. */
void __flush_tlb_kernel_range(struct flush_tlb_info *info, unsigned long start, unsigned long end)
{
	if (end == TLB_FLUSH_ALL || end - start > tlb_single_page_flush_ceiling * PAGE_SIZE) {
		flush_tlb_all();
		return;
	}

	tlb_observe(flush_begin, NULL, 0, 0, 0, false);
	init_flush_tlb_info(info, NULL, start, end, 0, false, TLB_GENERATION_INVALID);
	smp_call_function_many_cond(cpu_online_mask, do_kernel_range_flush, info, NULL);
	tlb_observe(flush_end);
}
