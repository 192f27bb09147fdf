/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The rules for concurrency IDs that old and new code share. Include
 * cid_invariants.h instead: each variant has one, and both offer what is
 * declared here.
 *
 * A check returns true if its rules hold, and otherwise calls env_violation().
 * It uses plain reads only. The list of tasks is the caller's own: it never
 * comes from the code under test.
 */
#ifndef _INVARIANTS_CID_RULES_H
#define _INVARIANTS_CID_RULES_H

#include <linux/sched.h>

/* UNIQUE and RANGE, for @tasks of one mm that are all in user mode. Holds at every step. */
bool cid_check_user_mode(struct task_struct *const *tasks, unsigned int nr);

/*
 * The variant's structural rules. No operation on @mm may be in progress, but
 * deferred work may be queued. @members are the tasks of @mm that can return to
 * user space, running or not.
 */
bool cid_check_quiescent(const struct mm_struct *mm, struct task_struct *const *members,
			 unsigned int nr);

/*
 * Everything, for a driver that runs one operation at a time and keeps tasks on
 * their allowed CPUs. Running members count as being in user mode. It takes time
 * in proportion to CPUs plus members.
 */
bool cid_check_mm(const struct mm_struct *mm, struct task_struct *const *members, unsigned int nr);

/* OWNER, as far as one member and its CPU's slot show it. Takes constant time. */
bool cid_check_task(const struct mm_struct *mm, const struct task_struct *t);

/* MEMBER, for a kernel thread or a task that has exited: it is not active and has no ID. */
bool cid_check_outsider(const struct task_struct *t);

/* For pictures, between operations. The first two return -1 for none. */
int cid_owned_by_task(const struct task_struct *t);
int cid_owned_by_cpu(const struct mm_struct *mm, unsigned int cpu);
bool cid_in_cpu_mode(const struct mm_struct *mm);

/* The rest is for the variants' validators. */

#define cid_broken(invariant, ...) (env_violation(invariant, __VA_ARGS__), false)

/* The variant's statement of what user space reads. */
unsigned int cid_seen_by(const struct task_struct *t);

bool cid_check_running(struct task_struct *const *members, unsigned int nr);
unsigned int cid_count_cpus(const struct cpumask *mask);

/* OWNER: claim each owner's ID in an empty mask, and then compare that with the pool. */
bool cid_claim(struct cpumask *owned, unsigned int cid, unsigned int limit);
bool cid_check_pool(const struct cpumask *owned, const struct cpumask *pool);

static inline bool cid_mask_has(const struct cpumask *mask, unsigned int bit)
{
	return mask->bits[BIT_WORD(bit)] & BIT_MASK(bit);
}

static inline bool cid_task_runs(const struct task_struct *t)
{
	return cpu_rq(t->cpu)->curr == t;
}

#define cid_for_each_possible_cpu(cpu)                      \
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) \
		if (cid_mask_has(cpu_possible_mask, cpu))

#endif /* _INVARIANTS_CID_RULES_H */
