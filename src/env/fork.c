// SPDX-License-Identifier: GPL-2.0-only
/* The life of tasks and mms, after kernel/fork.c, fs/exec.c and kernel/exit.c of Linux 6.12. */
#include <errno.h>

#include <linux/sched.h>
#include <linux/slab.h>

#include <account.h>
#include <cid_hooks.h>
#include <tlb_hooks.h>

struct mm_struct init_mm;

static struct mm_struct *mm_alloc(void)
{
	struct mm_struct *mm = kzalloc_obj(struct mm_struct);

	if (!mm)
		return NULL;
	if (cid_hook_mm_init(mm)) {
		kfree(mm);
		return NULL;
	}
	atomic_set(&mm->mm_users, 1);
	atomic_set(&mm->mm_count, 1);
	tlb_hook_mm_init(mm);
	return mm;
}

void mmdrop(struct mm_struct *mm)
{
	if (!atomic_dec_and_test(&mm->mm_count))
		return;
	tlb_hook_mm_free(mm);
	cid_hook_mm_free(mm);
	kfree_rcu_mightsleep(mm);
}

void mmput(struct mm_struct *mm)
{
	if (atomic_dec_and_test(&mm->mm_users))
		mmdrop(mm);
}

static int copy_mm(struct task_struct *p, struct task_struct *parent, enum clone_kind kind)
{
	switch (kind) {
	case CLONE_KIND_KTHREAD:
		p->flags |= PF_KTHREAD;
		return 0;
	case CLONE_KIND_PROCESS:
		p->mm = mm_alloc();
		if (!p->mm)
			return -ENOMEM;
		break;
	case CLONE_KIND_USER_WORKER:
	case CLONE_KIND_THREAD:
		if (kind == CLONE_KIND_USER_WORKER)
			p->flags |= PF_USER_WORKER;
		if (WARN_ON_ONCE(!parent))
			return -EINVAL;
		p->mm = parent->mm;
		mmget(p->mm);
		break;
	}
	p->active_mm = p->mm;
	return 0;
}

struct task_struct *copy_process(struct task_struct *parent, enum clone_kind kind)
{
	struct task_struct *p = kzalloc_obj(struct task_struct);

	if (!p)
		return NULL;

	raw_spin_lock_init(&p->pi_lock);
	p->cpu = raw_smp_processor_id();
	cpumask_copy(&p->cpus_mask, parent ? &parent->cpus_mask : cpu_possible_mask);
	p->nr_cpus_allowed = (int)cpumask_weight(&p->cpus_mask);
	cid_hook_task_init(p);
	if (copy_mm(p, parent, kind)) {
		kfree(p);
		return NULL;
	}

	/* sched_post_fork(): nothing can fail any more, and the child cannot run yet. */
	charge_cid_upkeep(cid_hook_post_fork(p));
	return p;
}

static void exec_mmap(struct task_struct *t, struct mm_struct *mm)
{
	struct mm_struct *old_mm = t->mm;
	struct mm_struct *loaded;

	local_irq_disable();
	loaded = t->active_mm;
	t->active_mm = mm;
	/* An affinity change may follow the pointer at once. Linux's task_lock() orders this. */
	smp_store_release(&t->mm, mm);
	tlb_hook_switch_mm(mm);
	local_irq_enable();

	charge_cid_upkeep(cid_hook_mm_replaced(t));
	if (old_mm)
		mmput(old_mm);
	else
		mmdrop_lazy_tlb(loaded);
}

int do_execve(bool fails)
{
	struct mm_struct *mm = mm_alloc();
	struct task_struct *t = current;

	if (!mm)
		return -ENOMEM;

	charge_cid_upkeep(cid_hook_exec_begin(t));
	if (fails) {
		mmput(mm);
	} else {
		WRITE_ONCE(t->flags, t->flags & ~PF_KTHREAD);
		charge_cid_upkeep(cid_hook_exec_leave(t));
		exec_mmap(t, mm);
		charge_cid_upkeep(cid_hook_exec_join(t));
	}
	charge_cid_upkeep(cid_hook_exec_end(t));
	return fails ? -ENOEXEC : 0;
}

static void exit_mm(struct task_struct *t)
{
	struct mm_struct *mm = t->mm;

	if (!mm)
		return;

	/* The CPU stays on these page tables, lazily, until the next switch. */
	mmgrab_lazy_tlb(mm);
	local_irq_disable();
	WRITE_ONCE(t->mm, NULL);
	tlb_hook_enter_lazy();
	local_irq_enable();

	charge_cid_upkeep(cid_hook_mm_replaced(t));
	mmput(mm);
}

void do_exit(void)
{
	struct task_struct *t = current;

	charge_cid_upkeep(cid_hook_exit(t));
	WRITE_ONCE(t->flags, t->flags | PF_EXITING);
	exit_mm(t);
}

void release_task(struct task_struct *p)
{
	WARN_ON_ONCE(p->mm);
	kfree_rcu_mightsleep(p);
}
