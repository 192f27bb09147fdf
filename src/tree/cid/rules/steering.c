// SPDX-License-Identifier: GPL-2.0-only
/* steering.h, for mainline's design. */
#if !HAVE_sched_mm_cid_join && !HAVE_mm_cid_active
#include <kernel/sched/sched.h>

#include <runtime.h>
#include <steering.h>

static __peek bool is_in_cpu_mode(const struct mm_struct *mm)
{
	return mm->mm_cid.mode == MM_CID_ONCPU;
}

static __peek bool is_walking_cpus(const struct mm_struct *mm)
{
	return mm->mm_cid.mode == MM_CID_TRANSIT;
}

static __peek bool owns_id_in_task_mode(const struct mm_struct *mm, unsigned int cpu)
{
	return ~mm->mm_cid.mode & per_cpu_ptr(mm->mm_cid.pcpu, cpu)->cid & MM_CID_ONCPU;
}

static __peek bool was_left_stale(const struct mm_struct *mm)
{
	return !mm->mm_cid.users && mm->mm_cid.mode;
}

static noinline void free_id_of_cpu(struct mm_struct *mm, unsigned int cpu)
{
	guard(rq_lock_irq)(cpu_rq(cpu));
	mm_drop_cid_on_cpu(mm, per_cpu_ptr(mm->mm_cid.pcpu, cpu));
}

static __peek bool finish_walk(struct mm_struct *mm, unsigned int cpu)
{
	if (!tree_holds(&mm->mm_cid.mutex))
		return false;
	if (!mm->mm_cid.mode && owns_id_in_task_mode(mm, cpu) && check_avoids(BUG_ID_STAYS_ON_CPU))
		free_id_of_cpu(mm, cpu);
	return true;
}

/* The walk that the last member did not make. */
static void revive(struct mm_struct *mm)
{
	unsigned int cpu;

	if (!was_left_stale(mm) || !check_avoids(BUG_STALE_MM))
		return;
	for_each_possible_cpu(cpu)
		free_id_of_cpu(mm, cpu);
	guard(raw_spinlock_irq)(&mm->mm_cid.lock);
	mm->mm_cid.pcpu_thrs = 0;
	WRITE_ONCE(mm->mm_cid.mode, 0);
}

/* The task holds the mutex, so the mode is of its own making. */
static __peek bool hide(struct task_struct *task)
{
	const struct mm_struct *mm = task->mm;
	bool walks_tasks = mm->mm_cid.mode & MM_CID_ONCPU;

	if (!task->mm_cid.active || task->mm_cid.cid != MM_CID_UNSET || is_in_cpu_mode(mm) ||
	    !check_avoids(walks_tasks ? BUG_BLOCKED_WALK : BUG_ALLOCATES_TWICE))
		return false;
	task->mm_cid.active = 0;
	return true;
}

static __peek void unhide(struct task_struct *task)
{
	task->mm_cid.active = 1;
}

static __peek bool counts_too_many_cpus(struct mm_struct *mm)
{
	return mm->mm_cid.nr_cpus_allowed > hweight_long(mm_cpus_allowed(mm)->bits[0]);
}

static void recount(struct mm_struct *mm)
{
	if (counts_too_many_cpus(mm) && check_avoids(BUG_MISCOUNT))
		mm->mm_cid.nr_cpus_allowed = cpumask_weight(mm_cpus_allowed(mm));
}

const struct cid_steering cid_steering = {
	.is_in_cpu_mode = is_in_cpu_mode,
	.is_walking_cpus = is_walking_cpus,
	.owns_id_in_task_mode = owns_id_in_task_mode,
	.revive = revive,
	.hide = hide,
	.unhide = unhide,
	.finish_walk = finish_walk,
	.recount = recount,
};
#endif
