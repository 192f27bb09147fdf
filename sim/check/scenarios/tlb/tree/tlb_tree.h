/* SPDX-License-Identifier: GPL-2.0-only */
/* Between a Linux tree's side, src/tree/tlb, and the models, which cannot see each other's types. */
#ifndef _CHECK_TLB_TLB_TREE_H
#define _CHECK_TLB_TLB_TREE_H

#include <linux/types.h>

struct mm_struct;
struct task_struct;

/* Linux's side. The flushes are those of asm/tlbflush.h, and reclaim is mm/rmap.c's. */

void linux_flush_mm_range(struct mm_struct *mm, unsigned long start, unsigned long end,
			  unsigned int stride_shift, bool freed_tables);
void linux_flush_range(struct mm_struct *mm, unsigned long start, unsigned long end);
void linux_flush_page(struct mm_struct *mm, unsigned long addr);
void linux_flush_kernel_range(unsigned long start, unsigned long end);
void linux_flush_all(void);

bool linux_should_defer(struct mm_struct *mm);
void linux_defer_flush(struct mm_struct *mm, unsigned long addr, bool dirty);
void linux_flush_deferred(void);
void linux_flush_deferred_dirty(void);
void linux_flush_batched_pending(struct mm_struct *mm);

/* mprotect() asks whether a change of an entry needs a flush. One that takes a right away does. */
void linux_check_needs_flush(void);

void linux_hold(struct mm_struct *mm);
void linux_leave_mm(void);
void linux_let_time_pass(void);

/* As if enough CPUs had been running @mm. */
void linux_use_global_asid(struct mm_struct *mm);

/* Other processes take every global ASID, and the last @nr_left of them exit. */
void linux_use_up_global_asids(unsigned int nr_left);

/* An mm that no task has. The first call returns what the second takes. */
struct mm_struct *linux_new_temporary_mm(void);
struct mm_struct *linux_use_temporary_mm(struct mm_struct *mm);
void linux_unuse_temporary_mm(struct mm_struct *prev);

/* @task, which is not running, asks for branch barriers and may read the counters. */
void linux_protect(struct task_struct *task);

/* From the kernel to user space and back. */
void linux_run_user_code(void);
bool linux_nmi_may_read_user(void);

/* The calls of kernel/smp.c that no flush makes. Those to one CPU go to the next. */
enum linux_call {
	CALL_ONE,
	CALL_ONE_NO_WAIT,
	CALL_ONE_ASYNC,
	CALL_ONE_WORK,
	CALL_ONE_BACK, /* to the CPU before instead, with no wait */
	CALL_ANY, /* to this CPU instead */
	CALL_OTHERS,
	CALL_ALL,
	NR_LINUX_CALLS,
};

bool linux_can_call(void);
void linux_call(enum linux_call kind);
void linux_check_calls_are_done(void);

/* The idle loop runs what is queued, without waiting for the IPI. */
void linux_poll_calls(void);

unsigned long linux_ceiling(void);
unsigned int linux_nr_slots(void);
bool linux_is_leaving(unsigned int cpu, struct mm_struct *mm);

extern const bool linux_has_broadcast, linux_can_use_global_asid, linux_has_temporary_mm;
extern const bool linux_can_isolate;

/* The models' side. */

/* Without any of these, the CPUs have PCID and INVPCID, and pages are small. */
enum tree_option {
	TREE_INVLPGB = 1 << 0,
	TREE_NO_PCID = 1 << 1,
	TREE_NO_INVPCID = 1 << 2,
	TREE_ISOLATION = 1 << 3, /* user space has a PCID of its own, and no page is global */
	TREE_HUGE_PAGES = 1 << 4, /* in user space */
	TREE_A_IS_GLOBAL = 1 << 5, /* it has had a global ASID from the start */
	TREE_TEMPORARY_MM = 1 << 6,
	TREE_IBPB_ALWAYS = 1 << 7,
	TREE_IBPB_ON_REQUEST = 1 << 8,
};

/* Small, so that a range takes more than one instruction. */
#define HW_INVLPGB_MAX_PAGES 3

bool tree_has(enum tree_option option);

/* Returns the physical address of new, empty page tables. The kernel's come first. */
unsigned long hw_alloc_tables(struct mm_struct *mm);
void hw_free_tables(struct mm_struct *mm);

/* This CPU is powered up, on the kernel's tables. */
void hw_reset(void);

/* Instructions, with the arguments of Linux's wrappers. */
unsigned long hw_read_cr3(void);
void hw_write_cr3(unsigned long value);
void hw_write_cr4(unsigned long value);
void hw_invlpg(unsigned long addr);
void hw_invpcid(unsigned long pcid, unsigned long addr, unsigned long type);
void hw_invlpgb(unsigned long asid, unsigned long pcid, unsigned long addr, u16 nr_pages,
		unsigned int huge, u8 flags);
void hw_tlbsync(void);

/* With isolation: the entry code loads the user's PCID, and later the kernel's again. */
void hw_visit_user_pcid(bool flush);

#endif /* _CHECK_TLB_TLB_TREE_H */
