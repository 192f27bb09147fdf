// SPDX-License-Identifier: GPL-2.0-only
/* The validators of src/cid, as rules of the scenarios. */
#include <linux/minmax.h>

#include <cid_adapter.h>
#include <cid_invariants.h>
#include <cid_model.h>

#include "cid_effects.h"

/* Work is deferred only for a change of mode that is due. */
static void check_deferral(const struct mm_mm_cid *mc)
{
	if (!mc->lock.dep_map.owner && mc->update_deferred && mc->users >= mc->pcpu_thrs)
		env_violation("SETTLED", "work is queued, though %u members are enough", mc->users);
}

static void check_each_step(const struct cid_members *members)
{
	cid_check_pure(members->mm, members->all, members->nr);
	check_deferral(&members->mm->mm_cid);
	if (members->mm->cid_pool.bits[0] == BIT(cid_count_cpus(cpu_possible_mask)) - 1)
		check_reach("a full pool");
}

static void check_at_rest(const struct cid_members *members, unsigned long ever_allowed)
{
	cid_check_quiescent(members->mm, members->all, members->nr);
	if (members->mm->cid_cpus_allowed.bits[0] & ~ever_allowed)
		env_violation("COMPACT", "the allowed set has a CPU that no member had");
	if (check_is_serial() && !cid_has_stray)
		cid_check_compact(members->mm);
}

static void check_outsider(const struct task_struct *task)
{
	cid_check_outsider(task);
}

/* Above every digit, and odd, so that a number that wraps on a large machine loses none. */
#define OUTCOME_BASE 41

static u64 append_word(u64 code, unsigned int word)
{
	return code * OUTCOME_BASE + (word >> 29) * NR_CPUS + (word & (NR_CPUS - 1));
}

/* In digits: each task's ID word, each CPU's task, and the slots, mode and pool of one mm. */
static u64 outcome(void)
{
	const struct mm_struct *mm = NULL;
	u64 code = 0;

	for (unsigned int number = 0; number < check_nr_tasks(); number++) {
		const struct task_struct *task = model_tasks[number].task;

		mm = mm ?: cid_member_of(number);
		code = append_word(code, cid_member_of(number) ? task->mm_cid.cid : MM_CID_UNSET);
	}
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		const struct task_struct *task = check_cpu_current(cpu);

		code = code * OUTCOME_BASE +
		       (task ? min_t(unsigned int, check_task_number(task), IDLE_TASK) : 0);
	}
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		code = append_word(code, mm ? per_cpu_ptr(mm->mm_cid.pcpu, cpu)->cid : 0);
	code = append_word(code, mm ? mm->mm_cid.mode : 0);
	return code * OUTCOME_BASE + (mm ? mm->cid_pool.bits[0] : 0);
}

const struct cid_rules cid_rules = {
	.each_step = check_each_step,
	.at_rest = check_at_rest,
	.outsider = check_outsider,
	.outcome = outcome,
	.watch_own_op = cid_watch_own_op,
	.watch_switch = cid_watch_switch,
};
