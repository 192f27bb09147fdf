// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "cid_adapter.h"
#include "cid_model.h"

/* What the scenario knows without asking the code under test. See cid_member_of(). */
static struct mm_struct *member_of[CHECK_MAX_TASKS];

/* The CPUs that some task with user code has been allowed. No allowed set needs more. */
static unsigned long cpus_ever_allowed;

bool cid_has_stray;

static unsigned int spawn(struct task_struct *parent, enum spawn_kind kind)
{
	unsigned int child = model_spawn(parent, kind);

	if (kind == SPAWN_PROCESS || kind == SPAWN_THREAD)
		member_of[child] = adapter_task_mm(model_tasks[child].task);
	return child;
}

static void allow_cpus(struct task_struct *task, unsigned long bits)
{
	if (!adapter_is_user_worker(task))
		cpus_ever_allowed |= bits;
	adapter_set_affinity(task, bits);
}

void cid_start_process(unsigned int nr_threads, unsigned int nr_allowed)
{
	struct task_struct *idle;
	unsigned int first;

	layer_enter_cpu(0);
	idle = adapter_idle_task(0);
	if (!model_can_spawn())
		return;

	allow_cpus(idle, BIT(nr_allowed) - 1);
	first = spawn(idle, SPAWN_PROCESS);
	model_switch_to(first);
	while (--nr_threads && model_can_spawn())
		spawn(layer_current(), SPAWN_THREAD);
}

void cid_start(unsigned int nr_threads, unsigned int nr_allowed)
{
	model_boot();
	cid_start_process(nr_threads, nr_allowed);
}

void cid_allow(unsigned int number, unsigned int nr_allowed)
{
	if (model_tasks[number].task)
		allow_cpus(model_tasks[number].task,
			   (BIT(nr_allowed) - 1) & adapter_possible_cpus());
}

void cid_start_in_cpu_mode(unsigned int nr_threads, unsigned int nr_allowed)
{
	cid_start(nr_threads, 1);
	for_each_model_task(number) cid_allow(number, nr_allowed);
}

void cid_start_kthread(void)
{
	if (model_can_spawn())
		spawn(adapter_idle_task(0), SPAWN_KTHREAD);
}

void cid_run_everywhere(unsigned int nr_cpus)
{
	for (unsigned int cpu = 1; cpu < nr_cpus && cpu < check_nr_cpus() && model_tasks[cpu].task;
	     cpu++) {
		layer_enter_cpu(cpu);
		model_switch_to(cpu);
		model_switch_to(IDLE_TASK);
	}
	/* The first thread still has its ID in transit. */
	layer_enter_cpu(0);
	model_switch_to(IDLE_TASK);
	model_switch_to(0);
}

void cid_keep_online(unsigned int nr_cpus)
{
	for (unsigned int cpu = nr_cpus; cpu < check_nr_cpus(); cpu++) {
		layer_enter_cpu(cpu);
		adapter_cpu_offline();
	}
	layer_enter_cpu(0);
}

static enum op_chance can_act(unsigned int arg)
{
	return model_current_is_alive();
}

static enum op_chance can_spawn(unsigned int arg)
{
	return can_act(arg) && member_of[model_current()] && model_can_spawn();
}

static enum op_chance can_exec(unsigned int arg)
{
	return can_act(arg) && !adapter_is_user_worker(layer_current());
}

static void clone_thread(unsigned int arg)
{
	spawn(layer_current(), SPAWN_THREAD);
}

static void clone_worker(unsigned int arg)
{
	spawn(layer_current(), SPAWN_USER_WORKER);
}

static void fork_process(unsigned int arg)
{
	spawn(layer_current(), SPAWN_PROCESS);
}

static void forget_membership(void)
{
	member_of[model_current()] = NULL;
}

static void exec(unsigned int arg)
{
	forget_membership();
	adapter_exec(false);
	member_of[model_current()] = adapter_task_mm(layer_current());
}

static void failed_exec(unsigned int arg)
{
	struct mm_struct *mm = member_of[model_current()];

	/* Whether it stays a member meanwhile is up to the code. */
	forget_membership();
	adapter_exec(true);
	member_of[model_current()] = mm;
}

/* The mm is allocated, and its slots are not. */
static void starved_exec(unsigned int arg)
{
	check_fail_allocation(2);
	if (adapter_exec(false) != -ENOMEM)
		env_violation("LIFETIME", "an exec goes on with an mm that has no slots");
}

static void exit_task(unsigned int arg)
{
	forget_membership();
	model_exit();
}

static enum op_chance can_pin_self(unsigned int arg)
{
	return can_act(arg) && !model_tasks[model_current()].pins &&
	       __builtin_popcountl(adapter_task_affinity(layer_current())) > 1;
}

static void pin_self(unsigned int arg)
{
	allow_cpus(layer_current(), BIT(check_this_cpu()));
}

static unsigned long cpus_denied(unsigned int number)
{
	return adapter_possible_cpus() & ~adapter_task_affinity(model_tasks[number].task);
}

static bool outsider_can_reach(unsigned int number)
{
	const struct model_task *model = &model_tasks[number];

	return model_current() == IDLE_TASK && model->task && !model->dead && !model->pins &&
	       model_cpu_is_online();
}

static enum op_chance can_widen(unsigned int number)
{
	return outsider_can_reach(number) && cpus_denied(number);
}

static enum op_chance can_narrow(unsigned int number)
{
	return outsider_can_reach(number) &&
	       adapter_task_affinity(model_tasks[number].task) != BIT(0);
}

static void allow_from_outside(unsigned int number, unsigned long bits)
{
	model_pin(number);
	allow_cpus(model_tasks[number].task, bits);
	model_unpin(number);
}

static void add_cpus(unsigned int number, unsigned long bits)
{
	allow_from_outside(number, adapter_task_affinity(model_tasks[number].task) | bits);
}

static void narrow(unsigned int number)
{
	allow_from_outside(number, BIT(0));
}

static void widen(unsigned int number)
{
	add_cpus(number, BIT(__ffs(cpus_denied(number))));
}

static void unpin(unsigned int number)
{
	add_cpus(number, cpus_denied(number));
}

#define OWN_OP(op, op_name, op_enabled, op_run)                                          \
	static void op##_run(unsigned int arg)                                           \
	{                                                                                \
		if (check_is_serial() && cid_has_rule(watch_own_op))                     \
			cid_rules.watch_own_op(op_run, arg);                             \
		else                                                                     \
			op_run(arg);                                                     \
	}                                                                                \
	const struct check_op op = {                                                     \
		.name = op_name, .kind = OP_TASK, .enabled = op_enabled, .run = op##_run \
	}
#define OUTSIDE_OP(op_name, op_enabled, op_run)                                                 \
	{                                                                                       \
		.name = op_name, .kind = OP_TASK, .nr_args = CHECK_MAX_TASKS, .per_task = true, \
		.enabled = op_enabled, .run = op_run, .arg_name = model_task_name               \
	}

OWN_OP(op_clone, "clone", can_spawn, clone_thread);
OWN_OP(op_clone_worker, "clone user worker", can_spawn, clone_worker);
OWN_OP(op_fork, "fork", can_spawn, fork_process);
OWN_OP(op_exec, "exec", can_exec, exec);
OWN_OP(op_failed_exec, "failed exec", can_exec, failed_exec);
OWN_OP(op_starved_exec, "exec out of memory", can_exec, starved_exec);
OWN_OP(op_exit, "exit", can_act, exit_task);
OWN_OP(op_pin_self, "pin itself", can_pin_self, pin_self);
const struct check_op op_widen = OUTSIDE_OP("allow one more CPU", can_widen, widen);
const struct check_op op_unpin = OUTSIDE_OP("allow all CPUs", can_widen, unpin);
const struct check_op op_narrow = OUTSIDE_OP("allow only the first CPU", can_narrow, narrow);

static enum op_chance can_switch(unsigned int number)
{
	return op_switch.enabled(number);
}

static void watched_switch(unsigned int number)
{
	if (check_is_serial() && !cid_has_stray && cid_has_rule(watch_switch))
		cid_rules.watch_switch(number);
	else
		model_switch_to(number);
}

const struct check_op op_watched_switch = {
	.name = "switch",
	.kind = OP_PREEMPT,
	.nr_args = IDLE_TASK + 1,
	.per_task = true,
	.enabled = can_switch,
	.run = watched_switch,
	.arg_name = model_task_name,
};

struct mm_struct *cid_member_of(unsigned int number)
{
	return member_of[number];
}

/* Returns false unless task @first is the lowest-numbered member of an mm. */
static bool find_members(unsigned int first, struct cid_members *members)
{
	members->mm = member_of[first];
	members->nr = 0;
	if (!members->mm)
		return false;

	for_each_model_task(number)
	{
		if (member_of[number] != members->mm)
			continue;
		if (number < first)
			return false;
		members->all[members->nr++] = model_tasks[number].task;
	}
	return true;
}

/* All that user space can tell: those who run at once read different IDs, below the CPUs' number. */
static void check_ids_in_user_mode(const struct cid_members *members)
{
	unsigned int possible = __builtin_popcountl(adapter_possible_cpus());
	unsigned long seen = 0;

	for (unsigned int i = 0; i < members->nr; i++) {
		const struct task_struct *task = members->all[i];
		unsigned int number = check_task_number(task), cid;

		if (!model_task_at_rest_on_cpu(number))
			continue;
		cid = cid_adapter_seen_by(task);
		if (cid >= possible) {
			env_violation("RANGE", "the task on CPU %u reads ID %#x, with %u CPUs",
				      adapter_task_cpu(task), cid, possible);
			continue;
		}
		if (seen & BIT(cid))
			env_violation("UNIQUE", "the task on CPU %u shares ID %u with another",
				      adapter_task_cpu(task), cid);
		seen |= BIT(cid);
	}
}

static void check_each_step(void)
{
	struct cid_members members;

	for_each_model_task(number)
	{
		if (!find_members(number, &members))
			continue;
		check_ids_in_user_mode(&members);
		if (cid_has_rule(each_step))
			cid_rules.each_step(&members);
	}
}

static void check_at_rest(void)
{
	struct cid_members members;

	model_check_no_leak();
	for_each_model_task(number)
	{
		if (!member_of[number] && cid_has_rule(outsider))
			cid_rules.outsider(model_tasks[number].task);
		if (find_members(number, &members) && cid_has_rule(at_rest))
			cid_rules.at_rest(&members, cpus_ever_allowed);
	}
}

static u64 outcome(void)
{
	return cid_has_rule(outcome) ? cid_rules.outcome() : 0;
}

static const struct check_op *const kernel_ops[] = { &op_resume, &op_take_ipi, &op_run_work,
						     &op_reap, NULL };

/* When the mode changes, and which free ID a task gets. */
static const char *const policy_rules[] = { "SETTLED", "STABLE", "COMPACT", "COVERAGE", NULL };

const struct check_subsystem cid_subsystem = {
	.lock_order = cid_adapter_lock_order,
	.kernel_ops = kernel_ops,
	.each_step = check_each_step,
	.at_rest = check_at_rest,
	.outcome = outcome,
	.model = cid_adapter_model,
	.policy_rules = policy_rules,
	.can_reach = cid_adapter_can_reach,
};
