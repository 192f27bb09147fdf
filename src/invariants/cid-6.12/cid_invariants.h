/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Validators for Linux 6.12: UNIQUE, RANGE, MEMBER and OWNER. It has no
 * modes and no allowed set, so the other rules do not apply. Its user workers do
 * get IDs, and a list of members may have them or not.
 */
#ifndef _INVARIANTS_BASELINE_CID_INVARIANTS_H
#define _INVARIANTS_BASELINE_CID_INVARIANTS_H

#include <cid_rules.h>

bool cid_check_member(const struct mm_struct *mm, struct task_struct *const *members,
		      unsigned int nr);
bool cid_check_owner(const struct mm_struct *mm, struct task_struct *const *members,
		     unsigned int nr);

#endif /* _INVARIANTS_BASELINE_CID_INVARIANTS_H */
