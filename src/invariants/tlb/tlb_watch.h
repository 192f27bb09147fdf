/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the validators share. They use plain reads only, so the checker must
 * build them, like model/mmu, without scheduling points.
 */
#ifndef _INVARIANTS_TLB_WATCH_H
#define _INVARIANTS_TLB_WATCH_H

#include <asm/tlbflush.h>

#include <mmu.h>

/* The observer's notes on a CPU. */
struct cpu_watch {
	struct task_struct *serving; /* the sender of the csd that is running here */
	const struct mm_struct *request_mm; /* the mm that the running handler was given */
	u16 callers; /* tasks whose call is using this CPU's csds */
	bool csds_freed;
	bool in_switch;
	bool in_handler;
	/* The low bits of the slots, as the last switch or handler left them. */
	struct {
		u32 ctx_id;
		u32 tlb_gen;
	} slots[TLB_NR_DYN_ASIDS];
};

DECLARE_PER_CPU(struct cpu_watch, cpu_watch);

#define this_cpu_watch() raw_cpu_ptr(&cpu_watch)

/* removals.c: when a cached entry stops being allowed. */
void watch_flush_begin(struct mm_struct *mm, unsigned long start, unsigned long end,
		       unsigned int stride_shift, bool freed_tables);
void watch_new_generation(struct mm_struct *mm, u64 gen);
void watch_flush_end(void);
void watch_rights_revoked(struct mm_struct *mm, unsigned int page, unsigned int rights);
void watch_frame_freed(struct mm_struct *mm, unsigned int frame);
void watch_mm_freed(struct mm_struct *mm);

/* requests.c: descriptors and csds. */
void watch_described(const struct flush_tlb_info *info);
void watch_call_begin(void (*func)(void *info), void *info);
void watch_csd_queue(struct __call_single_data *csd);
void watch_call_wait(void);
void watch_call_end(void);
void watch_csds_allocated(unsigned int cpu);
void watch_csds_freed(unsigned int cpu);
void watch_csd_taken(struct __call_single_data *csd);
void watch_csd_func_done(void);
void watch_csd_unlock(struct __call_single_data *csd);

#endif /* _INVARIANTS_TLB_WATCH_H */
