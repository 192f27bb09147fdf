/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What all scenarios share: a table of tasks, context switches with migration,
 * and the delivery of interrupts and queued work.
 */
#ifndef _CHECK_TASKS_H
#define _CHECK_TASKS_H

#include <linux/bitops.h>

#include <adapter.h>
#include <scenario.h>

/* In an operation's argument: the CPU's own idle task. */
#define IDLE_TASK CHECK_MAX_TASKS

struct model_task {
	struct task_struct *task;
	u8 on_cpu; /* the CPU that runs it, or is switching to it or from it, plus one */
	bool dead;
	u8 pins; /* operations of other tasks that hold a reference */
};

extern struct model_task model_tasks[CHECK_MAX_TASKS];

#define for_each_model_task(number)                                        \
	for (unsigned int number = 0; number < check_nr_tasks(); number++) \
		if (model_tasks[number].task)

/* Boot check_nr_cpus() CPUs. */
void model_boot(void);

/* Whether model_spawn() has room. It takes that room before its first scheduling point. */
bool model_can_spawn(void);

/* adapter_fork(). Returns the child's number. */
unsigned int model_spawn(struct task_struct *parent, enum spawn_kind kind);

/* adapter_exit(). The task is freed once it has been switched out. */
void model_exit(void);

void model_pin(unsigned int number);
void model_unpin(unsigned int number);

/* Switch this CPU to a task, pulling it over first if need be. Also for a setup. */
void model_switch_to(unsigned int number);

/* The number of this CPU's current task, or IDLE_TASK. */
unsigned int model_current(void);

/* The current task has not exited, and is not the idle task. */
bool model_current_is_alive(void);

/* It is on a CPU, with nothing in flight and nothing running above it. */
bool model_task_at_rest_on_cpu(unsigned int number);

bool model_cpu_is_online(void);

/* This CPU runs its idle task, with nothing in flight. */
bool model_cpu_is_idle(void);

const char *model_task_name(unsigned int number);

/* The rule LEAK, for a state at rest. */
void model_check_no_leak(void);

/* A switch between two operations of the current task, or while it waits. */
extern const struct check_op op_switch;

/* A switch in the middle of an operation. Its budget is the preemption bound. */
extern const struct check_op op_preempt;

/* An idle CPU that no task is bound to goes down, or comes back. */
extern const struct check_op op_offline, op_online;

/* What the kernel does unasked: it resumes a preempted task, takes an interrupt, runs work. */
extern const struct check_op op_resume, op_take_ipi, op_run_work;

/* It also frees a task that had to wait for RCU. Scenarios in which tasks exit list this. */
extern const struct check_op op_reap;

#endif /* _CHECK_TASKS_H */
