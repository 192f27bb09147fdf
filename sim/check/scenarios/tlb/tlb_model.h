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
 *		thread, and '-' the idle task. Any further CPUs and tasks go to A.
 * @pages:	Mapped in each mm, and in the kernel's. Zero means one.
 * @spare_page:	One more page is in play, and starts unmapped
 * @reclaimed:	Pages of each mm that have been through a batch, and were flushed
 * @asids:	Slots on each CPU. Zero means all six.
 * @migration:	Tasks may run on any CPU, not only their first
 * @guest:	Flush as a KVM guest does
 * @cold:	TLBs are empty, and change by op_fill and op_evict. No CPU has csds yet.
 * @broadcast:	The CPUs have INVLPGB, which only a Linux tree uses
 * @no_memory:	No CPU can allocate its csds
 *
 * Unless it is @cold, a TLB holds all that it can at every moment.
 */
struct tlb_start {
	const char *cpus[NR_CPUS];
	unsigned int pages;
	bool spare_page;
	unsigned int reclaimed;
	unsigned int asids;
	bool migration;
	bool guest;
	bool cold;
	bool broadcast;
	bool no_memory;
};

/* For a setup. It boots the machine. */
#define tlb_start(...) __tlb_start(&(const struct tlb_start){ __VA_ARGS__ })
void __tlb_start(const struct tlb_start *start);

/* What the setup made. An mm stays alive only if there is a kernel thread to work on it. */
struct tlb_world {
	struct mm_struct *spaces[NR_SPACES];
	u8 nr_mapped; /* at the start */
	u8 nr_pages;
};

extern struct tlb_world tlb_world;
extern const struct check_subsystem tlb_subsystem;

/* A user task does these to its own mm, and a kernel thread to any. */
extern const struct check_op op_map, op_unmap, op_unmap_wide, op_protect, op_remap;
extern const struct check_op op_remove_table, op_reclaim, op_reclaim_unbatched;

/* A kernel thread reclaims a page of every mm in one batch. */
extern const struct check_op op_reclaim_all;

extern const struct check_op op_vunmap, op_vunmap_wide, op_exec, op_exit;

/* Operations of a CPU, of its hardware, and of the host. */
extern const struct check_op op_leave_mm;
extern const struct check_op op_fill, op_evict, op_preempt_vcpu;

/* Only in a Linux tree. */
extern const struct check_op op_use_global_asid;

#endif /* _CHECK_TLB_TLB_MODEL_H */
