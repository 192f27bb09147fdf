// SPDX-License-Identifier: GPL-2.0-only
/* The context switch, migration and affinity, after kernel/sched/core.c of Linux 6.12. */
#include <errno.h>
#include <string.h>

#include <linux/sched.h>

#include <account.h>
#include <cid_hooks.h>
#include <timer_hooks.h>
#include <tlb_hooks.h>

DEFINE_PER_CPU_ALIGNED(struct rq, runqueues);

const struct sched_class *env_sched_class;

struct rq *task_rq_lock(struct task_struct *p, struct rq_flags *rf)
{
	for (;;) {
		struct rq *rq;

		raw_spin_lock_irqsave(&p->pi_lock, rf->flags);
		rq = task_rq(p);
		raw_spin_rq_lock(rq);
		/* Pairs with the smp_wmb() in move_queued_task(). */
		if (likely(rq == task_rq(p) && !smp_load_acquire(&p->migrating)))
			return rq;
		task_rq_unlock(rq, p, rf);
		cpu_relax();
	}
}

void task_rq_unlock(struct rq *rq, struct task_struct *p, const struct rq_flags *rf)
{
	raw_spin_rq_unlock(rq);
	raw_spin_unlock_irqrestore(&p->pi_lock, rf->flags);
}

/* Returns an mm whose lazy reference is to be dropped once the runqueue is unlocked. */
static struct mm_struct *context_switch(struct rq *rq, struct task_struct *prev,
					struct task_struct *next)
{
	struct mm_struct *loaded = prev->active_mm;
	struct mm_struct *borrowed = NULL;

	if (!prev->mm)
		prev->active_mm = NULL;

	if (next->mm) {
		tlb_hook_switch_mm(next->mm);
		if (!prev->mm)
			borrowed = loaded;
	} else {
		tlb_hook_enter_lazy();
		next->active_mm = lazy_tlb_mm(loaded);
		if (prev->mm)
			mmgrab_lazy_tlb(loaded);
	}

	charge_cid_switch(cid_hook_switch(rq, prev, next));
	layer_set_current(next);
	return borrowed;
}

void schedule_to(struct task_struct *next)
{
	struct mm_struct *borrowed = NULL;
	struct task_struct *prev;
	struct rq *rq;

	might_sleep();
	preempt_disable();
	rq = this_rq();
	timer_hook_schedule_prepare(rq);

	raw_spin_rq_lock_irq(rq);
	smp_mb__after_spinlock();
	timer_hook_schedule_enter(rq);
	update_rq_clock(rq);

	prev = rq->curr;
	if (!next)
		next = env_sched_class->pick_next_task(rq);
	if (need_resched())
		clear_thread_flag(TIF_NEED_RESCHED);

	if (next != prev) {
		WRITE_ONCE(rq->curr, next);
		borrowed = context_switch(rq, prev, next);
	}

	timer_hook_schedule_exit(rq, next != prev);
	raw_spin_rq_unlock_irq(rq);
	if (borrowed)
		mmdrop_lazy_tlb(borrowed);
	preempt_enable();
}

void schedule(void)
{
	schedule_to(NULL);
}

void sched_tick(void)
{
	struct rq *rq = this_rq();

	raw_spin_rq_lock(rq);
	update_rq_clock(rq);
	env_sched_class->task_tick(rq, rq->curr, 0);
	charge_cid_upkeep(cid_hook_tick(rq, rq->curr));
	raw_spin_rq_unlock(rq);
}

void move_queued_task(struct task_struct *p, unsigned int cpu)
{
	struct rq *src = task_rq(p), *dst = cpu_rq(cpu);

	raw_spin_rq_lock_irq(src);
	WRITE_ONCE(p->migrating, true);
	charge_cid_upkeep(cid_hook_migrate_from(p));
	/* Whoever sees the new CPU also sees the flag. Pairs with task_rq_lock(). */
	smp_wmb();
	WRITE_ONCE(p->cpu, cpu);
	raw_spin_rq_unlock(src);

	raw_spin_rq_lock(dst);
	charge_cid_upkeep(cid_hook_migrate_to(dst, p));
	WRITE_ONCE(p->migrating, false);
	raw_spin_rq_unlock_irq(dst);
}

void set_cpus_allowed_ptr(struct task_struct *p, const struct cpumask *mask)
{
	struct rq_flags rf;
	struct rq *rq = task_rq_lock(p, &rf);
	struct cpumask possible;

	cpumask_and(&possible, mask, cpu_possible_mask);
	charge_cid_upkeep(cid_hook_affinity(p, &possible));
	cpumask_and(&p->cpus_mask, mask, cpu_possible_mask);
	p->nr_cpus_allowed = (int)cpumask_weight(&possible);
	task_rq_unlock(rq, p, &rf);
}

static struct task_struct *keep_current(struct rq *rq)
{
	return rq->curr;
}

static void ignore_tick(struct rq *rq, struct task_struct *curr, int queued)
{
}

void sched_init(void)
{
	static const struct sched_class passive_class = {
		.pick_next_task = keep_current,
		.task_tick = ignore_tick,
	};

	env_sched_class = &passive_class;
	memset(&init_mm, 0, sizeof(init_mm));
	atomic_set(&init_mm.mm_count, 1);
}

int sched_init_cpu(unsigned int cpu)
{
	struct task_struct *idle = copy_process(NULL, CLONE_KIND_KTHREAD);
	struct rq *rq = cpu_rq(cpu);

	if (!idle)
		return -ENOMEM;

	raw_spin_lock_init(&rq->__lock);
	rq->cpu = cpu;
	rq->curr = idle;
	rq->idle = idle;
	idle->active_mm = &init_mm;
	mmgrab(&init_mm);
	layer_set_current(idle);
	return 0;
}
