// SPDX-License-Identifier: GPL-2.0-only
#include <cid_invariants.h>

#include "cid_effects.h"

#define FLAGS (MM_CID_TRANSIT | MM_CID_ONCPU | MM_CID_UNSET)

struct snapshot {
	const struct mm_struct *mm;
	unsigned int mode, word;
	bool existed;
};

static void take_snapshots(struct snapshot *snapshots)
{
	for (unsigned int number = 0; number < check_nr_tasks(); number++) {
		const struct task_struct *task = model_tasks[number].task;

		snapshots[number] = (struct snapshot){ .existed = task };
		if (!task || !task->mm || task == current)
			continue;
		snapshots[number].mm = task->mm;
		snapshots[number].mode = task->mm->mm_cid.mode;
		snapshots[number].word = task->mm_cid.cid;
	}
}

static bool is_member(const struct task_struct *task)
{
	return task && task->mm && !(task->flags & PF_USER_WORKER);
}

void cid_watch_own_op(void (*operation)(unsigned int arg), unsigned int arg)
{
	struct snapshot before[CHECK_MAX_TASKS] = { 0 };

	take_snapshots(before);
	operation(arg);
	for_each_model_task(number)
	{
		const struct task_struct *task = model_tasks[number].task;
		const struct snapshot *old = &before[number];
		unsigned int word = task->mm_cid.cid;

		if (old->mm && old->mm->mm_cid.mode == old->mode && word != old->word)
			env_violation("STABLE", "the word of T%u goes from %#x to %#x in one mode",
				      number, old->word, word);
		/* Or its first context switch would have to allocate. */
		if (!old->existed && is_member(task) && task->mm->mm_cid.mode == MM_CID_MODE_TASK &&
		    (word & FLAGS))
			env_violation("SETTLED", "T%u joins in task mode, and gets no ID", number);
	}
}

static bool is_low(const struct mm_struct *mm, unsigned int word)
{
	return (word & ~FLAGS) < mm->mm_cid.max_cids;
}

/* The word of the owner that will supply @next's ID on this CPU, or UNSET. */
static unsigned int owned_word(const struct task_struct *next)
{
	const struct mm_mm_cid *mc = &next->mm->mm_cid;
	unsigned int slot = per_cpu_ptr(mc->pcpu, check_this_cpu())->cid;
	unsigned int leaving = current->mm_cid.cid;

	if (mc->mode == MM_CID_MODE_TASK)
		return next->mm_cid.cid & FLAGS ? MM_CID_UNSET : next->mm_cid.cid;
	/* The task that leaves hands a low ID in transit to the CPU. */
	if (current->mm == next->mm && (leaving & MM_CID_TRANSIT) && is_low(next->mm, leaving))
		return (leaving & ~FLAGS) | MM_CID_ONCPU;
	return slot & MM_CID_ONCPU ? slot : MM_CID_UNSET;
}

static void check_switched_in(const struct task_struct *next, unsigned int owned)
{
	const struct mm_struct *mm = next->mm;
	unsigned long low_ids = BIT(mm->mm_cid.max_cids) - 1;
	unsigned int word = next->mm_cid.cid;

	if (word & MM_CID_TRANSIT)
		env_violation("SETTLED",
			      "a task is switched in as in transit, with no walk running");
	if (owned != MM_CID_UNSET && is_low(mm, owned) && word != owned)
		env_violation("STABLE", "an owner trades %#x, which is low, for %#x", owned, word);
	if (!is_low(mm, word) && (low_ids & ~mm->cid_pool.bits[0]))
		env_violation("COMPACT", "a task is switched in with %#x, and a low ID is free",
			      word);
	if (owned == MM_CID_UNSET && ((BIT(word & ~FLAGS) - 1) & ~mm->cid_pool.bits[0]))
		env_violation("COMPACT", "a new owner gets %#x, and a lower ID is free", word);
}

/* With no walk running, a low ID that was in transit stays with one of the two. */
static void check_switched_out(const struct mm_struct *mm, unsigned int word)
{
	if (is_low(mm, word) && !(mm->cid_pool.bits[0] & BIT(word & ~FLAGS)))
		env_violation("STABLE", "%#x goes back to the pool after the walk has ended", word);
}

void cid_watch_switch(unsigned int number)
{
	const struct task_struct *next = number == IDLE_TASK ? NULL : model_tasks[number].task;
	bool member = is_member(next);
	unsigned int owned = member ? owned_word(next) : MM_CID_UNSET;
	unsigned int prev_word = current->mm_cid.cid;
	const struct mm_struct *prev_mm = current->mm;

	model_switch_to(number);
	if (prev_word & MM_CID_TRANSIT)
		check_switched_out(prev_mm, prev_word);
	if (member)
		check_switched_in(next, owned);
}
