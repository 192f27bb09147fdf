// SPDX-License-Identifier: GPL-2.0-only
/* A task holds its ID's guard for as long as it has the CPU, as user code could. */
#include <cid_hooks.h>
#include <cid_invariants.h>

#include "processes.h"

/* One more than the CPU that uses each ID of each process, or 0. */
static unsigned int guards[MAX_PROCESSES][STRESS_MAX_THREADS];

static DEFINE_PER_CPU(unsigned int, guarded_cid);

static unsigned int *guard_of(unsigned int cid)
{
	return &guards[process_of(current)][cid];
}

static void take_guard(void)
{
	unsigned int cpu = raw_smp_processor_id(), cid = task_mm_cid(current), holder;

	per_cpu(guarded_cid, cpu) = cid;
	if (cid >= nr_cpu_ids) {
		env_violation("RANGE", "CPU %u runs with ID %#x, of %u", cpu, cid, nr_cpu_ids);
		return;
	}
	holder = __atomic_exchange_n(guard_of(cid), cpu + 1, __ATOMIC_RELAXED);
	if (holder)
		env_violation("UNIQUE", "CPUs %u and %u both use ID %u", holder - 1, cpu, cid);
	if (READ_ONCE(current->mm_cid.cid) & MM_CID_TRANSIT)
		stress_reached(GOAL_SWITCH_IN_WALK);
}

static void drop_guard(void)
{
	unsigned int cpu = raw_smp_processor_id(), cid = per_cpu(guarded_cid, cpu);

	if (task_mm_cid(current) != cid)
		env_violation("UNIQUE", "ID %u was taken from the running task of CPU %u", cid,
			      cpu);
	/* Acquire, so that the guard is free before the ID is. */
	if (cid < nr_cpu_ids)
		__atomic_exchange_n(guard_of(cid), 0, __ATOMIC_ACQ_REL);
}

static void setup(unsigned int nr_threads)
{
	static const struct tasks_config config = {
		.nr_processes = 2,
		.arrive = take_guard,
		.depart = drop_guard,
	};

	tasks_setup(&config);
}

static bool step(struct choices *choices)
{
	unsigned int roll = choose(choices, 100);

	native_poll_interrupts();
	if (roll < 60)
		return tasks_switch(choices);
	if (roll < 70)
		return tasks_go_idle();
	if (roll < 85)
		return tasks_live(choices);
	if (roll < 90)
		return tasks_change_affinity(choices);
	return env_run_work();
}

/* COMPACT is left out: it need not hold after races for the pool. */
static void check_mm(struct mm_struct *mm, struct task_struct *const *members, unsigned int nr)
{
	if (cid_check_running(members, nr))
		cid_check_quiescent(mm, members, nr);
}

static void check(void)
{
	tasks_visit_mms(check_mm);
}

static const struct required_goal goals[] = {
	{ GOAL_SWITCH, "switches" },
	{ GOAL_MIGRATE, "migrations" },
	{ GOAL_CLONE, "clones" },
	{ GOAL_EXEC, "execs" },
	{ GOAL_EXIT, "exits" },
	{ GOAL_AFFINITY, "affinity changes" },
	{ EV_CID_TO_CPU, "changes to CPU mode" },
	{ EV_CID_TO_TASK, "changes to task mode" },
	{ EV_CID_DEFERRED, "of those, deferred by an affinity change" },
	{ GOAL_SWITCH_IN_WALK, "switches during a change of mode" },
	{},
};

const struct stress_test cid_stress = {
	.name = "cid",
	.operations = 40000,
	.goals = goals,
	.setup = setup,
	.step = step,
	.check = check,
};
