// SPDX-License-Identifier: GPL-2.0-only
/* A model of kernel/fork.c, fs/exec.c and kernel/exit.c: their order of events, and their locks. */
#include <linux/sched/mm.h>
#include <linux/sched/task.h>

#include <asm/mmu_context.h>

#include "runtime.h"

#if HAVE_x86_task_fpu
#define TASK_BYTES sizeof(struct task_struct)
#else
/* A page of registers ends the struct, and Linux too allocates only what it needs of that. */
#define TASK_BYTES offsetof(struct task_struct, thread.fpu)
#endif

static struct mm_struct *new_mm(struct task_struct *task, const struct mm_struct *old_mm)
{
	struct mm_struct *mm = layer_alloc(sizeof(*mm) + cpumask_size() + mm_cid_size(),
					   "struct mm_struct");

	if (!mm)
		return NULL;
	/* Linux gets the masks behind an mm from a slab that it does not clear. */
	layer_poison((char *)(mm + 1) + cpumask_size(), mm_cid_size());
	if (old_mm)
		tree_hook(mm_duplicated, mm, old_mm);
	atomic_set(&mm->mm_users, 1);
	atomic_set(&mm->mm_count, 1);
	/* The scheduler expects the storage, also where no task has an ID. */
#if HAVE_rseq_data && HAVE_mm_init_cid
	if (mm_alloc_cid(mm, task)) {
#else
	if (mm_alloc_cid(mm)) {
#endif
		layer_free(mm);
		return NULL;
	}
	tree_hook(mm_init, mm, task);
	return mm;
}

void __mmdrop(struct mm_struct *mm)
{
	tree_hook(mm_free, mm);
	mm_destroy_cid(mm);
	layer_free(mm);
}

void mmput(struct mm_struct *mm)
{
	might_sleep();
	if (atomic_dec_and_test(&mm->mm_users))
		mmdrop(mm);
}

struct task_struct *tree_new_task(unsigned long affinity)
{
	struct task_struct *task = layer_alloc(TASK_BYTES, "struct task_struct");

	raw_spin_lock_init(&task->pi_lock);
	spin_lock_init(&task->alloc_lock);
	task->cpus_mask.bits[0] = affinity;
	task->cpus_ptr = &task->cpus_mask;
	task->nr_cpus_allowed = hweight_long(affinity);
	tree_sched_fork(task);
	tree_hook(task_init, task);
	return task;
}

struct task_struct *adapter_fork(struct task_struct *parent, enum spawn_kind kind)
{
	struct task_struct *task = tree_new_task(parent ? adapter_task_affinity(parent) :
							  adapter_possible_cpus());

	if (kind == SPAWN_KTHREAD) {
		task->flags = PF_KTHREAD;
	} else {
		task->flags = kind == SPAWN_USER_WORKER ? PF_USER_WORKER : 0;
		task->mm = kind == SPAWN_PROCESS ?
				   new_mm(task, parent ? adapter_task_mm(parent) : NULL) :
				   parent->mm;
		task->active_mm = task->mm;
		if (kind != SPAWN_PROCESS)
			mmget(task->mm);
		tree_hook(mm_copied, task);
	}
	tree_hook(post_fork, task);
	tree_wake_up_new_task(task);
	tree_return_to_user();
	return task;
}

/* The futex code takes it on both ways out of an mm, which an affinity change relies on. */
static void pass_through_pi_lock(struct task_struct *task)
{
	raw_spin_lock_irq(&task->pi_lock);
	raw_spin_unlock_irq(&task->pi_lock);
}

static void replace_mm(struct task_struct *task, struct mm_struct *mm)
{
	struct mm_struct *old_mm = task->mm, *loaded;

	task_lock(task);
	local_irq_disable();
	loaded = task->active_mm;
	task->active_mm = mm;
	task->mm = mm;
	tree_hook(exec_mmap, mm);
	switch_mm_irqs_off(loaded, mm, task);
	local_irq_enable();
	task_unlock(task);

	tree_hook(mm_replaced);
	pass_through_pi_lock(task);
	if (old_mm)
		mmput(old_mm);
	else
		mmdrop_lazy_tlb(loaded);
}

int adapter_exec(bool fails)
{
	struct task_struct *task = current;
	struct mm_struct *mm = new_mm(task, NULL);

	if (!mm)
		return -ENOMEM;

	tree_hook(exec_begin);
	if (!fails) {
		task->flags &= ~PF_KTHREAD;
		tree_hook(exec_commit);
		replace_mm(task, mm);
	}
	tree_hook(exec_end, fails);
	if (fails)
		mmput(mm);
	tree_return_to_user();
	return fails ? -ENOEXEC : 0;
}

void adapter_exit(void)
{
	struct task_struct *task = current;
	struct mm_struct *mm = task->mm;

	tree_hook(exit);
	task->flags |= PF_EXITING;
	if (!mm)
		return;

	pass_through_pi_lock(task);
	mmgrab_lazy_tlb(mm);
	task_lock(task);
	smp_mb__after_spinlock();
	local_irq_disable();
	task->mm = NULL;
	enter_lazy_tlb(mm, task);
	local_irq_enable();
	task_unlock(task);

	tree_hook(mm_replaced);
	mmput(mm);
}

void adapter_release(struct task_struct *task)
{
	layer_free(task);
}

__peek struct mm_struct *adapter_task_mm(const struct task_struct *task)
{
	return task->mm;
}

__peek bool adapter_is_user_worker(const struct task_struct *task)
{
	return task->flags & PF_USER_WORKER;
}

void tree_mutex_taken(void)
{
	tree_hook(mutex_taken);
}

void tree_mutex_releasing(void)
{
	tree_hook(mutex_releasing);
}

void tree_return_to_user(void)
{
	if (!tree_hooks.return_to_user || !adapter_task_mm(current) ||
	    adapter_is_user_worker(current))
		return;
	local_irq_disable();
	tree_hooks.return_to_user();
	local_irq_enable();
}
