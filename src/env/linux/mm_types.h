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

void mmdrop(struct mm_struct *mm);
void mmput(struct mm_struct *mm);

#endif /* _ENV_LINUX_MM_TYPES_H */
