// SPDX-License-Identifier: GPL-2.0-only
/* One system-wide queue, with the guarantees of queue_work() and cancel_work_sync(). */
#include <linux/atomic.h>
#include <linux/spinlock.h>
#include <linux/workqueue.h>

#include <account.h>

static struct {
	raw_spinlock_t lock;
	struct hlist_head pending;
} pool;

void workqueue_init(void)
{
	raw_spin_lock_init(&pool.lock);
	INIT_HLIST_HEAD(&pool.pending);
}

bool schedule_work(struct work_struct *work)
{
	unsigned long flags;
	bool idle;

	raw_spin_lock_irqsave(&pool.lock, flags);
	idle = hlist_unhashed(&work->node);
	if (idle)
		hlist_add_head(&work->node, &pool.pending);
	raw_spin_unlock_irqrestore(&pool.lock, flags);
	return idle;
}

bool cancel_work_sync(struct work_struct *work)
{
	bool was_pending;

	might_sleep();
	raw_spin_lock_irq(&pool.lock);
	was_pending = !hlist_unhashed(&work->node);
	hlist_del_init(&work->node);
	raw_spin_unlock_irq(&pool.lock);

	/* Pairs with the release in env_run_work(). */
	while (smp_load_acquire(&work->running))
		cpu_relax();
	return was_pending;
}

/* An item never runs twice at once, so one that is still running has to wait. */
static struct work_struct *oldest_runnable(void)
{
	struct work_struct *work, *oldest = NULL;

	hlist_for_each_entry(work, &pool.pending, node) {
		if (!smp_load_acquire(&work->running))
			oldest = work;
	}
	return oldest;
}

bool env_work_pending(void)
{
	return READ_ONCE(pool.pending.first);
}

bool env_run_work(void)
{
	struct work_struct *work;

	raw_spin_lock_irq(&pool.lock);
	work = oldest_runnable();
	if (work) {
		hlist_del_init(&work->node);
		WRITE_ONCE(work->running, 1);
	}
	raw_spin_unlock_irq(&pool.lock);
	if (!work)
		return false;

	charge_cid_upkeep(work->func(work));
	smp_store_release(&work->running, 0);
	return true;
}
