/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What flush_tlb_func.c needs from the kernel. A kernel build has its own
 * header of this name.
 */
#ifndef _TLB_INTERNAL_H
#define _TLB_INTERNAL_H

#include <asm/tlbflush.h>

#include <feature.h>
#include <mmu.h>

enum tlb_flush_reason {
	TLB_REMOTE_SHOOTDOWN,
	TLB_LOCAL_SHOOTDOWN,
	TLB_LOCAL_MM_SHOOTDOWN,
};

/* Statistics that would be hashed state. trace_tlb_flush() counts instead. */
#define inc_irq_stat(member)	     ((void)0)
#define count_vm_tlb_event(item)     ((void)0)
#define count_vm_tlb_events(item, n) ((void)0)

#define VM_WARN_ON(cond) ((void)(LAYER_DEBUG && WARN_ON_ONCE(cond)))

static inline void trace_tlb_flush(enum tlb_flush_reason reason, unsigned long pages)
{
	if (pages && reason == TLB_REMOTE_SHOOTDOWN)
		layer_event(pages == TLB_FLUSH_ALL ? EV_TLB_REMOTE_FULL : EV_TLB_REMOTE_PARTIAL);
	if (pages && reason != TLB_REMOTE_SHOOTDOWN)
		layer_event(pages == TLB_FLUSH_ALL ? EV_TLB_LOCAL_FULL : EV_TLB_LOCAL_PARTIAL);
}

static inline void flush_tlb_one_user(unsigned long addr)
{
	invlpg(addr);
}

static inline void flush_tlb_local(void)
{
	/* A switch between the read and the write would be undone. */
	lockdep_assert_preemption_disabled();
	write_cr3(read_cr3(), true);
}

void flush_tlb_func(void *info);

#endif /* _TLB_INTERNAL_H */
