// SPDX-License-Identifier: GPL-2.0-only
#include "cid_invariants.h"

#define FLAGS (MM_CID_VALID | MM_CID_LAZY_PUT)

unsigned int cid_seen_by(const struct task_struct *t)
{
	return t->mm_cid;
}

static unsigned int slot_word(const struct mm_struct *mm, unsigned int cpu)
{
	return per_cpu_ptr(mm->pcpu_cid, cpu)->cid;
}

/* A task only ever borrows. */
int cid_owned_by_task(const struct task_struct *t)
{
	return -1;
}

int cid_owned_by_cpu(const struct mm_struct *mm, unsigned int cpu)
{
	unsigned int word = slot_word(mm, cpu);

	return word == MM_CID_EMPTY ? -1 : (int)(word & ~FLAGS);
}

bool cid_in_cpu_mode(const struct mm_struct *mm)
{
	return true;
}

bool cid_check_outsider(const struct task_struct *t)
{
	if (t->mm_cid_active || t->mm_cid != MM_CID_NONE)
		return cid_broken("MEMBER", "a task with no mm is active or has an ID");
	return true;
}

bool cid_check_member(const struct mm_struct *mm, struct task_struct *const *members,
		      unsigned int nr)
{
	for (unsigned int i = 0; i < nr; i++) {
		if (members[i]->mm != mm || !members[i]->mm_cid_active)
			return cid_broken("MEMBER", "task %u of %u is not active in its mm", i, nr);
	}
	return true;
}

/* A task only borrows its CPU's ID. A mark on the slot does not end the loan. */
bool cid_check_task(const struct mm_struct *mm, const struct task_struct *t)
{
	unsigned int word = slot_word(mm, t->cpu);

	if (!cid_task_runs(t)) {
		if (t->mm_cid != MM_CID_NONE)
			return cid_broken("OWNER", "a task is off its CPU with ID %d", t->mm_cid);
	} else if (word == MM_CID_EMPTY || (word & ~FLAGS) != cid_seen_by(t)) {
		return cid_broken("OWNER", "the task on CPU %u has ID %d, but its slot holds %#x",
				  t->cpu, t->mm_cid, word);
	}
	return true;
}

bool cid_check_owner(const struct mm_struct *mm, struct task_struct *const *members,
		     unsigned int nr)
{
	struct cpumask owned = {};

	for (unsigned int i = 0; i < nr; i++) {
		if (!cid_check_task(mm, members[i]))
			return false;
	}
	cid_for_each_possible_cpu(cpu) {
		unsigned int word = slot_word(mm, cpu);

		if (word != MM_CID_EMPTY && !cid_claim(&owned, word & ~FLAGS, nr_cpu_ids))
			return false;
	}
	return cid_check_pool(&owned, &mm->cid_pool);
}

bool cid_check_quiescent(const struct mm_struct *mm, struct task_struct *const *members,
			 unsigned int nr)
{
	return cid_check_member(mm, members, nr) && cid_check_owner(mm, members, nr);
}

bool cid_check_mm(const struct mm_struct *mm, struct task_struct *const *members, unsigned int nr)
{
	return cid_check_running(members, nr) && cid_check_quiescent(mm, members, nr);
}
