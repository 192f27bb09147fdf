// SPDX-License-Identifier: GPL-2.0-only
/*
 * Concurrency IDs
 *
 * A task that runs user code has a small number that no other running task of
 * its mm has (UNIQUE), below the number of possible CPUs (RANGE). User space
 * indexes per-CPU data with it, so the numbers should also stay low (COMPACT).
 * The members of an mm are its tasks that can return to user space.
 *
 * Ownership
 *
 * Each ID that is set in the mm's pool has exactly one owner (OWNER). While the
 * members are few, each of them owns one. When they are many, each CPU owns one
 * and lends it to the member that it runs. Either way a context switch at most
 * copies a word. Joins, leaves and affinity changes pay for the rest:
 *
 *	        users > max_cids               task walk ends
 *	  TASK -------------------> TO_CPU ---------------------> CPU
 *	    ^                                                      |
 *	    '---------------------- TO_TASK <----------------------'
 *	        CPU walk ends                  users < pcpu_thrs
 *
 * A walk takes the IDs from the old kind of owner. The new kind gets none until
 * it has ended (PURE): meanwhile an ID is marked TRANSIT, and goes back to the
 * pool when its task is switched out. Handing IDs over directly would lock up:
 *
 *	1. Three members own the three IDs. A fourth joins.
 *	2. One of them runs on CPU 1, leaves its ID there, and moves to CPU 2.
 *	3. The pool is empty, so it spins, with the runqueue of CPU 2 locked.
 *	4. The walk that would free an ID needs that lock.
 *
 * With TRANSIT, either only tasks hold IDs and at most nr_possible of them can
 * run, or every ID is tied to a different CPU. So whoever needs one finds one
 * (PROGRESS).
 *
 * Locking
 *
 * The order is: the mm's mutex, pi_lock, the runqueue lock, the mm's lock.
 * Nothing may be woken under the last. A join or a leave needs the mutex only to
 * change the mode, or to wait: for a change to end, or for the mm's lock.
 *
 * A context switch reads the mode with no barrier, so it can act on an old one.
 * But it holds the runqueue lock, which the walk takes later, to repair what it
 * did. After the walk has dropped that lock, switches there see the new mode.
 * The task that runs a walk is visited like any other.
 *
 * Lifetime
 *
 * An mm that has lost its last member never gets another. That member waits for
 * the deferred work. An affinity change holds no reference on the mm, and relies
 * on sched_mm_cid_mm_replaced() instead (LIFETIME).
 */
#include "mm_cid.h"

/* A process that is confined to no more CPUs than this stays in CPU mode. */
#define MM_CID_FEW_CPUS 4

/* Take the lowest free ID below @limit. Fails if there is none, or on losing a race. */
static unsigned int mm_cid_try_get(struct mm_struct *mm, unsigned int limit)
{
	unsigned int cid = find_first_zero_bit(mm_cidmask(mm), limit);

	if (cid >= limit)
		return MM_CID_UNSET;
	mm_cid_debug_index(mm, cid);
	return test_and_set_bit(cid, mm_cidmask(mm)) ? MM_CID_UNSET : cid;
}

static unsigned int mm_cid_get(struct mm_struct *mm, unsigned int max_cids)
{
	unsigned int cid = mm_cid_try_get(mm, max_cids);

	while (cid == MM_CID_UNSET) {
		cid = mm_cid_try_get(mm, mm->mm_cid.nr_possible);
		if (cid == MM_CID_UNSET)
			cpu_relax();
	}
	return cid;
}

static void mm_cid_put(struct mm_struct *mm, unsigned int word)
{
	unsigned int cid = mm_cid_number(word);

	mm_cid_debug_index(mm, cid);
	clear_bit(cid, mm_cidmask(mm));
}

/* Trade an ID at or above @max_cids for one below, if one is free. */
static unsigned int mm_cid_converge(struct mm_struct *mm, unsigned int cid, unsigned int max_cids)
{
	unsigned int lower;

	if (cid < max_cids || !mm_cid_feat(CONVERGE))
		return cid;

	lower = mm_cid_try_get(mm, max_cids);
	if (lower == MM_CID_UNSET)
		return cid;
	mm_cid_put(mm, cid);
	return lower;
}

/* A running task's word, if it has a flag, is also in its slot. That runqueue is locked. */
static void mm_cid_set_running(struct task_struct *t, struct mm_cid_pcpu *slot, unsigned int word)
{
	WRITE_ONCE(slot->cid, word);
	WRITE_ONCE(t->mm_cid.cid, word);
}

/* Give up the ID that @t owns. Nothing can switch it in or out meanwhile. */
static void mm_cid_put_task(struct task_struct *t, struct mm_struct *mm)
{
	mm_cid_put(mm, t->mm_cid.cid);
	WRITE_ONCE(t->mm_cid.cid, MM_CID_UNSET);
}

/*
 * The mode that a switch on this CPU obeys. The CPU walk visits only the allowed
 * set, so a CPU outside it must not own an ID. A member can run there all the same,
 * as a deadline task does whose CPUs have gone offline. Its ID stays in transit.
 */
static unsigned int mm_cid_mode_here(struct mm_struct *mm)
{
	const unsigned long *allowed = cpumask_bits(mm_cpus_allowed(mm));
	unsigned int cpu = smp_processor_id();
	/*
	 * A CPU that entered the set too late for a walk must see that walk's mode.
	 * Pairs with the mm's lock, under which the mode and then the bit were stored.
	 */
	bool is_walked = smp_load_acquire(&allowed[BIT_WORD(cpu)]) & BIT_MASK(cpu);
	unsigned int mode = READ_ONCE(mm->mm_cid.mode);

	return cid_on_cpu(mode) && !is_walked ? MM_CID_MODE_TO_CPU : mode;
}

void mm_cid_schedout_transit(struct task_struct *prev)
{
	struct mm_struct *mm = prev->mm;
	struct mm_mm_cid *mc = &mm->mm_cid;
	unsigned int cid = mm_cid_number(prev->mm_cid.cid);
	unsigned int mode = mm_cid_mode_here(mm);

	/* Once the mode has settled, its kind of owner can have the ID at no cost. */
	if (mm_cid_feat(KEEP_TRANSIT) && !cid_in_transit(mode) && cid < READ_ONCE(mc->max_cids))
		mm_cid_set_running(prev, this_cpu_ptr(mc->pcpu), cid | mode);
	else
		mm_cid_put_task(prev, mm);
}

/*
 * By PURE, the task and the CPU never both own an ID. Use whichever has one,
 * and leave it with the owner that the mode calls for.
 */
void mm_cid_schedin_slow(struct task_struct *next, unsigned int max_cids)
{
	struct mm_struct *mm = next->mm;
	unsigned int mode = mm_cid_mode_here(mm);
	struct mm_cid_pcpu *slot = this_cpu_ptr(mm->mm_cid.pcpu);
	unsigned int cpu_cid = READ_ONCE(slot->cid);
	unsigned int task_cid = next->mm_cid.cid;
	unsigned int cid;

	if (cid_on_cpu(cpu_cid))
		cid = mm_cid_number(cpu_cid);
	else if (cid_on_task(task_cid))
		cid = task_cid;
	else
		cid = mm_cid_get(mm, max_cids);

	if (cid_in_transit(mode))
		cid |= MM_CID_TRANSIT;
	else
		cid = mm_cid_converge(mm, cid, max_cids) | mode;
	mm_cid_set_running(next, slot, cid);
}

/* TO_CPU: a running task keeps its ID in transit, and any other loses it. */
static void mm_cid_walk_tasks(struct mm_struct *mm)
{
	struct mm_mm_cid *mc = &mm->mm_cid;
	struct task_struct *t;

	hlist_for_each_entry(t, &mc->user_list, mm_cid.node) {
		struct rq_flags rf;
		struct rq *rq = task_rq_lock(t, &rf);
		unsigned int cid = t->mm_cid.cid;

		if (cid_on_task(cid)) {
			if (task_current(rq, t))
				mm_cid_set_running(t, per_cpu_ptr(mc->pcpu, cpu_of(rq)),
						   cid | MM_CID_TRANSIT);
			else
				mm_cid_put_task(t, mm);
		}
		task_rq_unlock(rq, t, &rf);
		cond_resched();
	}
}

/*
 * @t runs on the locked runqueue. It cannot leave @mm before the walk ends, and
 * it cannot join another, since that takes the runqueue lock.
 */
static bool mm_cid_is_member(struct task_struct *t, struct mm_struct *mm)
{
	return READ_ONCE(t->mm) == mm && READ_ONCE(t->mm_cid.active);
}

static void mm_cid_take_from_cpu(struct mm_struct *mm, struct rq *rq)
{
	struct mm_cid_pcpu *slot = per_cpu_ptr(mm->mm_cid.pcpu, cpu_of(rq));
	struct task_struct *curr = rcu_dereference_raw(rq->curr);
	unsigned int cpu_cid = READ_ONCE(slot->cid);

	lockdep_assert_rq_held(rq);
	if (!cid_on_cpu(cpu_cid))
		return;

	if (mm_cid_is_member(curr, mm)) {
		mm_cid_set_running(curr, slot, mm_cid_number(cpu_cid) | MM_CID_TRANSIT);
	} else {
		WRITE_ONCE(slot->cid, mm_cid_number(cpu_cid));
		mm_cid_put(mm, cpu_cid);
	}
}

/* TO_TASK: a CPU's ID goes to the member that it runs, in transit, or else to the pool. */
static void mm_cid_walk_cpus(struct mm_struct *mm)
{
	unsigned int cpu;

	/* Only an allowed CPU can own an ID. One that went offline still does. */
	for_each_cpu_and(cpu, mm_cpus_allowed(mm), cpu_possible_mask) {
		struct rq *rq = cpu_rq(cpu);

		raw_spin_rq_lock_irq(rq);
		mm_cid_take_from_cpu(mm, rq);
		raw_spin_rq_unlock_irq(rq);
		cond_resched();
	}
}

/* Finish the change of mode that mm_cid_evaluate() began, if it began one. */
static void mm_cid_settle(struct mm_struct *mm, enum mm_cid_cause cause)
{
	struct mm_mm_cid *mc = &mm->mm_cid;
	unsigned int mode = mc->mode;

	lockdep_assert_held(&mc->mutex);
	if (!cid_in_transit(mode))
		return;

	trace_sched_mm_cid_mode(mm, mode, cause);
	/*
	 * Order the store of the transit mode before all of the walk. Pairs with
	 * the runqueue lock that mm_cid_switch_to() runs under.
	 */
	smp_mb();
	if (mode == MM_CID_MODE_TO_CPU)
		mm_cid_walk_tasks(mm);
	else
		mm_cid_walk_cpus(mm);
	mode &= ~MM_CID_TRANSIT;
	/*
	 * Order all of the walk before the store of the settled mode, which lets
	 * the new kind of owner keep IDs. Pairs with that same lock, and with the
	 * acquire in mm_cid_lock_members().
	 */
	smp_store_release(&mc->mode, mode);
	trace_sched_mm_cid_mode(mm, mode, cause);
}

/* A quarter more than can run at once, so that a few extra tasks do not change the mode. */
static unsigned int mm_cid_max_cids(struct mm_mm_cid *mc, unsigned int users)
{
	unsigned int running = min(mc->nr_cpus_allowed, users);

	return min(running + running / 4, mc->nr_possible);
}

/* Every context switch reads its cache line, so do not store the same value again. */
static void mm_cid_update_max_cids(struct mm_mm_cid *mc)
{
	unsigned int max_cids = mm_cid_max_cids(mc, mc->users);

	if (max_cids != mc->max_cids)
		WRITE_ONCE(mc->max_cids, max_cids);
}

/* Anything from 1 to one more than the allowed CPUs is safe. Lower changes the mode less often. */
static void mm_cid_update_pcpu_thrs(struct mm_mm_cid *mc)
{
	unsigned int allowed = mc->nr_cpus_allowed;
	unsigned int thrs = min(allowed - allowed / 4, mc->nr_possible / 2);

	/* Two or three threads would take it back and forth, and its IDs are low anyway. */
	if (allowed <= MM_CID_FEW_CPUS && allowed < mc->nr_possible)
		thrs = 1;
	mc->pcpu_thrs = mm_cid_feat(HYSTERESIS) ? max(thrs, 1U) : allowed + 1;
}

/* May the settled @mode stay, with this many members? The last to leave keeps either. */
static bool mm_cid_mode_suits(struct mm_mm_cid *mc, unsigned int mode, unsigned int users)
{
	if (mode == MM_CID_MODE_TASK)
		return users <= mm_cid_max_cids(mc, users);
	return !users || users >= mc->pcpu_thrs;
}

/*
 * Begin a change of mode if one is due. The caller must then call mm_cid_settle().
 * Without the mutex, mm_cid_lock_members() has found that none is.
 */
static __always_inline void mm_cid_evaluate(struct mm_mm_cid *mc, bool has_mutex)
{
	lockdep_assert_held(&mc->lock);
	WARN_ON_ONCE(cid_in_transit(mc->mode));

	mc->update_deferred = false;
	mm_cid_update_max_cids(mc);
	if (!has_mutex || mm_cid_mode_suits(mc, mc->mode, mc->users))
		return;

	lockdep_assert_held(&mc->mutex);
	if (mc->mode == MM_CID_MODE_TASK) {
		mm_cid_update_pcpu_thrs(mc);
		WRITE_ONCE(mc->mode, MM_CID_MODE_TO_CPU);
	} else {
		mc->pcpu_thrs = 0;
		WRITE_ONCE(mc->mode, MM_CID_MODE_TO_TASK);
	}
}

/*
 * Take the mm's lock, at a time when no walk runs, to add @change to the members.
 * Returns true if the mutex was taken too, as the mode may have to change.
 *
 * Rivals wait on the mutex. The spinlock is fair, so it would move the mm's cache
 * lines at every turn, and keep the interrupts of all who wait off.
 */
static __always_inline bool mm_cid_lock_members(struct mm_struct *mm, int change)
{
	struct mm_mm_cid *mc = &mm->mm_cid;
	unsigned int mode;

	if (!raw_spin_trylock_irq(&mc->lock))
		goto wait;
	/* A walk ends without the lock. Pairs with the release in mm_cid_settle(). */
	mode = smp_load_acquire(&mc->mode);
	if (likely(!cid_in_transit(mode) && mm_cid_mode_suits(mc, mode, mc->users + change) &&
		   !mm_cid_debug_busy(mm)))
		return false;
	raw_spin_unlock_irq(&mc->lock);
wait:
	mutex_lock(&mc->mutex);
	raw_spin_lock_irq(&mc->lock);
	return true;
}

static __always_inline void mm_cid_unlock_members(struct mm_struct *mm, bool has_mutex,
						  enum mm_cid_cause cause)
{
	raw_spin_unlock_irq(&mm->mm_cid.lock);
	if (has_mutex) {
		mm_cid_settle(mm, cause);
		mutex_unlock(&mm->mm_cid.mutex);
	}
	mm_cid_debug_verify(mm);
}

static void mm_cid_work_fn(struct work_struct *work)
{
	struct mm_struct *mm = container_of(work, struct mm_struct, mm_cid.work);
	bool has_mutex = mm_cid_lock_members(mm, 0);

	/* A join or a leave may have come first. */
	if (mm->mm_cid.update_deferred)
		mm_cid_evaluate(&mm->mm_cid, has_mutex);
	mm_cid_unlock_members(mm, has_mutex, MM_CID_CAUSE_AFFINITY);
}

static void mm_cid_irq_work_fn(struct irq_work *irq_work)
{
	struct mm_mm_cid *mc = container_of(irq_work, struct mm_mm_cid, irq_work);

	schedule_work(&mc->work);
}

/* Add @mask to the allowed set, which never shrinks (UNION). */
static void mm_cid_widen(struct mm_struct *mm, const struct cpumask *mask)
{
	struct cpumask *allowed = mm_cpus_allowed(mm);
	struct mm_mm_cid *mc = &mm->mm_cid;
	unsigned int weight;

	lockdep_assert_held(&mc->lock);

	/* The CPU walk reads the set without the lock, and so does mm_cid_mode_here(). */
	for (unsigned int i = 0; i < BITS_TO_LONGS(nr_cpu_ids); i++)
		WRITE_ONCE(cpumask_bits(allowed)[i],
			   cpumask_bits(allowed)[i] | cpumask_bits(mask)[i]);
	weight = cpumask_weight(allowed);
	if (weight == mc->nr_cpus_allowed)
		return;

	mc->nr_cpus_allowed = weight;
	mm_cid_update_max_cids(mc);
	/* More CPUs can end CPU mode, but never start it. */
	if (!cid_on_cpu(READ_ONCE(mc->mode)))
		return;

	mm_cid_update_pcpu_thrs(mc);
	if (mc->users < mc->pcpu_thrs && !mc->update_deferred) {
		mc->update_deferred = true;
		mc->work_used = true;
		irq_work_queue(&mc->irq_work);
	}
}

static bool mm_cid_runs_user_code(struct task_struct *t)
{
	return !(READ_ONCE(t->flags) & (PF_KTHREAD | PF_USER_WORKER));
}

/**
 * mm_cid_update_cpus_allowed - Account for a task's new affinity
 * @t:		The task
 * @mask:	Its new affinity
 *
 * Not for the temporary masks of migrate_disable().
 *
 * Context: The task's pi_lock is held, and possibly its runqueue lock.
 */
void mm_cid_update_cpus_allowed(struct task_struct *t, const struct cpumask *mask)
{
	struct mm_struct *mm = READ_ONCE(t->mm);
	struct mm_mm_cid *mc;

	lockdep_assert_held(&t->pi_lock);

	/* A static mm has no members, and its lock was never set up. */
	if (!mm || !mm_cid_runs_user_code(t) || !READ_ONCE(mm->mm_cid.users))
		return;

	mc = &mm->mm_cid;
	raw_spin_lock(&mc->lock);
	/* After the last member has left, nobody would wait for the work. */
	if (mc->users)
		mm_cid_widen(mm, mask);
	raw_spin_unlock(&mc->lock);
}

/**
 * sched_mm_cid_mm_replaced - Wait for affinity changes that use the old mm
 * @t:	The current task
 *
 * Call this after changing @t->mm and before dropping the old mm's reference.
 */
void sched_mm_cid_mm_replaced(struct task_struct *t)
{
	raw_spin_lock_irq(&t->pi_lock);
	raw_spin_unlock_irq(&t->pi_lock);
}

static void mm_cid_add_member(struct task_struct *t, struct mm_mm_cid *mc)
{
	lockdep_assert_held(&mc->lock);

	WRITE_ONCE(t->mm_cid.active, 1);
	hlist_add_head(&t->mm_cid.node, &mc->user_list);
	WRITE_ONCE(mc->users, mc->users + 1);
}

/*
 * After exec the task is running, so it needs its ID at once. Its runqueue lock
 * keeps the CPU walk of its old mm from seeing that mm together with the new
 * membership.
 */
static void mm_cid_join_first(struct task_struct *t, struct mm_struct *mm)
{
	struct mm_mm_cid *mc = &mm->mm_cid;
	struct rq_flags rf;
	struct rq *rq = task_rq_lock(t, &rf);
	unsigned int cid;

	raw_spin_lock(&mc->lock);
	mm_cid_add_member(t, mc);
	mm_cid_widen(mm, &t->cpus_mask);
	cid = mm_cid_get(mm, mc->max_cids);
	raw_spin_unlock(&mc->lock);

	if (task_current(rq, t))
		mm_cid_set_running(t, per_cpu_ptr(mc->pcpu, cpu_of(rq)), cid);
	else
		t->mm_cid.cid = cid;
	task_rq_unlock(rq, t, &rf);
	mm_cid_debug_verify(mm);
}

/* The child cannot run before we return. If it gets no ID here, it gets one at sched-in. */
static void mm_cid_join_child(struct task_struct *t, struct mm_struct *mm)
{
	struct mm_mm_cid *mc = &mm->mm_cid;
	bool has_mutex = mm_cid_lock_members(mm, 1);

	mm_cid_add_member(t, mc);
	mm_cid_evaluate(mc, has_mutex);
	if (mc->mode == MM_CID_MODE_TASK)
		t->mm_cid.cid = mm_cid_get(mm, mc->max_cids);
	mm_cid_unlock_members(mm, has_mutex, MM_CID_CAUSE_JOIN);
}

/**
 * sched_mm_cid_join - Make a task a member of its mm
 * @t:	A child that has not been woken, or current with the fresh mm of an exec
 *
 * Context: May sleep.
 */
void sched_mm_cid_join(struct task_struct *t)
{
	struct mm_struct *mm = t->mm;

	if (!mm || !mm_cid_runs_user_code(t))
		return;

	/* A thread's parent is a member until we return. Nobody else joins a fresh mm. */
	if (READ_ONCE(mm->mm_cid.users))
		mm_cid_join_child(t, mm);
	else
		mm_cid_join_first(t, mm);
}

/*
 * The word needs no runqueue lock here: with interrupts off the task is not
 * switched out, and no walk runs.
 */
static void mm_cid_remove_member(struct task_struct *t, struct mm_struct *mm)
{
	struct mm_mm_cid *mc = &mm->mm_cid;

	lockdep_assert_held(&mc->lock);

	WRITE_ONCE(t->mm_cid.active, 0);
	if (cid_on_cpu(t->mm_cid.cid))
		WRITE_ONCE(t->mm_cid.cid, MM_CID_UNSET);
	else
		mm_cid_put_task(t, mm);
	hlist_del_init(&t->mm_cid.node);
	WRITE_ONCE(mc->users, mc->users - 1);
}

/**
 * sched_mm_cid_leave - End a task's membership of its mm
 * @t:	The current task, which exits or is past exec's point of no return
 *
 * Context: May sleep.
 */
void sched_mm_cid_leave(struct task_struct *t)
{
	struct mm_struct *mm = t->mm;
	struct mm_mm_cid *mc;
	bool has_mutex, flush_work;

	if (!t->mm_cid.active)
		return;

	mc = &mm->mm_cid;
	has_mutex = mm_cid_lock_members(mm, -1);
	mm_cid_remove_member(t, mm);
	mm_cid_evaluate(mc, has_mutex);
	/* Waiting for an irq_work can take a grace period, so most exits should not. */
	flush_work = !mc->users && mc->work_used;
	mm_cid_unlock_members(mm, has_mutex, MM_CID_CAUSE_LEAVE);

	/* The irq_work queues the work, and the work takes the locks. */
	if (flush_work) {
		irq_work_sync(&mc->irq_work);
		cancel_work_sync(&mc->work);
	}
}

/**
 * sched_mm_cid_init_task - Forget what a new task copied from its parent
 * @t:	The new task
 */
void sched_mm_cid_init_task(struct task_struct *t)
{
	t->mm_cid.active = 0;
	t->mm_cid.cid = MM_CID_UNSET;
	INIT_HLIST_NODE(&t->mm_cid.node);
}

/**
 * mm_alloc_cid - Set up the concurrency IDs of a new mm
 * @mm:	An mm that no task points to yet. It may be a copy of another.
 *
 * Return: 0, or -ENOMEM.
 */
int mm_alloc_cid(struct mm_struct *mm)
{
	struct mm_mm_cid *mc = &mm->mm_cid;

	mc->pcpu = alloc_percpu(struct mm_cid_pcpu);
	if (!mc->pcpu)
		return -ENOMEM;

	mc->mode = MM_CID_MODE_TASK;
	mc->max_cids = 0;
	mc->nr_possible = num_possible_cpus();
	mc->users = 0;
	mc->nr_cpus_allowed = 0;
	mc->pcpu_thrs = 0;
	mc->update_deferred = false;
	mc->work_used = false;
	raw_spin_lock_init(&mc->lock);
	mutex_init(&mc->mutex);
	INIT_HLIST_HEAD(&mc->user_list);
	mc->irq_work = IRQ_WORK_INIT_HARD(mm_cid_irq_work_fn);
	INIT_WORK(&mc->work, mm_cid_work_fn);
	bitmap_zero(mm_cidmask(mm), mc->nr_possible);
	cpumask_clear(mm_cpus_allowed(mm));
	return 0;
}

/**
 * mm_destroy_cid - Free what mm_alloc_cid() allocated
 * @mm:	An mm with no references left
 */
void mm_destroy_cid(struct mm_struct *mm)
{
	free_percpu(mm->mm_cid.pcpu);
}
