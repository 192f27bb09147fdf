// SPDX-License-Identifier: GPL-2.0-only
/*
 * An ID that is lost does no harm until the process needs them all, which few
 * scenarios come to. These rules see the loss itself.
 */
#include <linux/mm.h>
#include <linux/mmu_context.h>

#include <cid_adapter.h>
#include <runtime.h>
#include <tasks.h>

#if HAVE_sched_mm_cid_join
#include <kernel/sched/mm_cid_internal.h>
#endif

static __peek unsigned long pool_of(struct mm_struct *mm)
{
	return *(const unsigned long *)mm_cidmask(mm);
}

static __peek void own(unsigned long *owned, unsigned int cid)
{
	if (cid >= hweight_long(adapter_possible_cpus()))
		env_violation("OWNER", "ID %#x has an owner, and is not in the pool", cid);
	else if (*owned & BIT(cid))
		env_violation("OWNER", "ID %u has two owners", cid);
	else
		*owned |= BIT(cid);
}

#define for_each_slot(cpu)                                       \
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) \
		if (adapter_possible_cpus() & BIT(cpu))

#if HAVE_sched_mm_cid_join || !HAVE_mm_cid_active

static __peek unsigned long owned_ids(struct mm_struct *mm)
{
	unsigned int mode = mm->mm_cid.mode;
	unsigned long owned = 0;

	if (mode & MM_CID_TRANSIT)
		env_violation("SETTLED", "the mode is changing, and nobody walks");
	for_each_slot(cpu)
	{
		unsigned int word = per_cpu_ptr(mm->mm_cid.pcpu, cpu)->cid;

		if (!(word & MM_CID_ONCPU))
			continue;
		if (!(mode & MM_CID_ONCPU))
			env_violation("PURE", "CPU %u owns ID %u in task mode", cpu,
				      (unsigned int)(word & ~MM_CID_ONCPU));
		own(&owned, word & ~MM_CID_ONCPU);
	}
	/* Not only the scenario's members: Linux gives IDs to user workers too. */
	for_each_model_task(number)
	{
		const struct task_struct *task = model_tasks[number].task;
		unsigned int word = task->mm_cid.cid;

		if (task->mm != mm || (word & (MM_CID_UNSET | MM_CID_ONCPU)))
			continue;
		if ((mode & MM_CID_ONCPU) && !(word & MM_CID_TRANSIT))
			env_violation("PURE", "T%u owns ID %u in CPU mode", number, word);
		own(&owned, word & ~MM_CID_TRANSIT);
	}
	return owned;
}

/* With too few the mm ends under a member, and with too many nobody waits for its work. */
static __peek void check_users(const struct mm_struct *mm)
{
	unsigned int active = 0;

	for_each_model_task(number)
	{
		const struct task_struct *task = model_tasks[number].task;

		active += task->mm == mm && task->mm_cid.active;
	}
	if (mm->mm_cid.users != active)
		env_violation("MEMBER", "the mm counts %u members, but has %u", mm->mm_cid.users,
			      active);
}

static __peek void reach_mode(unsigned int mode)
{
	check_reach(mode & MM_CID_ONCPU ? "to_cpu_mode" : "to_task_mode");
}

static __peek void note_covers(const struct cid_members *members)
{
	struct mm_struct *mm = members->mm;

	if (mm->mm_cid.mode & MM_CID_TRANSIT)
		reach_mode(mm->mm_cid.mode);
	if (adapter_work_is_pending())
		check_reach("deferred_mode_changes");
	if (hweight_long(pool_of(mm)) == hweight_long(adapter_possible_cpus()))
		check_reach("a full pool");
}

/* A serial scenario has no state in the middle of a walk. */
static __peek void watch_own_op(void (*operation)(unsigned int arg), unsigned int arg)
{
	struct mm_struct *mm = current->mm;
	unsigned int mode = mm ? mm->mm_cid.mode : 0;

	operation(arg);
	for_each_model_task(number)
	{
		if (mm && cid_member_of(number) == mm && mm->mm_cid.mode != mode)
			reach_mode(mm->mm_cid.mode);
	}
}

#else

/* In Linux 6.12 only CPUs own IDs, and there are no modes to reach. */
static __peek unsigned long owned_ids(struct mm_struct *mm)
{
	unsigned long owned = 0;

	for_each_slot(cpu)
	{
		int word = per_cpu_ptr(mm->pcpu_cid, cpu)->cid;

		if (!mm_cid_is_unset(word))
			own(&owned, mm_cid_clear_lazy_put(word));
	}
	return owned;
}

#endif

static __peek void check_at_rest(const struct cid_members *members, unsigned long ever_allowed)
{
	unsigned long owned = owned_ids(members->mm), pool = pool_of(members->mm);

	if (pool & ~owned)
		env_violation("OWNER", "ID %u is lost: it is taken, and nobody owns it",
			      (unsigned int)__ffs(pool & ~owned));
	if (owned & ~pool)
		env_violation("OWNER", "ID %u has an owner, and is free",
			      (unsigned int)__ffs(owned & ~pool));
#if HAVE_sched_mm_cid_join || !HAVE_mm_cid_active
	check_users(members->mm);
#endif
}

const struct cid_rules cid_rules = {
	.at_rest = check_at_rest,
#if HAVE_sched_mm_cid_join || !HAVE_mm_cid_active
	.each_step = note_covers,
	.watch_own_op = watch_own_op,
#endif
};
