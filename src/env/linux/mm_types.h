/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_MM_TYPES_H
#define _ENV_LINUX_MM_TYPES_H

#include <linux/cpumask.h>

#include <cid_fields.h>
#include <tlb_fields.h>

struct task_struct;

struct mm_struct {
	atomic_t mm_users; /* tasks; together they hold one mm_count */
	atomic_t mm_count; /* keeps the struct, for CPUs that run on it lazily */
	MM_CID_FIELDS
	MM_TLB_FIELDS
};

extern struct mm_struct init_mm;

static inline void mmgrab(struct mm_struct *mm)
{
	atomic_inc(&mm->mm_count);
}

static inline void mmget(struct mm_struct *mm)
{
	atomic_inc(&mm->mm_users);
}

/* A module with no TLB may clear this. A kernel thread then keeps no mm alive. */
#ifndef MMU_LAZY_TLB_REFCOUNT
#define MMU_LAZY_TLB_REFCOUNT 1
#endif

#define lazy_tlb_mm(mm)	    (MMU_LAZY_TLB_REFCOUNT ? (mm) : &init_mm)
#define mmgrab_lazy_tlb(mm) (MMU_LAZY_TLB_REFCOUNT ? mmgrab(mm) : (void)0)
#define mmdrop_lazy_tlb(mm) (MMU_LAZY_TLB_REFCOUNT ? mmdrop(mm) : (void)0)

void mmdrop(struct mm_struct *mm);
void mmput(struct mm_struct *mm);

#endif /* _ENV_LINUX_MM_TYPES_H */
