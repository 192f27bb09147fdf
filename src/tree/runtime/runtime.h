/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the adapters of a Linux tree share. The runtime runs the tree's own
 * scheduler core, smp.c and irq_work.c, and models their callers: boot, hotplug,
 * fork, exec, exit and interrupt entry. An adapter joins in through tree_hooks.
 */
#ifndef _TREE_RUNTIME_H
#define _TREE_RUNTIME_H

#include <linux/mm_types.h>
#include <linux/sched.h>

#include <adapter.h>
#include <scenario.h>

/*
 * For a function that only looks, or keeps a ghost: its plain accesses are no
 * scheduling points. It must not use READ_ONCE() or a helper that does.
 */
#define __peek noinline __attribute__((no_sanitize("thread")))

/**
 * struct tree_hooks - Where a subsystem's code is called from the models. Each is optional.
 * @has_feature:	Which X86_FEATURE_* the CPUs have, besides the APIC
 * @boot:		Once, when the masks are set. Interrupts are off, as for the next three.
 * @prepare_cpu:	Once for each CPU, on it, when it has its idle task
 * @cpu_starting:	Whenever a CPU comes online, at boot too
 * @cpu_dying:		When it has left the masks
 * @mm_duplicated:	dup_mm(), in which a child's mm begins as a copy of its parent's
 * @mm_init:		mm_init(), for the task that will use the mm
 * @mm_free:		__mmdrop()
 * @task_init:		dup_task_struct(), also of an idle task
 * @mm_copied:		copy_mm() has given the child an mm
 * @post_fork:		Nothing can fail any more, and the child cannot run yet
 * @exec_begin:		bprm_execve(), while the exec can still fail
 * @exec_commit:	begin_new_exec(), before the mm is replaced
 * @exec_mmap:		The new mm is published, and not yet loaded. Interrupts are off.
 * @mm_replaced:	The task has another mm or none, and still holds the old one
 * @exec_end:		bprm_execve() returns
 * @exit:		do_exit(), before exit_mm()
 * @pick:		The scheduling class picks, for tree_schedule()
 * @slice_ended:	The hrtick has fired. With this hook, the feature HRTICK is on.
 * @picked:		The scheduling class has picked @next, with the runqueue locked
 * @switched:		@next is current, and the runqueue is still locked
 * @mutex_taken:	The current task has just taken a mutex
 * @mutex_releasing:	It is about to release one
 * @interrupt:		The handler of a vector from ADAPTER_NR_IPIS on
 * @irq_exit:		The way out of any interrupt. Interrupts are still off.
 * @return_to_user:	The current task is about to run user code. Interrupts are off.
 */
struct tree_hooks {
	bool (*has_feature)(unsigned int feature);
	void (*boot)(void);
	void (*prepare_cpu)(unsigned int cpu);
	void (*cpu_starting)(unsigned int cpu);
	void (*cpu_dying)(unsigned int cpu);
	void (*mm_duplicated)(struct mm_struct *mm, const struct mm_struct *old_mm);
	void (*mm_init)(struct mm_struct *mm, struct task_struct *task);
	void (*mm_free)(struct mm_struct *mm);
	void (*task_init)(struct task_struct *task);
	void (*mm_copied)(struct task_struct *task);
	void (*post_fork)(struct task_struct *task);
	void (*exec_begin)(void);
	void (*exec_commit)(void);
	void (*exec_mmap)(struct mm_struct *mm);
	void (*mm_replaced)(void);
	void (*exec_end)(bool failed);
	void (*exit)(void);
	struct task_struct *(*pick)(void);
	void (*slice_ended)(void);
	void (*picked)(struct task_struct *next);
	void (*switched)(struct task_struct *next);
	void (*mutex_taken)(void);
	void (*mutex_releasing)(void);
	void (*interrupt)(unsigned int vector);
	void (*irq_exit)(bool to_kernel);
	void (*return_to_user)(void);
};

extern const struct tree_hooks tree_hooks;

#define tree_hook(name, ...)                          \
	do {                                          \
		if (tree_hooks.name)                  \
			tree_hooks.name(__VA_ARGS__); \
	} while (0)

/* The end of a system call. It does nothing in a kernel thread. */
void tree_return_to_user(void);

/* For an adapter that has @pick and @slice_ended. */
void tree_schedule(void);
void tree_hrtick_init(unsigned int cpu);

/* By any context. */
bool tree_rq_is_locked(unsigned int cpu);

/* Between the files of the runtime. */
struct task_struct *tree_new_task(unsigned long affinity);
void tree_sched_init_cpu(unsigned int cpu, struct task_struct *idle);
void tree_sched_fork(struct task_struct *task);
void tree_wake_up_new_task(struct task_struct *task);

#endif /* _TREE_RUNTIME_H */
