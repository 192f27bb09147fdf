// SPDX-License-Identifier: GPL-2.0-only
#include <linux/rcupdate.h>

#include "processes.h"

/* A process with this many tasks more than there are CPUs is surely in CPU mode. */
#define EXTRA_TASKS 2
#define MAX_SLOTS   (MAX_PROCESSES * (STRESS_MAX_THREADS + EXTRA_TASKS))

/* The odds that a task which may not run on a CPU that wants it gets that CPU too. */
#define WIDEN_ONE_IN 4

#define load(x)	    __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define store(x, v) __atomic_store_n(&(x), v, __ATOMIC_RELAXED)

struct process {
	bool in_use;
	unsigned int nr_tasks;
	unsigned int nr_staying; /* of those, the ones that have not begun to leave */
	unsigned int wanted; /* tasks: it grows to this, and then wants one */
};

/* Whoever has claimed a slot may run, move or replace its task. Others need RCU to look at it. */
struct slot {
	bool claimed;
	struct task_struct *task;
	struct process *process;
};

static const struct tasks_config *config;
static struct process processes[MAX_PROCESSES];
static struct slot slots[MAX_SLOTS];
static unsigned int nr_slots, nr_processes;

static bool try_take(bool *taken)
{
	return !load(*taken) && !__atomic_exchange_n(taken, true, __ATOMIC_ACQUIRE);
}

static void give_back(bool *taken)
{
	__atomic_store_n(taken, false, __ATOMIC_RELEASE);
}

static struct slot *slot_of(const struct task_struct *t)
{
	return t->driver_data;
}

unsigned int process_of(const struct task_struct *t)
{
	return slot_of(t)->process - processes;
}

static struct slot *claim_slot(struct choices *choices, bool occupied)
{
	unsigned int first = choose(choices, nr_slots);

	for (unsigned int i = 0; i < nr_slots; i++) {
		struct slot *slot = &slots[(first + i) % nr_slots];

		if (!!load(slot->task) != occupied || !try_take(&slot->claimed))
			continue;
		if (!!load(slot->task) == occupied)
			return slot;
		give_back(&slot->claimed);
	}
	return NULL;
}

struct task_struct *tasks_claim(struct choices *choices)
{
	struct slot *slot = claim_slot(choices, true);

	return slot ? slot->task : NULL;
}

void tasks_unclaim(struct task_struct *t)
{
	give_back(&slot_of(t)->claimed);
}

static void notify(void (*hook)(void))
{
	if (hook && current->mm)
		hook();
}

static struct task_struct *idle_task(void)
{
	return raw_cpu_ptr(&runqueues)->idle;
}

static void switch_to(struct task_struct *next)
{
	struct task_struct *prev = current;

	notify(config->depart);
	schedule_to(next);
	if (prev->mm)
		tasks_unclaim(prev);
	notify(config->arrive);
}

/* The lock waits for an affinity change that has stored the mask, but not yet told the mm. */
static bool may_run_here(struct task_struct *t)
{
	struct rq_flags rf;
	struct rq *rq = task_rq_lock(t, &rf);
	bool allowed = cpumask_test_cpu(raw_smp_processor_id(), &t->cpus_mask);

	task_rq_unlock(rq, t, &rf);
	return allowed;
}

static void allow_here(struct task_struct *t)
{
	struct cpumask mask;

	cpumask_copy(&mask, &t->cpus_mask);
	__cpumask_set_cpu(raw_smp_processor_id(), &mask);
	set_cpus_allowed_ptr(t, &mask);
	stress_reached(GOAL_AFFINITY);
}

static struct task_struct *claim_next(struct choices *choices)
{
	struct task_struct *t = tasks_claim(choices);

	if (!t || may_run_here(t))
		return t;
	if (one_in(choices, WIDEN_ONE_IN)) {
		allow_here(t);
		return t;
	}
	tasks_unclaim(t);
	return NULL;
}

bool tasks_switch(struct choices *choices)
{
	struct task_struct *next = claim_next(choices);

	if (!next) {
		/* Leave the core, and the round's operations, to the CPUs that have tasks. */
		if (!current->mm)
			native_nap();
		return false;
	}
	if (task_cpu(next) != raw_smp_processor_id()) {
		move_queued_task(next, raw_smp_processor_id());
		stress_reached(GOAL_MIGRATE);
	}
	switch_to(next);
	stress_reached(GOAL_SWITCH);
	return true;
}

bool tasks_go_idle(void)
{
	if (!current->mm)
		return false;
	switch_to(idle_task());
	return true;
}

/* An mm's allowed set only grows, so a mask is mostly just the CPU that the task is on. */
static void set_affinity(struct task_struct *t, struct choices *choices, bool wide)
{
	struct cpumask mask = {};

	__cpumask_set_cpu(task_cpu(t), &mask);
	for (unsigned int n = wide ? 1 + choose(choices, nr_cpu_ids) : 0; n; n--)
		__cpumask_set_cpu(choose(choices, nr_cpu_ids), &mask);
	set_cpus_allowed_ptr(t, &mask);
}

bool tasks_change_affinity(struct choices *choices)
{
	unsigned int first = choose(choices, nr_slots);
	struct task_struct *t = NULL;

	rcu_read_lock();
	for (unsigned int i = 0; i < nr_slots && !t; i++)
		t = __atomic_load_n(&slots[(first + i) % nr_slots].task, __ATOMIC_ACQUIRE);
	if (t) {
		set_affinity(t, choices, one_in(choices, 3));
		stress_reached(GOAL_AFFINITY);
	}
	rcu_read_unlock();
	return t;
}

static struct process *start_process(void)
{
	for (unsigned int i = 0; i < config->nr_processes; i++) {
		if (!try_take(&processes[i].in_use))
			continue;
		store(processes[i].nr_tasks, 1);
		store(processes[i].nr_staying, 1);
		store(processes[i].wanted, 2);
		__atomic_add_fetch(&nr_processes, 1, __ATOMIC_RELAXED);
		return &processes[i];
	}
	return NULL;
}

static void leave_process(struct process *process)
{
	if (!__atomic_sub_fetch(&process->nr_tasks, 1, __ATOMIC_ACQ_REL))
		give_back(&process->in_use);
}

static void fill_slot(struct slot *slot, struct task_struct *t, struct process *process)
{
	if (!t)
		env_fatal("LIMIT", "out of memory");
	t->driver_data = slot;
	slot->process = process;
	__atomic_store_n(&slot->task, t, __ATOMIC_RELEASE);
	give_back(&slot->claimed);
}

static void clone_thread(struct process *process, struct choices *choices)
{
	struct slot *slot = claim_slot(choices, false);

	if (!slot)
		return;
	__atomic_add_fetch(&process->nr_tasks, 1, __ATOMIC_RELAXED);
	__atomic_add_fetch(&process->nr_staying, 1, __ATOMIC_RELAXED);
	fill_slot(slot, copy_process(current, CLONE_KIND_THREAD), process);
	stress_reached(GOAL_CLONE);
}

static void replace_mm(struct choices *choices)
{
	set_affinity(current, choices, false);
	notify(config->depart);
	if (do_execve(false))
		env_fatal("LIMIT", "out of memory");
	stress_reached(GOAL_EXEC);
}

/* As after vfork(): the others keep the old mm. */
static bool exec_into_new_process(struct process *old, struct choices *choices)
{
	struct process *process = start_process();

	if (!process)
		return false;
	replace_mm(choices);
	slot_of(current)->process = process;
	leave_process(old);
	notify(config->arrive);
	return true;
}

static void exit_current(struct process *process)
{
	struct task_struct *t = current;
	struct slot *slot = slot_of(t);

	notify(config->depart);
	do_exit();
	leave_process(process);
	schedule_to(idle_task());
	store(slot->task, NULL);
	give_back(&slot->claimed);
	release_task(t);
	stress_reached(GOAL_EXIT);
}

/* Take one from @count, unless it is the last. */
static bool spare_one(unsigned int *count)
{
	unsigned int seen = load(*count);

	return seen > 1 && __atomic_compare_exchange_n(count, &seen, seen - 1, false,
						       __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* No other task can join the process, so it may begin afresh or end. */
static void live_alone(struct process *process, struct choices *choices)
{
	switch (choose(choices, 4)) {
	case 0:
		replace_mm(choices);
		notify(config->arrive);
		store(process->wanted, 2);
		break;
	case 1:
		if (spare_one(&nr_processes))
			exit_current(process);
		break;
	case 2:
		store(process->wanted, 2 + choose(choices, nr_cpu_ids + EXTRA_TASKS - 1));
		break;
	default:
		tasks_change_affinity(choices);
	}
}

bool tasks_live(struct choices *choices)
{
	struct process *process;
	unsigned int nr_tasks;

	if (!current->mm)
		return false;
	/* An affinity change raced with the task's move here. Linux would stop the task now. */
	if (!may_run_here(current))
		return tasks_go_idle();

	process = slot_of(current)->process;
	nr_tasks = __atomic_load_n(&process->nr_tasks, __ATOMIC_ACQUIRE);
	if (nr_tasks < load(process->wanted)) {
		clone_thread(process, choices);
		return true;
	}

	store(process->wanted, 1);
	if (nr_tasks == 1)
		live_alone(process, choices);
	else if (spare_one(&process->nr_staying) && !exec_into_new_process(process, choices))
		exit_current(process);
	return true;
}

void tasks_visit_mms(void (*visit)(struct mm_struct *mm, struct task_struct *const *members,
				   unsigned int nr))
{
	static struct task_struct *members[MAX_SLOTS];

	for (struct process *process = processes; process < processes + MAX_PROCESSES; process++) {
		unsigned int nr = 0;

		for (unsigned int i = 0; i < nr_slots; i++) {
			if (slots[i].task && slots[i].process == process)
				members[nr++] = slots[i].task;
		}
		if (nr)
			visit(members[0]->mm, members, nr);
	}
}

void tasks_setup(const struct tasks_config *chosen)
{
	config = chosen;
	nr_slots = config->nr_processes * (nr_cpu_ids + EXTRA_TASKS);
	fill_slot(&slots[0], copy_process(NULL, CLONE_KIND_PROCESS), start_process());
}
