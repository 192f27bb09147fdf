/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tasks and runqueues: the parts of them that the three subsystems touch, with
 * the locks and barriers that Linux 6.12 has around them. There is no policy
 * here. The driver says who runs next, and where.
 */
#ifndef _ENV_LINUX_SCHED_H
#define _ENV_LINUX_SCHED_H

#include <linux/mm_types.h>
#include <linux/percpu.h>
#include <linux/spinlock.h>

#include <timer_fields.h>

#define PF_EXITING     0x00000004
#define PF_USER_WORKER 0x00004000
#define PF_KTHREAD     0x00200000

#define TIF_NOTIFY_RESUME 2
#define TIF_NEED_RESCHED  3
#define TIF_HRTIMER_REARM 12

#define _TIF_NOTIFY_RESUME BIT(TIF_NOTIFY_RESUME)
#define _TIF_NEED_RESCHED  BIT(TIF_NEED_RESCHED)
#define _TIF_HRTIMER_REARM BIT(TIF_HRTIMER_REARM)

struct task_struct {
	unsigned long thread_flags;
	unsigned int flags;
	unsigned int cpu;
	bool migrating; /* between two runqueues, so neither lock covers it */
	int nr_cpus_allowed;
	struct mm_struct *mm;
	struct mm_struct *active_mm;
	struct callback_head *task_works;
	void *driver_data;
	raw_spinlock_t pi_lock;
	TASK_CID_FIELDS
	TASK_TLB_FIELDS
	cpumask_t cpus_mask;
};

struct rq {
	raw_spinlock_t __lock;
	unsigned int cpu;
	unsigned int nr_running; /* kept by the driver, if the hrtick is in use */
	struct task_struct __rcu *curr;
	struct task_struct *idle;
	u64 clock;
	RQ_TIMER_FIELDS
};

struct rq_flags {
	unsigned long flags;
};

/* The driver's policy. Both are called with the runqueue locked. */
struct sched_class {
	struct task_struct *(*pick_next_task)(struct rq *rq);
	/* @queued is set for the hrtick and clear for the periodic tick. */
	void (*task_tick)(struct rq *rq, struct task_struct *curr, int queued);
};

/* After boot, a class that keeps the current task running. */
extern const struct sched_class *env_sched_class;

DECLARE_PER_CPU(struct rq, runqueues);

#define current	    layer_current()
#define cpu_rq(cpu) per_cpu_ptr(&runqueues, cpu)
#define this_rq()   this_cpu_ptr(&runqueues)
#define cpu_of(rq)  ((rq)->cpu)
#define task_cpu(p) READ_ONCE((p)->cpu)
#define task_rq(p)  cpu_rq(task_cpu(p))

#define raw_spin_rq_lock(rq)	   raw_spin_lock(&(rq)->__lock)
#define raw_spin_rq_unlock(rq)	   raw_spin_unlock(&(rq)->__lock)
#define raw_spin_rq_lock_irq(rq)   raw_spin_lock_irq(&(rq)->__lock)
#define raw_spin_rq_unlock_irq(rq) raw_spin_unlock_irq(&(rq)->__lock)
#define lockdep_assert_rq_held(rq) lockdep_assert_held(&(rq)->__lock)

#define set_tsk_thread_flag(t, flag)   set_bit(flag, &(t)->thread_flags)
#define clear_tsk_thread_flag(t, flag) clear_bit(flag, &(t)->thread_flags)
#define test_tsk_thread_flag(t, flag)  test_bit(flag, &(t)->thread_flags)
#define set_thread_flag(flag)	       set_tsk_thread_flag(current, flag)
#define clear_thread_flag(flag)	       clear_tsk_thread_flag(current, flag)
#define test_thread_flag(flag)	       test_tsk_thread_flag(current, flag)
#define read_thread_flags()	       READ_ONCE(current->thread_flags)
#define need_resched()		       test_thread_flag(TIF_NEED_RESCHED)

static inline bool task_current(const struct rq *rq, const struct task_struct *p)
{
	return rq->curr == p;
}

static inline bool idle_rq(const struct rq *rq)
{
	return rq->curr == rq->idle && !rq->nr_running;
}

static inline void update_rq_clock(struct rq *rq)
{
	rq->clock = layer_clock();
}

/* Only the flag: the driver sees to it that the CPU calls schedule(). */
static inline void resched_curr(struct rq *rq)
{
	set_tsk_thread_flag(rq->curr, TIF_NEED_RESCHED);
}

struct rq *task_rq_lock(struct task_struct *p, struct rq_flags *rf);
void task_rq_unlock(struct rq *rq, struct task_struct *p, const struct rq_flags *rf);

static __always_inline unsigned long env_lock_task_rq(struct task_struct *p)
{
	struct rq_flags rf;

	task_rq_lock(p, &rf);
	return rf.flags;
}

static __always_inline void env_unlock_task_rq(struct task_struct *p, unsigned long flags)
{
	struct rq_flags rf = { flags };

	task_rq_unlock(task_rq(p), p, &rf);
}

ENV_DEFINE_GUARD(task_rq_lock, struct task_struct, flags = env_lock_task_rq(lock),
		 env_unlock_task_rq(lock, flags))
ENV_DEFINE_GUARD(rq_lock, struct rq, raw_spin_rq_lock(lock), raw_spin_rq_unlock(lock))
ENV_DEFINE_GUARD(rq_lock_irq, struct rq, raw_spin_rq_lock_irq(lock), raw_spin_rq_unlock_irq(lock))

/*
 * Switch to the class's pick, or to @next, which must be on this CPU and not
 * running. No stack is switched: the call returns with @next as current.
 */
void schedule(void);
void schedule_to(struct task_struct *next);

/* The scheduler's share of the periodic tick. Interrupts are off. */
void sched_tick(void);

/* Move a task that is not running to another runqueue. */
void move_queued_task(struct task_struct *p, unsigned int cpu);

/* Change a task's affinity. Moving it to an allowed CPU is up to the driver. */
void set_cpus_allowed_ptr(struct task_struct *p, const struct cpumask *mask);

enum clone_kind {
	CLONE_KIND_PROCESS, /* fork(): an mm of its own */
	CLONE_KIND_THREAD, /* CLONE_VM, which includes vfork() */
	CLONE_KIND_USER_WORKER, /* shares the mm but never runs user code */
	CLONE_KIND_KTHREAD, /* no mm */
};

/*
 * Create a child of @parent, on the calling CPU and not running. Returns NULL
 * if out of memory. A trace may not show the fork, so @parent need not be current.
 */
struct task_struct *copy_process(struct task_struct *parent, enum clone_kind kind);

/* Give current a new mm, or, with @fails, return before the point of no return. */
int do_execve(bool fails);

/* Current gives up its mm. Once it is switched out, release_task() frees it. */
void do_exit(void);
void release_task(struct task_struct *p);

/* For env_boot(). */
void sched_init(void);
int sched_init_cpu(unsigned int cpu);

#endif /* _ENV_LINUX_SCHED_H */
