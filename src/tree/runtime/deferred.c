// SPDX-License-Identifier: GPL-2.0-only
/* Work queues and RCU, with the guarantees that Linux gives and none of its machinery. */
#include <linux/rcupdate.h>
#include <linux/workqueue.h>

#include "runtime.h"

/* All queues are one, with one worker. */
static DEFINE_RAW_SPINLOCK(deferred_lock);
static LIST_HEAD(queued_work);
static struct work_struct *running_work;
static struct rcu_head *rcu_callbacks;

struct workqueue_struct *system_wq;
#if HAVE_system_percpu_wq
struct workqueue_struct *system_percpu_wq;
#endif

bool queue_work_on(int cpu, struct workqueue_struct *queue, struct work_struct *work)
{
	guard(raw_spinlock_irqsave)(&deferred_lock);

	if (!list_empty(&work->entry))
		return false;
	list_add_tail(&work->entry, &queued_work);
	return true;
}

bool cancel_work_sync(struct work_struct *work)
{
	bool was_queued;

	might_sleep();
	scoped_guard(raw_spinlock_irq, &deferred_lock)
	{
		was_queued = !list_empty(&work->entry);
		list_del_init(&work->entry);
	}
	/* Pairs with the release in run_work(). */
	while (smp_load_acquire(&running_work) == work)
		cpu_relax();
	return was_queued;
}

static void run_work(void)
{
	struct work_struct *work;

	scoped_guard(raw_spinlock_irq, &deferred_lock)
	{
		work = list_first_entry_or_null(&queued_work, struct work_struct, entry);
		if (!work)
			return;
		list_del_init(&work->entry);
		WRITE_ONCE(running_work, work);
	}
	work->func(work);
	smp_store_release(&running_work, NULL);
}

/* A ghost: the read-side sections that are open, in any task. */
static unsigned int rcu_readers;

__peek void __rcu_read_lock(void)
{
	if (!IS_ENABLED(TREE_NATIVE))
		rcu_readers++;
	current->rcu_read_lock_nesting++;
}

__peek void __rcu_read_unlock(void)
{
	if (!IS_ENABLED(TREE_NATIVE))
		rcu_readers--;
	current->rcu_read_lock_nesting--;
}

/*
 * A grace period ends when nobody reads. Linux's may end while a later reader is
 * under way, but whatever that reader then finds, it also finds if it starts later.
 */
__peek bool adapter_grace_period_is_over(void)
{
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		if (!check_cpu_preemptible(cpu))
			return false;
	}
	return !rcu_readers;
}

__peek bool tree_may_sleep(void)
{
	return check_is_setup() || (preemptible() && !current->rcu_read_lock_nesting);
}

void synchronize_rcu(void)
{
	might_sleep();
	layer_serialize("a grace period begins", 0);
	while (!adapter_grace_period_is_over())
		cpu_relax();
	smp_mb();
}

void call_rcu(struct rcu_head *head, rcu_callback_t func)
{
	guard(raw_spinlock_irqsave)(&deferred_lock);

	head->func = func;
	head->next = rcu_callbacks;
	rcu_callbacks = head;
}

static void run_rcu_callbacks(void)
{
	struct rcu_head *head, *next;

	scoped_guard(raw_spinlock_irq, &deferred_lock)
	{
		head = rcu_callbacks;
		rcu_callbacks = NULL;
	}
	if (head)
		synchronize_rcu();
	for (; head; head = next) {
		next = head->next;
		head->func(head);
	}
}

static __peek bool has_rcu_callbacks(void)
{
	return rcu_callbacks;
}

__peek bool adapter_work_is_pending(void)
{
	return queued_work.next != &queued_work || has_rcu_callbacks();
}

void adapter_run_work(void)
{
	if (has_rcu_callbacks())
		run_rcu_callbacks();
	else
		run_work();
	tree_return_to_user();
}
