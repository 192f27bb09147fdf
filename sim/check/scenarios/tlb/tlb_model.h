/* SPDX-License-Identifier: GPL-2.0-only */
/* Everything that tasks, hardware and a hypervisor can do to a TLB. */
#ifndef _CHECK_TLB_TLB_MODEL_H
#define _CHECK_TLB_TLB_MODEL_H

#include <tasks.h>

#include "tlb_adapter.h"

#define NR_SPACES 3 /* A, B and C */

/**
 * struct tlb_start - A starting state
 * @cpus:	What has run on each CPU, oldest first; the last still does. 'A' to 'C'
 *		is a new thread of that mm. 'a' to 'c' is a bystander: it only uses
 *		its pages, and once switched out it stays out. 'K' is a new kernel
 *		thread, and '-' the idle task. After the first thread of an mm, '+'
 *		is an exec, and '*' as many as leave none of the CPU's ASID slots
 *		unused. Any further CPUs and tasks go to A.
 * @pages:	Mapped in each mm, and in the kernel's. Zero means one.
 * @spare_page:	One more page is in play, and starts unmapped
 * @reclaimed:	Pages of each mm that have been through a batch, and were flushed
 * @asids:	Slots on each CPU. Zero means all, which a Linux tree always has.
 * @one_table:	An mm's pages have one lock. Otherwise page 0 has its own.
 * @migration:	Tasks may run on any CPU, not only their first
 * @guest:	Flush as a KVM guest does
 * @cold:	TLBs are empty, and change by op_fill and op_evict. No CPU has csds yet.
 * @no_memory:	No CPU can allocate its csds
 * @tree:	What only a Linux tree has: a set of enum tree_option
 *
 * Unless it is @cold, a TLB holds all that it can at every moment.
 */
struct tlb_start {
	const char *cpus[NR_CPUS];
	unsigned int pages;
	bool spare_page;
	unsigned int reclaimed;
	unsigned int asids;
	bool one_table;
	bool migration;
	bool guest;
	bool cold;
	bool no_memory;
	unsigned int tree;
};

/* For a setup. It boots the machine. */
#define tlb_start(...) __tlb_start(&(const struct tlb_start){ __VA_ARGS__ })
void __tlb_start(const struct tlb_start *start);

/* A page that a task has unmapped, and has yet to flush and free. */
struct batched_page {
	struct mm_victim victim;
	const struct task_struct *by;
};

/* What the setup made. An mm stays alive only if there is a kernel thread to work on it. */
struct tlb_world {
	struct mm_struct *spaces[NR_SPACES];
	struct batched_page batched[MMU_NR_PAGES];
	u8 nr_mapped; /* at the start */
	u8 nr_pages;
	u8 on_temporary_mm; /* the CPUs whose task has put its own mm aside */
};

extern struct tlb_world tlb_world;
extern const struct check_subsystem tlb_subsystem;

/* The current task is alive, and no bystander. */
bool tlb_can_act(void);

/* A user task does these to its own mm, and a kernel thread to any. */
extern const struct check_op op_map, op_unmap, op_unmap_wide, op_protect, op_remap;
extern const struct check_op op_remove_table, op_reclaim, op_reclaim_unbatched;

/* Reclaim in two halves, so that a batch may stay open. Its task must not exit or exec. */
extern const struct check_op op_batch, op_end_batch;

/* A kernel thread reclaims a page of every mm in one batch. */
extern const struct check_op op_reclaim_all;

extern const struct check_op op_vunmap, op_vunmap_wide, op_exec, op_exit;

/* A wide flush is just over the ceiling. These try many sizes, and places for the page. */
extern const struct check_op op_unmap_range, op_vunmap_range;

/* Operations of a CPU, of its hardware, and of the host. */
extern const struct check_op op_leave_mm;
extern const struct check_op op_fill, op_evict, op_preempt_vcpu;

/* Why the adapter cannot be a guest, or NULL. */
const char *needs_guest(void);

#endif /* _CHECK_TLB_TLB_MODEL_H */
