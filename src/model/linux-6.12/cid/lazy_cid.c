// SPDX-License-Identifier: GPL-2.0-only
/*
 * Concurrency IDs as in Linux 6.12
 *
 * IDs always belong to CPUs. A CPU takes one when it first runs a task of the
 * mm, and keeps it after that task has gone. Two things keep the numbers low: a
 * migrating task brings its old CPU's ID along, and a periodic scan takes back
 * IDs that are old or high.
 *
 * Both take an ID from another CPU without its runqueue lock:
 *
 *	         cmpxchg, by the taker            cmpxchg, by either
 *	  VALID -----------------------> LAZY_PUT -------------------> EMPTY
 *	    ^                                                            |
 *	    '------------------- under the runqueue lock ----------------'
 *
 * The taker marks the slot and then looks at what that CPU runs. The CPU stores
 * what it runs and then looks at the slot. With a full barrier on each side, at
 * least one sees the other: the taker leaves the ID to be freed at the next
 * switch, or the CPU does not use it.
 */
#include <errno.h>

#include <linux/rcupdate.h>

#include <entry.h>
#include <feature.h>

#include "lazy_cid.h"

#define MM_CID_NS_PER_MS     1000000ULL
#define MM_CID_SCAN_DELAY_MS 100
#define MM_CID_MAX_AGE_NS    (100 * MM_CID_NS_PER_MS)

/* While one allocation keeps losing races, those of every mm queue up behind it. */
static raw_spinlock_t cid_lock;
static int use_cid_lock;

/* Jiffies, with HZ at 1000. */
static unsigned long mm_cid_jiffies(void)
{
	return layer_clock() / MM_CID_NS_PER_MS;
}

static bool mm_cid_scan_due(unsigned long now, unsigned long next_scan)
{
	return (long)(now - next_scan) >= 0;
}

/* Fails on losing a race. The pool is full only while a taker holds an ID that it will free. */
static int mm_cid_try_alloc(struct mm_struct *mm)
{
	unsigned long *pool = cpumask_bits(&mm->cid_pool);
	unsigned int cid;

	while ((cid = find_first_zero_bit(pool, nr_cpu_ids)) >= nr_cpu_ids)
		cpu_relax();
	return test_and_set_bit(cid, pool) ? MM_CID_NONE : (int)cid;
}

static int mm_cid_alloc_contended(struct mm_struct *mm)
{
	int cid;

	lockdep_assert_held(&cid_lock);
	/* The flag is only for progress, so program order is enough. */
	WRITE_ONCE(use_cid_lock, 1);
	barrier();
	do
		cid = mm_cid_try_alloc(mm);
	while (cid == MM_CID_NONE);
	barrier();
	WRITE_ONCE(use_cid_lock, 0);
	return cid;
}

static int mm_cid_alloc(struct mm_struct *mm)
{
	bool queue_up = READ_ONCE(use_cid_lock);
	int cid = queue_up ? MM_CID_NONE : mm_cid_try_alloc(mm);

	if (likely(cid != MM_CID_NONE))
		return cid;

	raw_spin_lock(&cid_lock);
	if (queue_up)
		cid = mm_cid_try_alloc(mm);
	if (cid == MM_CID_NONE)
		cid = mm_cid_alloc_contended(mm);
	raw_spin_unlock(&cid_lock);
	return cid;
}

/* Give an ID to this CPU's @slot, which held @word and so none that can be used. */
int mm_cid_refill(struct mm_struct *mm, struct mm_cid *slot, unsigned int word)
{
	int cid;

	if (word & MM_CID_LAZY_PUT)
		mm_cid_retire(mm, slot, word);
	cid = mm_cid_alloc(mm);
	WRITE_ONCE(slot->cid, cid | MM_CID_VALID);
	return cid;
}

static bool mm_cid_in_use(struct mm_struct *mm, unsigned int cpu)
{
	struct task_struct *curr;
	bool in_use;

	rcu_read_lock();
	curr = rcu_dereference(cpu_rq(cpu)->curr);
	in_use = READ_ONCE(curr->mm_cid_active) && READ_ONCE(curr->mm) == mm;
	rcu_read_unlock();
	return in_use;
}

enum mm_cid_mark {
	MM_CID_MARK_LOST, /* the slot no longer held that ID */
	MM_CID_MARK_IN_USE, /* marked, and that CPU will free it */
	MM_CID_MARK_UNUSED, /* marked, and the caller may empty the slot */
};

static enum mm_cid_mark mm_cid_mark_unused(struct mm_struct *mm, unsigned int cpu, int cid)
{
	unsigned int word = cid | MM_CID_VALID;

	/*
	 * Orders the mark before the loads of rq->curr and its mm_cid_active.
	 * Pairs with the barriers in switch_mm_cid() and mm_cid_set_active().
	 */
	if (!try_cmpxchg(&per_cpu_ptr(mm->pcpu_cid, cpu)->cid, &word, cid | MM_CID_LAZY_PUT))
		return MM_CID_MARK_LOST;
	return mm_cid_in_use(mm, cpu) ? MM_CID_MARK_IN_USE : MM_CID_MARK_UNUSED;
}

/* Take the ID that @t last used from the CPU that it left. It stays set in the pool. */
static int mm_cid_steal(struct task_struct *t, struct mm_struct *mm)
{
	unsigned int cpu = t->migrate_from_cpu;
	struct mm_cid *slot = per_cpu_ptr(mm->pcpu_cid, cpu);
	int cid = t->last_mm_cid;
	unsigned int marked = cid | MM_CID_LAZY_PUT;
	enum mm_cid_mark mark;

	if (cid == MM_CID_NONE || READ_ONCE(slot->cid) != (cid | MM_CID_VALID))
		return MM_CID_NONE;

	/* Looking first spares a busy CPU the cmpxchg. */
	mark = mm_cid_in_use(mm, cpu) ? MM_CID_MARK_IN_USE : mm_cid_mark_unused(mm, cpu, cid);
	if (mark == MM_CID_MARK_IN_USE)
		t->last_mm_cid = MM_CID_NONE;
	if (mark != MM_CID_MARK_UNUSED || !try_cmpxchg(&slot->cid, &marked, MM_CID_EMPTY))
		return MM_CID_NONE;
	return cid;
}

void sched_mm_cid_migrate_to(struct rq *dst_rq, struct task_struct *t)
{
	struct mm_struct *mm = t->mm;
	struct mm_cid *dst;
	bool dst_empty;
	int cid;

	lockdep_assert_rq_held(dst_rq);
	if (!mm)
		return;

	dst = per_cpu_ptr(mm->pcpu_cid, cpu_of(dst_rq));
	dst_empty = READ_ONCE(dst->cid) == MM_CID_EMPTY;
	/* With a task for every allowed CPU, the old CPU will want its ID again. */
	if (!dst_empty && atomic_read(&mm->mm_users) >= t->nr_cpus_allowed)
		return;

	cid = mm_cid_steal(t, mm);
	if (cid == MM_CID_NONE)
		return;

	env_event(CID_STEAL);
	if (dst_empty) {
		WRITE_ONCE(dst->time, dst_rq->clock);
		WRITE_ONCE(dst->cid, cid | MM_CID_VALID);
	} else {
		cpumask_clear_cpu(cid, &mm->cid_pool);
	}
}

/* Free the ID of @cpu, unless it is below @floor. */
static void mm_cid_remote_clear(struct mm_struct *mm, unsigned int cpu, int floor)
{
	struct mm_cid *slot = per_cpu_ptr(mm->pcpu_cid, cpu);
	unsigned int word = READ_ONCE(slot->cid);
	int cid = mm_cid_number(word);
	unsigned long flags;

	if (!(word & MM_CID_VALID) || cid < floor)
		return;
	if (mm_cid_mark_unused(mm, cpu, cid) != MM_CID_MARK_UNUSED)
		return;

	/* Between slot and pool the ID is nobody's, and an allocation may be spinning for it. */
	local_irq_save(flags);
	if (mm_cid_retire(mm, slot, cid | MM_CID_LAZY_PUT))
		env_event(CID_REMOTE_CLEAR);
	local_irq_restore(flags);
}

static void mm_cid_clear_if_old(struct mm_struct *mm, unsigned int cpu)
{
	struct mm_cid *slot = per_cpu_ptr(mm->pcpu_cid, cpu);
	u64 clock = READ_ONCE(cpu_rq(cpu)->clock);

	/* A task that is never switched out does not stamp its slot. */
	if (mm_cid_in_use(mm, cpu))
		WRITE_ONCE(slot->time, clock);
	else if (clock >= READ_ONCE(slot->time) + MM_CID_MAX_AGE_NS)
		mm_cid_remote_clear(mm, cpu, 0);
}

/* One task of the mm wins each period's scan. A fresh mm only starts its first period. */
static bool mm_cid_claim_scan(struct mm_struct *mm)
{
	unsigned long now = mm_cid_jiffies();
	unsigned long due = READ_ONCE(mm->mm_cid_next_scan);
	unsigned long next = now + MM_CID_SCAN_DELAY_MS;

	if (!due && try_cmpxchg(&mm->mm_cid_next_scan, &due, next))
		return false;
	return mm_cid_scan_due(now, due) && try_cmpxchg(&mm->mm_cid_next_scan, &due, next);
}

static void task_mm_cid_work(struct callback_head *work)
{
	struct mm_struct *mm = current->mm;
	unsigned int cpu;
	int weight;

	work->next = work;
	if (!mm || (current->flags & PF_EXITING) || !mm_cid_claim_scan(mm))
		return;

	env_event(CID_SCAN);
	for_each_possible_cpu(cpu)
		mm_cid_clear_if_old(mm, cpu);
	/* An ID at or above the number in use has a free one below it. */
	weight = cpumask_weight(&mm->cid_pool);
	for_each_possible_cpu(cpu)
		mm_cid_remote_clear(mm, cpu, weight);
}

void task_tick_mm_cid(struct task_struct *curr)
{
	struct callback_head *work = &curr->cid_work;

	/* The work points to itself while it is not queued. */
	if (!curr->mm || (curr->flags & (PF_EXITING | PF_KTHREAD)) || work->next != work)
		return;
	if (mm_cid_scan_due(mm_cid_jiffies(), READ_ONCE(curr->mm->mm_cid_next_scan)))
		task_work_add(curr, work);
}

/* Returns this CPU's runqueue, locked with interrupts off. */
static struct rq *mm_cid_set_active(struct task_struct *t, int active)
{
	struct rq *rq;

	local_irq_disable();
	rq = this_rq();
	raw_spin_rq_lock(rq);
	WRITE_ONCE(t->mm_cid_active, active);
	/* Order the flag before the load of the slot. Pairs with mm_cid_mark_unused(). */
	smp_mb();
	return rq;
}

/* At exit, and at the start of an exec. The CPU's ID goes too. */
void sched_mm_cid_deactivate(struct task_struct *t)
{
	struct mm_struct *mm = t->mm;
	struct mm_cid *slot;
	unsigned int word;
	struct rq *rq;

	if (!mm)
		return;

	rq = mm_cid_set_active(t, 0);
	slot = this_cpu_ptr(mm->pcpu_cid);
	do
		word = READ_ONCE(slot->cid);
	while (word != MM_CID_EMPTY && !mm_cid_retire(mm, slot, word));
	t->mm_cid = MM_CID_NONE;
	t->last_mm_cid = MM_CID_NONE;
	raw_spin_rq_unlock_irq(rq);
}

/* Whether or not the exec succeeded. */
void sched_mm_cid_after_execve(struct task_struct *t)
{
	struct rq *rq;

	if (!t->mm)
		return;

	rq = mm_cid_set_active(t, 1);
	mm_cid_schedin(rq, t);
	raw_spin_rq_unlock_irq(rq);
}

/* A parent that was alone in its mm puts off the next scan, and a copied mm inherits the time. */
static void mm_cid_fork_scan_time(struct mm_struct *parent_mm, struct mm_struct *mm)
{
	bool shared = mm == parent_mm;

	if (atomic_read(&parent_mm->mm_users) == 1 + shared)
		WRITE_ONCE(parent_mm->mm_cid_next_scan, mm_cid_jiffies() + MM_CID_SCAN_DELAY_MS);
	if (!shared)
		mm->mm_cid_next_scan = READ_ONCE(parent_mm->mm_cid_next_scan);
}

/* Every task with an mm takes part, user workers included. */
void sched_mm_cid_fork(struct task_struct *t)
{
	if (!t->mm)
		return;

	t->mm_cid_active = 1;
	if (current->mm)
		mm_cid_fork_scan_time(current->mm, t->mm);
}

void init_sched_mm_cid(struct task_struct *t)
{
	t->mm_cid = MM_CID_NONE;
	t->last_mm_cid = MM_CID_NONE;
	t->mm_cid_active = 0;
	t->cid_work.next = &t->cid_work;
	t->cid_work.func = task_mm_cid_work;
}

int mm_alloc_cid(struct mm_struct *mm)
{
	mm->pcpu_cid = alloc_percpu(struct mm_cid);
	if (!mm->pcpu_cid)
		return -ENOMEM;

	mm->mm_cid_next_scan = 0;
	cpumask_clear(&mm->cid_pool);
	return 0;
}

void mm_cid_boot(void)
{
	raw_spin_lock_init(&cid_lock);
	use_cid_lock = 0;
}
