/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _TREE_TLB_PROTECTIONS_H
#define _TREE_TLB_PROTECTIONS_H

#include <linux/sched.h>

#include <asm/nospec-branch.h>

void forget_branches(void);
#define indirect_branch_prediction_barrier forget_branches

void protections_boot(void);

/* @next has just become current. */
void protections_check(struct task_struct *next);

#endif /* _TREE_TLB_PROTECTIONS_H */
