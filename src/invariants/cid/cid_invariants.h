/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Validators for src/cid. cid_rules.h has the entry points that the baseline
 * offers too, and the conventions; these are their parts. INDEX and PROGRESS are
 * about single steps, so the environment checks those.
 */
#ifndef _INVARIANTS_CID_INVARIANTS_H
#define _INVARIANTS_CID_INVARIANTS_H

#include <cid_rules.h>

/* MEMBER, OWNER and PURE hold between critical sections, in the middle of a walk too. */
bool cid_check_member(const struct mm_struct *mm, struct task_struct *const *members,
		      unsigned int nr);
bool cid_check_owner(const struct mm_struct *mm, struct task_struct *const *members,
		     unsigned int nr);
bool cid_check_pure(const struct mm_struct *mm, struct task_struct *const *members,
		    unsigned int nr);

/* UNION. A caller that tracks every mask the members have had passes it as @ever, else NULL. */
bool cid_check_union(const struct mm_struct *mm, struct task_struct *const *members,
		     unsigned int nr, const struct cpumask *ever);

/* SETTLED, for an mm with @nr members whose mutex is free. */
bool cid_check_settled(const struct mm_struct *mm, unsigned int nr);

/* LIFETIME, once the last member's leave has returned: no work is left to touch the mm. */
bool cid_check_lifetime(const struct mm_struct *mm);

/* COMPACT. Only if pool operations never raced, and members only ran on allowed CPUs. */
bool cid_check_compact(const struct mm_struct *mm);

#endif /* _INVARIANTS_CID_INVARIANTS_H */
