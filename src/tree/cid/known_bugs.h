/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Part of adapter.c: the way round the bugs of sim/check/known/cid, which all
 * need an exec. With rules/, each is steered round where it would strike. Without,
 * the triggers are wider, and two of them cut the search. Once those bugs are fixed
 * a failed exec changes nothing, so the runs without one cover what would follow.
 */
#include "steering.h"

#define can_steer() (&cid_steering != NULL)

static struct exec_ghost {
	struct mm_struct *old_mm;
	bool failed; /* and it is joining the old mm again */
	bool holds_mutex; /* in that join */
	bool waits_for_switch; /* that join has left its ID to the next switch */
	bool hidden;
} exec_ghosts[CHECK_MAX_TASKS + 1];

/* The mm that a task was joining again when it left this CPU, where a walk may have met it. */
static struct mm_struct *rejoined_on[NR_CPUS];

/* The idle tasks share the last, which stays empty. */
static __peek struct exec_ghost *ghost_of(const struct task_struct *task)
{
	unsigned int number = check_task_number(task);

	return &exec_ghosts[number < check_nr_tasks() ? number : CHECK_MAX_TASKS];
}

static __peek void known_bugs_exec_begins(void)
{
	ghost_of(current)->old_mm = adapter_task_mm(current);
}

/* Under weak memory even a walk that begins later can read the old mm. */
static __peek bool may_be_watched_by_walk(const struct mm_struct *old_mm)
{
	if (!old_mm || !check_object_alive(old_mm))
		return false;
	if (check_is_weak() && !check_is_serial())
		return true;
	return tree_rq_is_locked(check_this_cpu()) &&
	       (!can_steer() || cid_steering.is_walking_cpus(old_mm));
}

static noinline void pass_through_rq_lock(void)
{
	guard(task_rq_lock)(current);
}

static noinline void init_cid_with_affinity_locked(struct mm_struct *mm)
{
	guard(raw_spinlock)(&current->pi_lock);
	mm_init_cid(mm, current);
}

static void known_bugs_after_init_cid(struct mm_struct *mm)
{
	if (can_steer())
		cid_steering.recount(mm);
	else if (!check_is_serial() && check_avoids(BUG_MISCOUNT))
		init_cid_with_affinity_locked(mm);
}

static __peek void known_bugs_before_join(bool failed)
{
	struct exec_ghost *ghost = ghost_of(current);
	struct mm_struct *old_mm = ghost->old_mm;

	*ghost = (struct exec_ghost){ .failed = failed };
	if (!failed && may_be_watched_by_walk(old_mm) && check_avoids(BUG_TORN_MEMBERSHIP))
		pass_through_rq_lock();
}

static __peek bool has_known_member(const struct mm_struct *mm)
{
	for (unsigned int number = 0; number < check_nr_tasks(); number++) {
		if (cid_member_of(number) == mm)
			return true;
	}
	return false;
}

static __peek void known_bugs_mutex_taken(void)
{
	struct exec_ghost *ghost = ghost_of(current);
	struct mm_struct *mm = adapter_task_mm(current);

	if (!ghost->failed)
		return;
	if (can_steer())
		cid_steering.revive(mm);
	else if (!has_known_member(mm) && check_avoids(BUG_STALE_MM))
		check_cut();
	ghost->holds_mutex = true;
}

static __peek struct mm_struct *mm_being_rejoined(const struct task_struct *task)
{
	return task && ghost_of(task)->failed ? adapter_task_mm(task) : NULL;
}

static __peek void finish_walks(void)
{
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		struct mm_struct *mm = mm_being_rejoined(check_cpu_current(cpu));

		if (mm)
			cid_steering.finish_walk(mm, cpu);
		if (rejoined_on[cpu] && cid_steering.finish_walk(rejoined_on[cpu], cpu))
			rejoined_on[cpu] = NULL;
	}
}

static __peek void known_bugs_mutex_releasing(void)
{
	struct exec_ghost *ghost = ghost_of(current);

	if (can_steer())
		finish_walks();
	if (!ghost->holds_mutex)
		return;
	ghost->holds_mutex = false;
	ghost->waits_for_switch = !can_steer() ||
				  cid_steering.is_in_cpu_mode(adapter_task_mm(current));
}

static __peek void known_bugs_picked(struct task_struct *next)
{
	struct mm_struct *mm = mm_being_rejoined(current);
	struct exec_ghost *ghost = ghost_of(next);

	if (mm && can_steer() && cid_steering.owns_id_in_task_mode(mm, check_this_cpu()))
		rejoined_on[check_this_cpu()] = mm;
	if (!ghost->holds_mutex)
		return;
	if (can_steer())
		ghost->hidden = cid_steering.hide(next);
	else if (check_avoids(BUG_BLOCKED_WALK))
		check_cut();
}

static __peek void known_bugs_switched(struct task_struct *next)
{
	struct exec_ghost *ghost = ghost_of(next);

	if (ghost->hidden)
		cid_steering.unhide(next);
	ghost->hidden = false;
}

static __peek bool has_no_id(void)
{
	return current->mm_cid.cid == MM_CID_UNSET;
}

/* What the next switch would do. */
static noinline void switch_in_again(void)
{
#if HAVE_mm_cid_schedin
	guard(task_rq_lock)(current);
	if (has_no_id())
		mm_cid_schedin(current);
#else
	check_cut();
#endif
}

static __peek void known_bugs_after_join(void)
{
	struct exec_ghost *ghost = ghost_of(current);

	if (ghost->waits_for_switch && has_no_id() && check_avoids(BUG_NO_ID))
		switch_in_again();
	*ghost = (struct exec_ghost){ 0 };
}
