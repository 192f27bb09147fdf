// SPDX-License-Identifier: GPL-2.0-only
/*
 * With the real thresholds an mm returns to task mode only on four CPUs or more.
 * Without the hysteresis it does on two, and the algorithm is as safe.
 *
 * Linux has no such switch. There the machine has four possible CPUs, for a return
 * with one member left, or six, for a return with two. Most of them stand by.
 */
#include "cid_model.h"

#define EAGER_RETURN BIT(FEAT_CID_HYSTERESIS)

/* Twice the states of the largest quick scenario that has an operation with no limit. */
#define FINITE_BELOW 400000

static void start(unsigned int nr_threads, unsigned int nr_allowed)
{
	model_boot();
	cid_start_process(nr_threads, nr_allowed);
}

static void one_thread(void)
{
	start(1, check_nr_cpus());
}

/* The next clone starts CPU mode. */
static void a_thread_per_cpu(void)
{
	start(check_nr_cpus(), check_nr_cpus());
}

/* In CPU mode, with every CPU owning an ID. */
static void more_threads_than_cpus(void)
{
	start(check_nr_cpus() + 1, check_nr_cpus());
	cid_run_everywhere(check_nr_cpus());
}

/* CPU mode has just begun, with the highest ID running on the last CPU. */
static void the_highest_id_running(void)
{
	unsigned int last = check_nr_cpus() - 1;

	start(check_nr_cpus(), check_nr_cpus());
	if (!last || !model_can_spawn())
		return;
	layer_enter_cpu(last);
	model_switch_to(last);
	op_clone.run(0);
}

/* In CPU mode with two threads left. Every CPU but the last owns an ID, so some are too high. */
static void high_ids_left_behind(void)
{
	start(check_nr_cpus() + 1, check_nr_cpus());
	model_switch_to(IDLE_TASK);
	for (unsigned int cpu = 1; cpu + 1 < check_nr_cpus(); cpu++) {
		layer_enter_cpu(cpu);
		model_switch_to(0);
		model_switch_to(IDLE_TASK);
	}

	layer_enter_cpu(0);
	for (unsigned int number = 2; number < check_nr_tasks(); number++) {
		if (!model_tasks[number].task)
			continue;
		model_switch_to(number);
		op_exit.run(0);
		model_switch_to(IDLE_TASK);
	}
}

/* In CPU mode, until the process is allowed more CPUs. */
static void two_threads_on_one_cpu(void)
{
	start(2, 1);
}

static void three_threads_on_one_cpu(void)
{
	start(3, 1);
}

static void a_kernel_thread_and_a_process(void)
{
	start(1, 1);
	cid_start_kthread();
}

/* CPU 1 is not possible, so nr_cpu_ids is more than the number of CPUs. */
static void a_hole_among_the_cpus(void)
{
	adapter_boot((BIT(check_nr_cpus()) - 1) & ~BIT(1));
	cid_start_process(1, check_nr_cpus());
}

/* CPU mode begins on one CPU, whatever the threshold, and lasts when more are allowed. */
static void start_in_cpu_mode(unsigned int nr_threads, unsigned int nr_allowed)
{
	start(nr_threads, 1);
	for_each_model_task(number)
	{
		for (unsigned int cpu = 1; cpu < nr_allowed && cpu < check_nr_cpus(); cpu++)
			op_widen.run(number);
	}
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

static void keep_online(unsigned int nr_cpus)
{
	for (unsigned int cpu = nr_cpus; cpu < check_nr_cpus(); cpu++) {
		layer_enter_cpu(cpu);
		adapter_cpu_offline();
	}
	layer_enter_cpu(0);
}

/* In CPU mode, one exit away from task mode. Every CPU owns an ID, and two are online. */
static void three_threads_and_a_full_pool(void)
{
	start(3, 1);
	for_each_model_task(number) op_unpin.run(number);
	model_switch_to(IDLE_TASK);
	for (unsigned int cpu = 1; cpu < check_nr_cpus(); cpu++) {
		layer_enter_cpu(cpu);
		model_switch_to(0);
		model_switch_to(IDLE_TASK);
	}
	keep_online(2);
	model_switch_to(0);
}

static void two_threads_and_two_cpus_online(void)
{
	two_threads_on_one_cpu();
	keep_online(2);
}

static void three_threads_and_two_cpus_online(void)
{
	three_threads_on_one_cpu();
	keep_online(2);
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

CHECK_SCENARIO(to_task) = {
	.name = "cid/to-task",
	.about = "the CPU walk, preempted and migrated, with the pool full",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 3,
	.without = EAGER_RETURN,
	.setup = more_threads_than_cpus,
	.ops = { { &op_switch, 3 }, { &op_preempt, 1 }, { &op_exit, 2 } },
	.covers = { "to_task_mode", "a full pool" },
	ON_LINUX(.cpus = 6, .setup = three_threads_and_a_full_pool,
		 .ops = { { &op_switch, 2 }, { &op_preempt, 1 }, { &op_exit, 1 } }),
};

CHECK_SCENARIO(exec) = {
	.name = "cid/exec",
	.about = "exec, failed exec and vfork across both thresholds",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 3,
	.without = EAGER_RETURN,
	.setup = more_threads_than_cpus,
	.ops = { { &op_switch, 2 },
		 { &op_exec, 1 },
		 { &op_failed_exec, 1 },
		 { &op_exit, 1 },
		 { &op_vfork, 1 } },
	.covers = { "to_cpu_mode", "to_task_mode" },
	ON_LINUX(.cpus = 4, .setup = two_threads_and_two_cpus_online,
		 .ops = { { &op_switch, 1 },
			  { &op_widen, 1 },
			  { &op_failed_exec, 1 },
			  { &op_exit, 1 } },
		 .covers = { "to_task_mode" }),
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

CHECK_SCENARIO(deferred) = {
	.name = "cid/deferred",
	.about =
		"a wider affinity ends CPU mode through deferred work, beside clone, fork and exit",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 3,
	.without = EAGER_RETURN,
	.setup = two_threads_on_one_cpu,
	.ops = { { &op_switch, 1 },
		 { &op_widen, 1 },
		 { &op_exit, 2 },
		 { &op_clone, 1 },
		 { &op_fork, 1 },
		 { &op_failed_exec, 1 } },
	.covers = { "deferred_mode_changes" },
	ON_LINUX(.cpus = 4, .setup = two_threads_and_two_cpus_online,
		 .ops = { { &op_switch, 1 },
			  { &op_widen, 1 },
			  { &op_exit, 1 },
			  { &op_clone, 1 },
			  { &op_fork, 1 } }),
};

CHECK_SCENARIO(exec_affinity) = {
	.name = "cid/exec-affinity",
	.about = "an outsider changes affinities, and walks the CPUs, in the middle of an exec",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 3,
	.without = EAGER_RETURN,
	.setup = three_threads_on_one_cpu,
	.ops = { { &op_switch, 2 }, { &op_widen, 1 }, { &op_exec, 1 }, { &op_pin_self, 1 } },
	.covers = { "deferred_mode_changes" },
	ON_LINUX(.cpus = 6, .setup = three_threads_and_two_cpus_online,
		 .ops = { { &op_switch, 1 }, { &op_unpin, 1 }, { &op_exec, 1 } }),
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

CHECK_SCENARIO(last_leave) = {
	.name = "cid/last-leave",
	.about = "the last member leaves in CPU mode while an outsider changes its affinity",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = two_threads_on_one_cpu,
	.ops = { { &op_switch, 2 },
		 { &op_widen, 1 },
		 { &op_exit, 2 },
		 { &op_exec, 1 },
		 { &op_failed_exec, 1 } },
	ON_LINUX(.cpus = 4, .setup = two_threads_and_two_cpus_online,
		 .ops = { { &op_switch, 2 }, { &op_widen, 1 }, { &op_exit, 1 }, { &op_exec, 1 } },
		 .covers = { "deferred_mode_changes" }),
};

CHECK_SCENARIO(outsiders) = {
	.name = "cid/outsiders",
	.about = "fork, kernel threads and user workers",
	.subsystem = &cid_subsystem,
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

CHECK_SCENARIO(weak_to_task) = {
	.name = "cid/weak-to-task",
	.about = "the CPU walk, with switches that read stale values",
	.subsystem = &cid_subsystem,
	.cpus = 2,
	.tasks = 3,
	.weak = true,
	.without = EAGER_RETURN,
	.setup = more_threads_than_cpus,
	.ops = { { &op_switch, 3 }, { &op_exit, 1 } },
	.covers = { "to_task_mode" },
	ON_LINUX(.cpus = 6, .setup = three_threads_and_a_full_pool,
		 .ops = { { &op_switch, 2 }, { &op_exit, 1 } }),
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
		 { &op_clone, 3 },
		 { &op_exit, 2 },
		 { &op_widen, 1 },
		 { &op_unpin, 1 } },
	.covers = { "to_cpu_mode", "to_task_mode" },
};

CHECK_SCENARIO(shrink) = {
	.name = "cid/shrink",
	.about = "threads leave in CPU mode, and the CPUs trade their IDs for lower ones",
	.subsystem = &cid_subsystem,
	.cpus = 4,
	.tasks = 5,
	.serial = true,
	.setup = the_highest_id_running,
	.ops = { { &op_watched_switch, 3 }, { &op_exit, 2 } },
};

CHECK_SCENARIO(converge) = {
	.name = "cid/converge",
	.about = "a CPU looks for a lower ID while others take and return theirs",
	.subsystem = &cid_subsystem,
	.cpus = 4,
	.tasks = 5,
	.setup = high_ids_left_behind,
	.ops = { { &op_switch, 2 }, { &op_exit, 1 } },
	.covers = { "to_task_mode", "a full pool" },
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
		 .ops = { { &op_switch, 2 },
			  { &op_unpin, 1 },
			  { &op_clone, 1 },
			  { &op_exit, 1 },
			  { &op_exec, 1 } },
		 .covers = { "deferred_mode_changes" }),
};
