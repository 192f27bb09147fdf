// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include <linux/minmax.h>

#include <cid_invariants.h>

#include "cid_effects.h"
#include "cid_model.h"

/* What the scenario knows of a task, without asking the code under test. */
struct ghost {
	struct mm_struct *member_of; /* NULL from before it leaves until after it has joined */
	u8 vfork_parent; /* plus one */
	bool in_vfork;
};

static struct ghost ghosts[CHECK_MAX_TASKS];

/* The CPUs that some task with user code has been allowed. No allowed set needs more. */
static unsigned long cpus_ever_allowed;

static unsigned int spawn(struct task_struct *parent, enum clone_kind kind)
{
	unsigned int child = model_spawn(parent, kind);

	if (kind == CLONE_KIND_PROCESS || kind == CLONE_KIND_THREAD)
		ghosts[child].member_of = model_tasks[child].task->mm;
	return child;
}

static void allow_cpus(struct task_struct *task, unsigned long bits)
{
	struct cpumask mask = { { bits } };

	if (!(task->flags & PF_USER_WORKER))
		cpus_ever_allowed |= bits;
	set_cpus_allowed_ptr(task, &mask);
}

void cid_start_process(unsigned int nr_threads, unsigned int nr_allowed)
{
	struct task_struct *idle;
	unsigned int first;

	layer_enter_cpu(0);
	idle = cpu_rq(0)->idle;
	if (!model_can_spawn())
		return;

	allow_cpus(idle, BIT(nr_allowed) - 1);
	first = spawn(idle, CLONE_KIND_PROCESS);
	model_switch_to(first);
	while (--nr_threads && model_can_spawn())
		spawn(current, CLONE_KIND_THREAD);
}

void cid_start_kthread(void)
{
	if (model_can_spawn())
		spawn(cpu_rq(0)->idle, CLONE_KIND_KTHREAD);
}

void cid_run_everywhere(void)
{
	for (unsigned int cpu = 1; cpu < check_nr_cpus() && model_tasks[cpu].task; cpu++) {
		layer_enter_cpu(cpu);
		model_switch_to(cpu);
		model_switch_to(IDLE_TASK);
	}
	/* The first thread still has its ID in transit. */
	layer_enter_cpu(0);
	model_switch_to(IDLE_TASK);
	model_switch_to(0);
}

static enum op_chance can_act(unsigned int arg)
{
	return model_current_is_alive() && !ghosts[model_current()].in_vfork;
}

static enum op_chance can_spawn(unsigned int arg)
{
	return can_act(arg) && ghosts[model_current()].member_of && model_can_spawn();
}

static enum op_chance can_exec(unsigned int arg)
{
	return can_act(arg) && !(current->flags & PF_USER_WORKER);
}

static void clone_thread(unsigned int arg)
{
	spawn(current, CLONE_KIND_THREAD);
}

static void clone_worker(unsigned int arg)
{
	spawn(current, CLONE_KIND_USER_WORKER);
}

static void fork_process(unsigned int arg)
{
	spawn(current, CLONE_KIND_PROCESS);
}

static void vfork_process(unsigned int arg)
{
	unsigned int child = spawn(current, CLONE_KIND_THREAD);

	ghosts[child].vfork_parent = model_current() + 1;
	ghosts[model_current()].in_vfork = true;
}

static void forget_membership(void)
{
	struct ghost *ghost = &ghosts[model_current()];

	if (ghost->vfork_parent)
		ghosts[ghost->vfork_parent - 1].in_vfork = false;
	*ghost = (struct ghost){ 0 };
}

static void exec(unsigned int arg)
{
	forget_membership();
	do_execve(false);
	ghosts[model_current()].member_of = current->mm;
}

static void failed_exec(unsigned int arg)
{
	struct ghost *ghost = &ghosts[model_current()];
	struct mm_struct *mm = ghost->member_of;

	/* Whether it stays a member meanwhile is up to the code. */
	ghost->member_of = NULL;
	do_execve(true);
	ghost->member_of = mm;
}

/* The mm is allocated, and its slots are not. */
static void starved_exec(unsigned int arg)
{
	check_fail_allocation(2);
	if (do_execve(false) != -ENOMEM)
		env_violation("LIFETIME", "an exec goes on with an mm that has no slots");
}

static void exit_task(unsigned int arg)
{
	forget_membership();
	model_exit();
}

static enum op_chance can_pin_self(unsigned int arg)
{
	return can_act(arg) && !model_tasks[model_current()].pins && current->nr_cpus_allowed > 1;
}

static void pin_self(unsigned int arg)
{
	allow_cpus(current, BIT(check_this_cpu()));
}

static unsigned long cpus_denied(unsigned int number)
{
	return cpu_possible_mask->bits[0] & ~model_tasks[number].task->cpus_mask.bits[0];
}

static enum op_chance can_widen(unsigned int number)
{
	const struct model_task *model = &model_tasks[number];

	return model_current() == IDLE_TASK && model->task && !model->dead && !model->pins &&
	       cpus_denied(number);
}

static void add_cpus(unsigned int number, unsigned long bits)
{
	struct task_struct *task = model_tasks[number].task;

	model_pin(number);
	allow_cpus(task, task->cpus_mask.bits[0] | bits);
	model_unpin(number);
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
		if (check_is_serial())                                                   \
			cid_watch_own_op(op_run, arg);                                   \
		else                                                                     \
			op_run(arg);                                                     \
	}                                                                                \
	const struct check_op op = {                                                     \
		.name = op_name, .kind = OP_TASK, .enabled = op_enabled, .run = op##_run \
	}
#define OUTSIDE_OP(op_name, op_run)                                                             \
	{                                                                                       \
		.name = op_name, .kind = OP_TASK, .nr_args = CHECK_MAX_TASKS, .per_task = true, \
		.enabled = can_widen, .run = op_run, .arg_name = model_task_name                \
	}

OWN_OP(op_clone, "clone", can_spawn, clone_thread);
OWN_OP(op_clone_worker, "clone user worker", can_spawn, clone_worker);
OWN_OP(op_vfork, "vfork", can_spawn, vfork_process);
OWN_OP(op_fork, "fork", can_spawn, fork_process);
OWN_OP(op_exec, "exec", can_exec, exec);
OWN_OP(op_failed_exec, "failed exec", can_exec, failed_exec);
OWN_OP(op_starved_exec, "exec out of memory", can_exec, starved_exec);
OWN_OP(op_exit, "exit", can_act, exit_task);
OWN_OP(op_pin_self, "pin itself", can_pin_self, pin_self);
const struct check_op op_widen = OUTSIDE_OP("allow one more CPU", widen);
const struct check_op op_unpin = OUTSIDE_OP("allow all CPUs", unpin);

struct members {
	struct mm_struct *mm;
	struct task_struct *all[CHECK_MAX_TASKS], *in_user_mode[NR_CPUS];
	unsigned int nr, nr_in_user_mode;
};

/* Returns false unless task @first is the lowest-numbered member of an mm. */
static bool find_members(unsigned int first, struct members *members)
{
	members->mm = ghosts[first].member_of;
	members->nr = members->nr_in_user_mode = 0;
	if (!members->mm)
		return false;

	for_each_model_task(number)
	{
		if (ghosts[number].member_of != members->mm)
			continue;
		if (number < first)
			return false;
		members->all[members->nr++] = model_tasks[number].task;
		if (model_task_at_rest_on_cpu(number) && !ghosts[number].in_vfork)
			members->in_user_mode[members->nr_in_user_mode++] =
				model_tasks[number].task;
	}
	return true;
}

/* Work is deferred only for a change of mode that is due. */
static void check_deferral(const struct mm_mm_cid *mc)
{
	if (!mc->lock.dep_map.owner && mc->update_deferred && mc->users >= mc->pcpu_thrs)
		env_violation("SETTLED", "work is queued, though %u members are enough", mc->users);
}

static void check_each_step(void)
{
	struct members members;

	for_each_model_task(number)
	{
		if (!find_members(number, &members))
			continue;
		cid_check_user_mode(members.in_user_mode, members.nr_in_user_mode);
		cid_check_pure(members.mm, members.all, members.nr);
		check_deferral(&members.mm->mm_cid);
		if (members.mm->cid_pool.bits[0] == BIT(cid_count_cpus(cpu_possible_mask)) - 1)
			check_reach("a full pool");
	}
}

static void check_at_rest(void)
{
	struct members members;

	for_each_model_task(number)
	{
		if (!ghosts[number].member_of)
			cid_check_outsider(model_tasks[number].task);
		if (!find_members(number, &members))
			continue;
		cid_check_quiescent(members.mm, members.all, members.nr);
		if (members.mm->cid_cpus_allowed.bits[0] & ~cpus_ever_allowed)
			env_violation("COMPACT", "the allowed set has a CPU that no member had");
		if (check_is_serial())
			cid_check_compact(members.mm);
	}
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

		mm = mm ?: ghosts[number].member_of;
		code = append_word(code,
				   ghosts[number].member_of ? task->mm_cid.cid : MM_CID_UNSET);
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

static const struct lock_rule lock_order[] = {
	{ .name = "mc->mutex" },
	{ .name = "pi_lock", .irqs_off = "IRQS-OFF" },
	{ .name = "rq->__lock", .irqs_off = "IRQS-OFF" },
	{ .name = "mc->lock", .irqs_off = "IRQS-OFF" },
	{ 0 },
};

static const struct check_op *const kernel_ops[] = { &op_resume, &op_take_ipi, &op_run_work, NULL };

const struct check_subsystem cid_subsystem = {
	.lock_order = lock_order,
	.kernel_ops = kernel_ops,
	.each_step = check_each_step,
	.at_rest = check_at_rest,
	.outcome = outcome,
	.model = "src/cid is what the kernel compiles; its callers (switch, fork, exec, exit, "
		 "affinity, work items) are a model",
};
