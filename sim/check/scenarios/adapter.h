/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The machine as all scenarios see it, whichever code it runs. own/ serves it
 * with the project's sources, and src/tree/runtime with a Linux tree. Tasks and
 * mms are opaque, as the two sides have different ones. A set of CPUs is a word.
 */
#ifndef _CHECK_ADAPTER_H
#define _CHECK_ADAPTER_H

#include <linux/types.h>

struct mm_struct;
struct task_struct;

enum spawn_kind {
	SPAWN_PROCESS, /* fork(): an mm of its own */
	SPAWN_THREAD, /* CLONE_VM, which includes vfork() */
	SPAWN_USER_WORKER, /* shares the mm but never runs user code */
	SPAWN_KTHREAD, /* no mm */
};

/* The vectors of layer_raise_irq(). A subsystem may use those that follow. */
enum adapter_vector {
	ADAPTER_CALL_FUNCTION,
	ADAPTER_IRQ_WORK,
	ADAPTER_NR_IPIS,
};

/* Operations. They run the code under test, as the current task of this CPU. */

/* The CPUs end up online and idle, and the first is entered. */
void adapter_boot(unsigned long possible);
void adapter_cpu_offline(void);
void adapter_cpu_online(void);

/* The child is runnable on this CPU. A kernel thread needs no parent. */
struct task_struct *adapter_fork(struct task_struct *parent, enum spawn_kind kind);

/* With @fails, it ends before the point of no return. Returns 0 or an error. */
int adapter_exec(bool fails);
void adapter_exit(void);

/* Free a task that has exited and been switched out, once a grace period is over. */
void adapter_release(struct task_struct *task);

/* Pull @next to this CPU if need be. No stack is switched: it returns with @next current. */
void adapter_switch_to(struct task_struct *next);
void adapter_set_affinity(struct task_struct *task, unsigned long cpus);
void adapter_interrupt(unsigned int vector, bool in_kernel);
void adapter_run_work(void);

/* Questions. They are no scheduling points, so rules and conditions may ask them. */

unsigned long adapter_possible_cpus(void);
unsigned long adapter_online_cpus(void);
struct task_struct *adapter_idle_task(unsigned int cpu);
unsigned int adapter_task_cpu(const struct task_struct *task);
unsigned long adapter_task_affinity(const struct task_struct *task);
struct mm_struct *adapter_task_mm(const struct task_struct *task);
bool adapter_is_user_worker(const struct task_struct *task);

/* It is between two runqueues, so that neither lock covers it. */
bool adapter_task_is_migrating(const struct task_struct *task);

/* The running context holds the runqueue lock of @task's CPU. */
bool adapter_holds_rq_of(const struct task_struct *task);
bool adapter_work_is_pending(void);
bool adapter_grace_period_is_over(void);

#endif /* _CHECK_ADAPTER_H */
