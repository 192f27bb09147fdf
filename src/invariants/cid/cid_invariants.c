// SPDX-License-Identifier: GPL-2.0-only
#include <linux/minmax.h>

#include <feature.h>

#include "cid_invariants.h"

#define FLAGS (MM_CID_ONCPU | MM_CID_TRANSIT | MM_CID_UNSET)

unsigned int cid_seen_by(const struct task_struct *t)
{
	return t->mm_cid.cid & ~(MM_CID_ONCPU | MM_CID_TRANSIT);
}

static unsigned int slot_word(const struct mm_struct *mm, unsigned int cpu)
{
	return per_cpu_ptr(mm->mm_cid.pcpu, cpu)->cid;
}

int cid_owned_by_task(const struct task_struct *t)
{
	return t->mm_cid.cid & (MM_CID_ONCPU | MM_CID_UNSET) ? -1 : (int)cid_seen_by(t);
}

int cid_owned_by_cpu(const struct mm_struct *mm, unsigned int cpu)
{
	unsigned int word = slot_word(mm, cpu);

	return word & MM_CID_ONCPU ? (int)(word & ~FLAGS) : -1;
}

bool cid_in_cpu_mode(const struct mm_struct *mm)
{
	return mm->mm_cid.mode & MM_CID_ONCPU;
}

/* A quarter more than @running, but no more than there are CPUs. */
static unsigned int ids_for(unsigned int running)
{
	return min(running * 5 / 4, cid_count_cpus(cpu_possible_mask));
}

/* The fewest members that stay in CPU mode: one if confined, else three quarters of @allowed. */
static unsigned int cpu_mode_floor(unsigned int allowed)
{
	unsigned int possible = cid_count_cpus(cpu_possible_mask);
	unsigned int floor = min((allowed * 3 + 3) / 4, possible / 2);
	bool confined = allowed <= 4 && allowed < possible;

	if (!env_feat(CID_HYSTERESIS))
		return allowed + 1;
	return floor && !confined ? floor : 1;
}

static bool work_pending(const struct mm_mm_cid *mc)
{
	return mc->irq_work.flags.counter || mc->work.node.pprev || mc->work.running;
}

bool cid_check_outsider(const struct task_struct *t)
{
	if (t->mm_cid.active || t->mm_cid.node.pprev)
		return cid_broken("MEMBER", "a task that cannot run user code is a member");
	if (t->mm_cid.cid != MM_CID_UNSET)
		return cid_broken("MEMBER", "a task that is not a member has ID word %#x",
				  t->mm_cid.cid);
	return true;
}

bool cid_check_member(const struct mm_struct *mm, struct task_struct *const *members,
		      unsigned int nr)
{
	const struct hlist_node *node = mm->mm_cid.user_list.first;
	unsigned int listed = 0;
	/* Compares the two sets in linear time. */
	uintptr_t balance = 0;

	if (mm->mm_cid.users != nr)
		return cid_broken("MEMBER", "the mm counts %u members, but has %u",
				  mm->mm_cid.users, nr);

	for (unsigned int i = 0; i < nr; i++) {
		const struct sched_mm_cid *state = &members[i]->mm_cid;

		if (members[i]->mm != mm || !state->active || !state->node.pprev)
			return cid_broken("MEMBER", "task %u of %u is not a member of its mm", i,
					  nr);
		balance += (uintptr_t)&state->node;
	}
	for (; node && listed <= nr; node = node->next, listed++)
		balance -= (uintptr_t)node;
	if (listed != nr || balance)
		return cid_broken("MEMBER", "the mm's list is not that of its %u members", nr);
	return true;
}

bool cid_check_task(const struct mm_struct *mm, const struct task_struct *t)
{
	unsigned int word = t->mm_cid.cid;

	if (__builtin_popcount(word & FLAGS) > 1)
		return cid_broken("OWNER", "a task's ID word %#x has two flags", word);
	if (!cid_task_runs(t)) {
		if (word & MM_CID_TRANSIT)
			return cid_broken("OWNER", "a task is off its CPU with ID %u in transit",
					  word & ~FLAGS);
	} else if ((word & FLAGS) && word != slot_word(mm, t->cpu)) {
		return cid_broken("OWNER", "the task on CPU %u has ID word %#x, but its slot %#x",
				  t->cpu, word, slot_word(mm, t->cpu));
	}
	return true;
}

bool cid_check_owner(const struct mm_struct *mm, struct task_struct *const *members,
		     unsigned int nr)
{
	unsigned int possible = cid_count_cpus(cpu_possible_mask);
	struct cpumask owned = {};

	for (unsigned int i = 0; i < nr; i++) {
		unsigned int word = members[i]->mm_cid.cid;

		if (!cid_check_task(mm, members[i]))
			return false;
		if (!(word & (MM_CID_ONCPU | MM_CID_UNSET)) &&
		    !cid_claim(&owned, word & ~MM_CID_TRANSIT, possible))
			return false;
	}
	cid_for_each_possible_cpu(cpu) {
		unsigned int word = slot_word(mm, cpu);

		if ((word & MM_CID_ONCPU) && !cid_claim(&owned, word & ~MM_CID_ONCPU, possible))
			return false;
	}
	return cid_check_pool(&owned, &mm->cid_pool);
}

bool cid_check_pure(const struct mm_struct *mm, struct task_struct *const *members, unsigned int nr)
{
	unsigned int mode = mm->mm_cid.mode;

	if (mode == MM_CID_MODE_TASK || mode == MM_CID_MODE_TO_CPU) {
		cid_for_each_possible_cpu(cpu) {
			if (slot_word(mm, cpu) & MM_CID_ONCPU)
				return cid_broken("PURE", "CPU %u owns ID %u while tasks own IDs",
						  cpu, slot_word(mm, cpu) & ~FLAGS);
		}
		return true;
	}
	for (unsigned int i = 0; i < nr; i++) {
		if (!(members[i]->mm_cid.cid & FLAGS))
			return cid_broken("PURE", "a task owns ID %u while CPUs own IDs",
					  members[i]->mm_cid.cid);
	}
	return true;
}

/* The first CPU that is in @mask but not in @within, or nr_cpu_ids. */
static unsigned int first_outside(const struct cpumask *mask, const struct cpumask *within)
{
	for (unsigned int i = 0; i < BITS_TO_LONGS(nr_cpu_ids); i++) {
		unsigned long outside = mask->bits[i] & ~within->bits[i];

		if (outside)
			return i * BITS_PER_LONG + __ffs(outside);
	}
	return nr_cpu_ids;
}

bool cid_check_union(const struct mm_struct *mm, struct task_struct *const *members,
		     unsigned int nr, const struct cpumask *ever)
{
	const struct cpumask *allowed = &mm->cid_cpus_allowed;
	unsigned int cpu;

	for (unsigned int i = 0; i < nr; i++) {
		cpu = first_outside(&members[i]->cpus_mask, allowed);
		if (cpu != nr_cpu_ids)
			return cid_broken("UNION", "a member's CPU %u is not in the allowed set",
					  cpu);
	}
	if (mm->mm_cid.nr_cpus_allowed != cid_count_cpus(allowed))
		return cid_broken("UNION", "the allowed set has %u CPUs, but is counted as %u",
				  cid_count_cpus(allowed), mm->mm_cid.nr_cpus_allowed);
	if (!ever)
		return true;

	cpu = first_outside(ever, allowed);
	if (cpu != nr_cpu_ids)
		return cid_broken("UNION", "the allowed set has lost CPU %u", cpu);
	cpu = first_outside(allowed, ever);
	if (cpu != nr_cpu_ids)
		return cid_broken("UNION", "CPU %u is in the allowed set, but never was a member's",
				  cpu);
	return true;
}

bool cid_check_settled(const struct mm_struct *mm, unsigned int nr)
{
	const struct mm_mm_cid *mc = &mm->mm_cid;
	unsigned int allowed = cid_count_cpus(&mm->cid_cpus_allowed);
	unsigned int max_cids = ids_for(min(allowed, nr));
	unsigned int floor = mc->mode == MM_CID_MODE_CPU ? cpu_mode_floor(allowed) : 0;

	if (mc->mode != MM_CID_MODE_TASK && mc->mode != MM_CID_MODE_CPU)
		return cid_broken("SETTLED", "the mode is %#x, with no walk in progress", mc->mode);
	if (mc->update_deferred && !work_pending(mc))
		return cid_broken("SETTLED", "an update is deferred, but no work is queued");
	if (mc->max_cids != max_cids)
		return cid_broken("SETTLED", "max_cids is %u, not %u", mc->max_cids, max_cids);
	if (mc->pcpu_thrs != floor)
		return cid_broken("SETTLED", "pcpu_thrs is %u, not %u", mc->pcpu_thrs, floor);
	if (mc->mode == MM_CID_MODE_TASK && nr > max_cids)
		return cid_broken("SETTLED", "task mode with %u members for %u IDs", nr, max_cids);
	if (nr < floor && !mc->update_deferred)
		return cid_broken("SETTLED", "CPU mode with %u members, fewer than %u", nr, floor);
	return true;
}

bool cid_check_lifetime(const struct mm_struct *mm)
{
	if (work_pending(&mm->mm_cid))
		return cid_broken("LIFETIME", "work is pending on an mm that has no members");
	return true;
}

bool cid_check_compact(const struct mm_struct *mm)
{
	unsigned int allowed = cid_count_cpus(&mm->cid_cpus_allowed);

	for (unsigned int cid = ids_for(allowed); cid < nr_cpu_ids; cid++) {
		if (cid_mask_has(&mm->cid_pool, cid))
			return cid_broken("COMPACT", "ID %u is allocated, with %u CPUs allowed",
					  cid, allowed);
	}
	return true;
}

bool cid_check_quiescent(const struct mm_struct *mm, struct task_struct *const *members,
			 unsigned int nr)
{
	if (!cid_check_member(mm, members, nr))
		return false;
	if (!nr)
		return cid_check_lifetime(mm);
	return cid_check_pure(mm, members, nr) && cid_check_owner(mm, members, nr) &&
	       cid_check_union(mm, members, nr, NULL) && cid_check_settled(mm, nr);
}

bool cid_check_mm(const struct mm_struct *mm, struct task_struct *const *members, unsigned int nr)
{
	return cid_check_running(members, nr) && cid_check_quiescent(mm, members, nr) &&
	       cid_check_compact(mm);
}
