// SPDX-License-Identifier: GPL-2.0-only
/* What family.c does not cover: longer races, longer sequences, and unusual machines. */
#include "cid_model.h"

/* Twice the states of the largest quick scenario that has an operation with no limit. */
#define FINITE_BELOW 400000

static void one_thread(void)
{
	cid_start(1, check_nr_cpus());
}

/* The next clone starts CPU mode. */
static void a_thread_per_cpu(void)
{
	cid_start(check_nr_cpus(), check_nr_cpus());
}

/* In CPU mode, with every CPU owning an ID. */
static void more_threads_than_cpus(void)
{
	cid_start(check_nr_cpus() + 1, check_nr_cpus());
	cid_run_everywhere(check_nr_cpus());
}

/* In CPU mode, until the process is allowed more CPUs. */
static void two_threads_on_one_cpu(void)
{
	cid_start(2, 1);
}

static void three_threads_on_one_cpu(void)
{
	cid_start(3, 1);
}

static void a_kernel_thread_and_a_process(void)
{
	cid_start(1, 1);
	cid_start_kthread();
}

/* CPU 1 is not possible, so nr_cpu_ids is more than the number of CPUs. */
static void a_hole_among_the_cpus(void)
{
	adapter_boot((BIT(check_nr_cpus()) - 1) & ~BIT(1));
	cid_start_process(1, check_nr_cpus());
}

static void start_in_cpu_mode(unsigned int nr_threads, unsigned int nr_allowed)
{
	cid_start_in_cpu_mode(nr_threads, nr_allowed);
	cid_run_everywhere(nr_allowed);
}

static void two_threads_on_two_cpus(void)
{
	start_in_cpu_mode(2, 2);
}

static void three_threads_on_two_cpus(void)
{
	start_in_cpu_mode(3, 2);
}

static void three_threads_on_three_cpus(void)
{
	start_in_cpu_mode(3, 3);
}

static void two_threads_and_two_cpus_online(void)
{
	two_threads_on_one_cpu();
	cid_keep_online(2);
}

CHECK_SCENARIO(round_trip) = {
	.name = "cid/round-trip",
	.about = "a clone and an exit change the mode and back, beside context switches",
	.subsystem = &cid_subsystem,
	.tier = TIER_TOUR,
	.cpus = 2,
	.tasks = 3,
	.without = EAGER_RETURN,
	.setup = a_thread_per_cpu,
	.ops = { { &op_switch, 4 }, { &op_clone, 1 }, { &op_exit, 1 } },
	.covers = { "to_cpu_mode", "to_task_mode", "a full pool" },
	ON_LINUX(.cpus = 4, .setup = two_threads_on_two_cpus,
		 .ops = { { &op_switch, 3 }, { &op_clone, 1 }, { &op_exit, 1 } },
		 .covers = { "to_task_mode" }),
};

CHECK_SCENARIO(to_cpu) = {
	.name = "cid/to-cpu",
	.about = "the task walk, preempted and migrated, beside any number of switches",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = a_thread_per_cpu,
	.ops = { { &op_switch }, { &op_preempt, 1 }, { &op_clone, 1 } },
	.finite_below = FINITE_BELOW,
	.covers = { "to_cpu_mode", "a full pool" },
	ON_LINUX(.ops = { { &op_switch, 4 }, { &op_preempt, 1 }, { &op_clone, 1 } }),
};

CHECK_SCENARIO(exec_preempted) = {
	.name = "cid/exec-preempted",
	.about = "a failed exec is preempted while another thread clones",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = a_thread_per_cpu,
	.ops = { { &op_switch, 1 }, { &op_preempt, 1 }, { &op_failed_exec, 1 }, { &op_clone, 1 } },
	.covers = { "to_cpu_mode" },
};

CHECK_SCENARIO(exec_narrowed) = {
	.name = "cid/exec-narrowed",
	.about = "an outsider confines a task in its exec, and the new process grows and shrinks",
	.subsystem = &cid_subsystem,
	.cpus = 4,
	.spare_cpus = 2,
	.tasks = 4,
	.setup = one_thread,
	.ops = { { &op_exec, 1 }, { &op_narrow, 1 } },
	.pools[PHASE_CLOSING] = { 5, { &op_clone, &op_widen, &op_exit } },
	.covers = { "to_cpu_mode" },
};

CHECK_SCENARIO(deferred_preempted) = {
	.name = "cid/deferred-preempted",
	.about = "deferred work on three CPUs, beside a failed exec, with a preemption anywhere",
	.subsystem = &cid_subsystem,
	.cpus = 3,
	.tasks = 3,
	.without = EAGER_RETURN,
	.setup = three_threads_on_one_cpu,
	.ops = { { &op_preempt, 1 }, { &op_unpin, 1 }, { &op_failed_exec, 1 } },
	.covers = { "deferred_mode_changes" },
	ON_LINUX(.cpus = 6, .setup = two_threads_and_two_cpus_online,
		 .ops = { { &op_preempt, 1 }, { &op_unpin, 1 }, { &op_failed_exec, 1 } }),
};

CHECK_SCENARIO(outsiders) = {
	.name = "cid/outsiders",
	.about = "fork, kernel threads and user workers",
	.subsystem = &cid_subsystem,
	.tier = TIER_DEEP,
	.cpus = 2,
	.tasks = 3,
	.setup = a_kernel_thread_and_a_process,
	.ops = { { &op_switch, 2 },
		 { &op_fork, 1 },
		 { &op_clone_worker, 1 },
		 { &op_exec, 1 },
		 { &op_failed_exec, 1 },
		 { &op_widen, 1 } },
	ON_LINUX(.ops = { { &op_switch, 1 },
			  { &op_fork, 1 },
			  { &op_clone_worker, 1 },
			  { &op_exec, 1 },
			  { &op_failed_exec, 1 },
			  { &op_widen, 1 } }),
};

/*
 * The generated ones cover it, but --no-reduce cannot search them under weak memory:
 * it follows even the setting up of a new mm, which mixes sizes.
 */
CHECK_SCENARIO(weak_to_cpu) = {
	.name = "cid/weak-to-cpu",
	.about = "the task walk, with switches that read stale values",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 3,
	.weak = true,
	.setup = a_thread_per_cpu,
	.ops = { { &op_switch, 3 }, { &op_clone, 1 } },
	.covers = { "to_cpu_mode" },
};

CHECK_SCENARIO(thresholds) = {
	.name = "cid/thresholds",
	.about = "the real thresholds on four CPUs, by clones, exits and affinity changes",
	.subsystem = &cid_subsystem,
	.cpus = 4,
	.tasks = 5,
	.serial = true,
	.setup = two_threads_on_one_cpu,
	.ops = { { &op_watched_switch, 2 },
		 { &op_clone, 4 },
		 { &op_exit, 1 },
		 { &op_widen, 1 },
		 { &op_unpin, 1 } },
	.covers = { "to_cpu_mode", "to_task_mode" },
};

CHECK_SCENARIO(holes) = {
	.name = "cid/holes",
	.about = "four possible CPUs that are not numbered in a row",
	.subsystem = &cid_subsystem,
	.cpus = 5,
	.tasks = 5,
	.serial = true,
	.setup = a_hole_among_the_cpus,
	.ops = { { &op_watched_switch, 2 }, { &op_clone, 4 }, { &op_exit, 1 } },
	.covers = { "to_cpu_mode" },
};

CHECK_SCENARIO(hotplug) = {
	.name = "cid/hotplug",
	.about = "the mode changes while a CPU that owns an ID is offline",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 3,
	.serial = true,
	.without = EAGER_RETURN,
	.setup = more_threads_than_cpus,
	.ops = { { &op_watched_switch, 3 },
		 { &op_offline, 1 },
		 { &op_online, 1 },
		 { &op_exit, 2 },
		 { &op_clone, 2 } },
	.covers = { "to_task_mode", "to_cpu_mode" },
	ON_LINUX(.cpus = 4, .setup = three_threads_on_two_cpus,
		 .ops = { { &op_watched_switch, 3 },
			  { &op_offline, 1 },
			  { &op_online, 1 },
			  { &op_exit, 2 },
			  { &op_clone, 2 } },
		 .covers = { "to_task_mode" }),
};

CHECK_SCENARIO(churn) = {
	.name = "cid/churn",
	.about = "any number of threads come, go and switch, and the IDs stay low and stable",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 3,
	.serial = true,
	.without = EAGER_RETURN,
	.setup = one_thread,
	.ops = { { &op_watched_switch },
		 { &op_clone },
		 { &op_exit },
		 { &op_failed_exec },
		 { &op_starved_exec } },
	.finite_below = FINITE_BELOW,
	.covers = { "to_cpu_mode", "to_task_mode" },
	ON_LINUX(.cpus = 4, .setup = two_threads_on_two_cpus,
		 .ops = { { &op_watched_switch, 3 },
			  { &op_clone, 3 },
			  { &op_exit, 3 },
			  { &op_failed_exec, 2 },
			  { &op_starved_exec, 1 } },
		 .covers = { "to_task_mode" }),
};

CHECK_SCENARIO(cpu_mode) = {
	.name = "cid/cpu-mode",
	.about = "any number of threads come and go, and two CPUs keep their IDs to the end",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 3,
	.serial = true,
	.setup = more_threads_than_cpus,
	.ops = { { &op_watched_switch }, { &op_clone }, { &op_exit }, { &op_failed_exec } },
	.finite_below = FINITE_BELOW,
	.covers = { "a full pool" },
};

CHECK_SCENARIO(one_cpu) = {
	.name = "cid/one-cpu",
	.about = "a single CPU, with preemption anywhere",
	.subsystem = &cid_subsystem,
	.cpus = 1,
	.tasks = 3,
	.setup = one_thread,
	.ops = { { &op_switch },
		 { &op_preempt, 1 },
		 { &op_clone, 2 },
		 { &op_exit, 1 },
		 { &op_exec, 1 },
		 { &op_failed_exec, 1 } },
	.finite_below = FINITE_BELOW,
	.covers = { "to_cpu_mode" },
	ON_LINUX(.ops = { { &op_switch, 2 },
			  { &op_preempt, 1 },
			  { &op_clone, 2 },
			  { &op_exec, 1 },
			  { &op_failed_exec, 1 } }),
};

CHECK_SCENARIO(threads) = {
	.name = "cid/threads",
	.about = "both walks, a preemption anywhere, and any number of switches",
	.subsystem = &cid_subsystem,
	.tier = TIER_DEEP,
	.cpus = 2,
	.tasks = 3,
	.without = EAGER_RETURN,
	.setup = a_thread_per_cpu,
	.ops = { { &op_switch }, { &op_preempt, 1 }, { &op_clone, 1 }, { &op_exit, 1 } },
	.covers = { "to_cpu_mode", "to_task_mode", "a full pool" },
	ON_LINUX(.cpus = 4, .setup = two_threads_on_two_cpus,
		 .ops = { { &op_switch, 4 },
			  { &op_preempt, 1 },
			  { &op_clone, 2 },
			  { &op_exit, 1 } },
		 .covers = { "to_task_mode" }),
};

CHECK_SCENARIO(three_cpus) = {
	.name = "cid/three-cpus",
	.about = "both walks, with two other CPUs switching",
	.subsystem = &cid_subsystem,
	.tier = TIER_DEEP,
	.cpus = 3,
	.tasks = 4,
	.without = EAGER_RETURN,
	.setup = a_thread_per_cpu,
	.ops = { { &op_switch, 4 }, { &op_clone, 1 }, { &op_exit, 1 } },
	.covers = { "to_cpu_mode", "to_task_mode", "a full pool" },
	ON_LINUX(.cpus = 6, .setup = three_threads_on_three_cpus,
		 .ops = { { &op_switch, 3 }, { &op_clone, 1 }, { &op_exit, 1 } },
		 .covers = { "to_task_mode" }),
};

CHECK_SCENARIO(weak_round_trip) = {
	.name = "cid/weak-round-trip",
	.about = "both walks, exec and deferred work, with stale reads",
	.subsystem = &cid_subsystem,
	.tier = TIER_DEEP,
	.cpus = 2,
	.tasks = 3,
	.weak = true,
	.without = EAGER_RETURN,
	.setup = two_threads_on_one_cpu,
	.ops = { { &op_switch, 2 },
		 { &op_widen, 1 },
		 { &op_clone, 1 },
		 { &op_exit, 1 },
		 { &op_exec, 1 } },
	.covers = { "to_cpu_mode", "deferred_mode_changes" },
	ON_LINUX(.cpus = 6, .setup = two_threads_and_two_cpus_online,
		 .ops = { { &op_switch, 2 }, { &op_unpin, 1 } },
		 .pools[PHASE_RACE] = { 1, { &op_clone, &op_exit, &op_exec } },
		 .covers = { "deferred_mode_changes" }),
};
