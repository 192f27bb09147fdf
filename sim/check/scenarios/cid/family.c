// SPDX-License-Identifier: GPL-2.0-only
/*
 * The generated scenarios: every operation against every other, from the states
 * in which one of them is enough to change the mode, trade an ID or end the mm.
 *
 * In most states two CPUs run a task each, and a third is idle, so that it can
 * change affinities as an outsider. Spare CPUs are offline, and may own IDs.
 */
#include <family.h>

#include "cid_adapter.h"
#include "cid_model.h"

/* --cpus and --tasks may leave no room for a step of a setup, which is then skipped. */
static bool run_on(unsigned int cpu, unsigned int number)
{
	if (cpu >= check_nr_cpus())
		return false;
	layer_enter_cpu(cpu);
	if (op_switch.enabled(number))
		model_switch_to(number);
	return model_current() == number;
}

static void act(const struct check_op *op)
{
	if (op->enabled(0))
		op->run(0);
}

static void exit_on_first_cpu(unsigned int number)
{
	if (run_on(0, number))
		act(&op_exit);
	run_on(0, IDLE_TASK);
}

/* In CPU mode, each CPU that the first thread is allowed then owns an ID. */
static void visit_cpus(void)
{
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		run_on(cpu, 0);
		run_on(cpu, IDLE_TASK);
	}
}

static void begin_with(unsigned int on_first_cpu, unsigned int on_second_cpu)
{
	run_on(0, on_first_cpu);
	run_on(1, on_second_cpu);
	cid_keep_online(check_nr_acting_cpus());
}

static void alone(void)
{
	cid_start(1, 1);
	cid_start_kthread();
	cid_allow(1, check_nr_cpus());
	begin_with(0, 1);
}

/* The first is in CPU mode, and has a user worker. The second is in task mode. */
static void two_processes(void)
{
	cid_start(1, 1);
	act(&op_fork);
	act(&op_clone_worker);
	act(&op_clone);
	for_each_model_task(number) cid_allow(number, check_nr_cpus());
	begin_with(0, IDLE_TASK);
}

static void full_task_mode(void)
{
	cid_start(check_nr_cpus(), check_nr_cpus());
	begin_with(0, 1);
}

static void fresh_cpu_mode(void)
{
	full_task_mode();
	act(&op_clone);
}

static void full_cpu_mode(void)
{
	cid_start(check_nr_cpus() + 1, check_nr_cpus());
	visit_cpus();
	begin_with(0, 1);
}

static void last_in_cpu_mode(void)
{
	cid_start_in_cpu_mode(2, check_nr_cpus());
	visit_cpus();
	exit_on_first_cpu(1);
	begin_with(0, IDLE_TASK);
}

static bool returns_eagerly(void)
{
	return check_features_off() & EAGER_RETURN;
}

static void one_exit_from_task_mode(void)
{
	cid_start_in_cpu_mode(returns_eagerly() ? check_nr_cpus() + 1 : 3, check_nr_cpus());
}

static void sparse_cpu_mode(void)
{
	one_exit_from_task_mode();
	begin_with(0, IDLE_TASK);
}

static void end_of_cpu_mode(void)
{
	one_exit_from_task_mode();
	visit_cpus();
	begin_with(0, 1);
}

/* The task that waits has run in CPU mode, so its word is out of date. */
static void fresh_task_mode(void)
{
	one_exit_from_task_mode();
	visit_cpus();
	run_on(0, 2);
	run_on(1, 1);
	exit_on_first_cpu(0);
	begin_with(IDLE_TASK, 1);
}

/* One member can leave, and CPU mode goes on. */
static void confined(void)
{
	cid_start(returns_eagerly() ? 3 : 2, 1);
	visit_cpus();
	begin_with(0, IDLE_TASK);
}

static void last_confined(void)
{
	cid_start(2, 1);
	exit_on_first_cpu(1);
	begin_with(0, IDLE_TASK);
}

/* An exec overtakes the migration that a change of affinity has asked for. */
static void stray(void)
{
	cid_start(1, 2);
	run_on(0, IDLE_TASK);
	run_on(1, 0);
	cid_allow(0, 1);
	cid_has_stray = true;
	act(&op_exec);
	act(&op_clone);
	begin_with(1, 0);
}

static void work_pending(void)
{
	cid_start_in_cpu_mode(2, 2);
	visit_cpus();
	begin_with(0, 1);
	cid_allow(0, check_nr_cpus());
}

static void high_ids_on_tasks(void)
{
	cid_start(5, check_nr_cpus());
	exit_on_first_cpu(1);
	exit_on_first_cpu(2);
	begin_with(0, IDLE_TASK);
}

/* The two that run when CPU mode begins leave their IDs to their CPUs. */
static void high_ids_on_cpus(void)
{
	cid_start(5, check_nr_cpus());
	run_on(0, 3);
	run_on(1, 4);
	act(&op_clone);
	run_on(1, IDLE_TASK);
	for (unsigned int number = 3; number <= 5; number++)
		exit_on_first_cpu(number);
	begin_with(IDLE_TASK, IDLE_TASK);
}

/* The last two CPUs own the two low IDs, the first owns a high one, and the second none. */
static void no_low_id(void)
{
	unsigned int nr_cpus = check_nr_cpus();

	cid_start(nr_cpus, nr_cpus);
	run_on(0, 2);
	run_on(nr_cpus - 2, 0);
	run_on(nr_cpus - 1, 1);
	act(&op_clone);
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		run_on(cpu, IDLE_TASK);
	for (unsigned int number = 2; number <= nr_cpus; number++)
		exit_on_first_cpu(number);
	begin_with(IDLE_TASK, IDLE_TASK);
}

static bool races_with_a_walk(const struct scenario *scenario)
{
	return scenario->setup == full_task_mode || scenario->setup == end_of_cpu_mode ||
	       scenario->setup == work_pending ||
	       (scenario->setup == sparse_cpu_mode && scenario->weak);
}

/* Linux takes many more steps, above all for an exec. Its quick tier keeps the walks. */
static void fit_long_race_to_linux(struct scenario *scenario)
{
	if (!races_with_a_walk(scenario)) {
		scenario->tier = TIER_DEEP;
		return;
	}
	scenario->pools[PHASE_RACE] = (struct op_pool){ 1, { &op_clone, &op_exit } };
	if (scenario->setup == end_of_cpu_mode || scenario->setup == sparse_cpu_mode)
		scenario->ops[0].times = 2;
}

static bool is_dear_on_linux(const struct scenario *scenario, const struct check_size *size)
{
	return size->weak && size->cpus > 2 &&
	       (scenario->setup == confined || scenario->setup == end_of_cpu_mode ||
		scenario->setup == fresh_cpu_mode || scenario->setup == full_cpu_mode ||
		scenario->setup == sparse_cpu_mode);
}

static bool fit(struct scenario *scenario, const struct check_size *size)
{
	bool is_long_race = size->beside[0].op;

	/* The stray's CPU may enter the allowed set just too late for a walk. */
	if (scenario->setup == stray && size->weak && size->cpus > 2 && !check_adapter.is_linux)
		scenario->pools[PHASE_RACE] =
			(struct op_pool){ 3, { &op_watched_switch, &op_exit, &op_widen } };

	/* The pending work stands for one operation, or for all switches but one. */
	if (scenario->setup == work_pending && is_long_race)
		scenario->ops[0].times = 1;
	else if (scenario->setup == work_pending && !size->serial)
		scenario->pools[PHASE_RACE].any--;

	/* It may take two operations to get work deferred. */
	if (scenario->setup == confined && size->any < 2)
		scenario->covers[0] = NULL;

	if (is_long_race && check_adapter.is_linux)
		fit_long_race_to_linux(scenario);
	if (check_adapter.is_linux && is_dear_on_linux(scenario, size))
		scenario->tier = TIER_DEEP;
	return true;
}

CHECK_FAMILY(cid) = {
	.name = "cid",
	.subsystem = &cid_subsystem,
	.ops = { &op_watched_switch, &op_preempt, &op_clone, &op_clone_worker, &op_fork, &op_exec,
		 &op_failed_exec, &op_starved_exec, &op_exit, &op_pin_self, &op_widen, &op_unpin,
		 /* Last, as it may be NULL. */
		 &cid_adapter_tick },
	.closing = { &op_watched_switch, &op_clone, &op_exit },
	.starts = {
		{ "alone", "one thread that is bound to a CPU, and a kernel thread", alone,
		  .tasks = 1 },
		{ "two-processes", "a process in each mode, and a user worker", two_processes,
		  .tasks = 3 },
		{ "full-task-mode", "tasks own every ID, so a clone begins CPU mode",
		  full_task_mode, .tasks = 1, .covers = { "to_cpu_mode", "a full pool" } },
		{ "fresh-cpu-mode", "the walk is over, and the running tasks' IDs are in transit",
		  fresh_cpu_mode, .tasks = 2 },
		{ "full-cpu-mode", "CPUs own every ID", full_cpu_mode, .tasks = 2,
		  .covers = { "a full pool" } },
		{ "last-in-cpu-mode", "one member is left, and CPUs own every ID", last_in_cpu_mode,
		  .tasks = 1 },
		{ "end-of-cpu-mode", "CPUs own every ID, and an exit begins task mode",
		  end_of_cpu_mode, .tasks = 2, .without = EAGER_RETURN,
		  .covers = { "to_task_mode" }, START_ON_LINUX(.possible_cpus = 6) },
		{ "sparse-cpu-mode", "no CPU owns an ID yet, and an exit begins task mode",
		  sparse_cpu_mode, .tasks = 2, .without = EAGER_RETURN,
		  .covers = { "to_task_mode" }, START_ON_LINUX(.possible_cpus = 6) },
		{ "fresh-task-mode", "the walk is over, and the running task's ID is in transit",
		  fresh_task_mode, .tasks = 2, .without = EAGER_RETURN,
		  START_ON_LINUX(.possible_cpus = 6) },
		{ "confined", "threads on one CPU, until a wider affinity ends CPU mode",
		  confined, .tasks = 2, .without = EAGER_RETURN,
		  .covers = { "deferred_mode_changes" }, START_ON_LINUX(.possible_cpus = 6) },
		{ "last-confined", "the last member is confined, and its exit waits for the work",
		  last_confined, .tasks = 1, .possible_cpus = 4,
		  .covers = { "deferred_mode_changes" } },
		{ "stray", "a thread still runs on a CPU that its process was never allowed", stray,
		  .tasks = 1, .without = EAGER_RETURN },
		{ "work-pending", "two threads run, and the work that ends CPU mode is on its way",
		  work_pending, .tasks = 1, .possible_cpus = 6, .covers = { "to_task_mode" } },
		{ "high-ids-on-tasks", "two waiting tasks will trade their IDs for lower ones",
		  high_ids_on_tasks, .tasks = 3, .possible_cpus = 5 },
		{ "high-ids-on-cpus", "two idle CPUs will trade their IDs for lower ones",
		  high_ids_on_cpus, .tasks = 4, .possible_cpus = 5 },
		{ "no-low-id", "other CPUs own the low IDs, so a trade fails and a search goes higher",
		  no_low_id, .tasks = 3, .possible_cpus = 4 },
	},
	.sizes = {
		{ PAIRS, .cpus = 2, .tasks = 2, .closing = 2 },
		{ PAIRS, .cpus = 2, .tasks = 2, .weak = true },
		{ PAIRS, .cpus = 3, .tasks = 3 },
		{ PAIRS, .cpus = 3, .tasks = 3, .weak = true },
		{ "switches", .any = 1, .cpus = 2, .tasks = 2, .weak = true,
		  .beside = { { &op_watched_switch, 3 } } },
		{ "preempted", .any = 1, .cpus = 2, .tasks = 2,
		  .beside = { { &op_watched_switch, 2 }, { &op_preempt, 1 } } },
		{ "sequences", .any = 4, .cpus = 2, .tasks = 2, .serial = true },
		{ TRIPLES, .cpus = 2, .tasks = 3, .weak = true },
		{ TRIPLES, .cpus = 3, .tasks = 4 },
	},
	.fit = fit,
};
