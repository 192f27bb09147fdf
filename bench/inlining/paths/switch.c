// SPDX-License-Identifier: GPL-2.0-only
/*
 * A model of Linux's context switch, for its tail: what runs on the new task's
 * stack, from the stack switch to the runqueue's unlock and a little beyond.
 *
 * It keeps the shape that decides a compiler and a branch predictor: a chain of
 * tests that are never taken, a release store, the unlock, and a second caller
 * in schedule_tail(). The scheduler's choice and the address space's switch are
 * cut down to a few loads and stores.
 */
#include <linux/atomic.h>

#include "../model.h"
#include "annotations.h"

#define STACK_WORDS 4096

#define key_on(name) unlikely(READ_ONCE(model_keys.name))

static __helper bool sched_core_enabled(const struct model_rq *rq)
{
	return key_on(sched_core) && rq->core_enabled;
}

static __helper int *rq_lockp(struct model_rq *rq)
{
	return sched_core_enabled(rq) ? &rq->core->lock : &rq->lock;
}

static __subject void raw_spin_rq_unlock(struct model_rq *rq)
{
	smp_store_release(rq_lockp(rq), 0);
	if (unlikely(!--model_cpu.preempt_count))
		model_slow_path("preempt_schedule", NULL);
}

static __helper void raw_spin_rq_unlock_irq(struct model_rq *rq)
{
	raw_spin_rq_unlock(rq);
	WRITE_ONCE(model_cpu.irqs_disabled, false);
}

static __helper void __balance_callbacks(struct model_rq *rq)
{
	struct model_callback *callback = rq->balance_callback, *next;

	if (likely(!callback))
		return;
	for (rq->balance_callback = NULL; callback; callback = next) {
		next = callback->next;
		callback->next = NULL;
		callback->func(rq);
	}
}

static __helper void finish_lock_switch(struct model_rq *rq)
{
	__balance_callbacks(rq);
	raw_spin_rq_unlock_irq(rq);
}

static __helper void finish_task(struct model_task *prev)
{
	smp_store_release(&prev->on_cpu, 0);
}

static __helper void vtime_task_switch(struct model_task *prev)
{
	if (key_on(context_tracking) && model_cpu.vtime_active)
		model_slow_path("vtime_task_switch_generic", prev);
}

static __helper void perf_event_task_sched_in(struct model_task *prev)
{
	if (key_on(perf_sched_events))
		model_slow_path("__perf_event_task_sched_in", prev);
	if (unlikely(model_cpu.perf_sched_cb))
		model_slow_path("___perf_sw_event", prev);
}

static __helper void tick_nohz_task_switch(void)
{
	if (key_on(context_tracking) && model_keys.nohz_full)
		model_slow_path("__tick_nohz_task_switch", NULL);
}

static __helper void membarrier_mm_sync_core_before_usermode(struct model_mm *mm)
{
	if (model_cpu.rq.curr->mm == mm && unlikely(READ_ONCE(mm->sync_core)))
		model_slow_path("sync_core", mm);
}

static __helper void mmdrop_lazy_tlb_sched(struct model_mm *mm)
{
	if (unlikely(!__atomic_sub_fetch(&mm->mm_count, 1, __ATOMIC_SEQ_CST)))
		model_slow_path("__mmdrop", mm);
}

static __subject struct model_rq *finish_task_switch(struct model_task *prev)
{
	struct model_rq *rq = &model_cpu.rq;
	struct model_task *task = rq->curr;
	struct model_mm *borrowed = rq->prev_mm;
	bool dead;

	if (unlikely(model_cpu.preempt_count != SWITCH_PREEMPT_COUNT)) {
		model_slow_path("__warn_printk", task);
		model_cpu.preempt_count = SWITCH_PREEMPT_COUNT;
	}
	rq->prev_mm = NULL;
	dead = READ_ONCE(prev->state) == TASK_DEAD;

	vtime_task_switch(prev);
	perf_event_task_sched_in(prev);
	finish_task(prev);
	tick_nohz_task_switch();
	finish_lock_switch(rq);

	if (unlikely(task->plug))
		model_slow_path("blk_plug_invalidate_ts", task);
	if (key_on(preempt_notifiers)) {
		for (struct model_callback *each = task->notifiers; each; each = each->next)
			each->func(rq);
	}
	if (borrowed) {
		membarrier_mm_sync_core_before_usermode(borrowed);
		mmdrop_lazy_tlb_sched(borrowed);
	}
	if (unlikely(dead)) {
		if (prev->task_dead)
			prev->task_dead(prev);
		model_slow_path("put_task_stack", prev);
		model_slow_path("put_task_struct_rcu_user", prev);
	}
	return rq;
}

/* The tail's second caller: the first thing that a new task runs. */
noinline void schedule_tail(struct model_task *prev)
{
	finish_task_switch(prev);
	model_cpu.preempt_count--;
}

/* Linux's is too large for any compiler to inline. */
noinline __sched void __schedule(void)
{
	struct model_rq *rq = &model_cpu.rq;
	struct model_task *prev = rq->curr, *next;

	WRITE_ONCE(model_cpu.irqs_disabled, true);
	model_spin_lock(rq_lockp(rq));

	next = prev->peer;
	/* Never taken here, but it gives the unlock its second caller. */
	if (unlikely(next == prev)) {
		__balance_callbacks(rq);
		raw_spin_rq_unlock_irq(rq);
		return;
	}

	rq->nr_switches++;
	WRITE_ONCE(rq->curr, next);
	WRITE_ONCE(next->on_cpu, 1);
	model_switch_mm(next->active_mm);
	prev = __switch_to_asm(prev, next);

	tail_begin();
	added_calls();
	finish_task_switch(prev);
	tail_end();
	/* Linux calls the tail and returns from it. Without this, the call would become a jump. */
	barrier();
}

static noinline __sched void schedule(void)
{
	model_cpu.preempt_count++;
	__schedule();
	model_cpu.preempt_count--;
}

/* The same work at other addresses. The assembly keeps the two from being merged. */
static noinline __sched void preempt_schedule(void)
{
	model_cpu.preempt_count++;
	__schedule();
	__asm__ volatile("" : : "i"(1));
	model_cpu.preempt_count--;
}

static noinline void sleep_often(void)
{
	while (sampler_step())
		schedule();
}

static noinline void be_preempted_often(void)
{
	while (sampler_step())
		preempt_schedule();
}

/* The second task ends by leaving the CPU for good. */
static void start_sleeper(struct model_task *prev)
{
	schedule_tail(prev);
	sleep_often();
	schedule();
}

static void start_preempted(struct model_task *prev)
{
	schedule_tail(prev);
	be_preempted_often();
	schedule();
}

static noinline void run_pair(void (*second)(struct model_task *prev))
{
	unsigned long stack[STACK_WORDS] __aligned(16);

	model_fork(second, stack + STACK_WORDS);
	sleep_often();
	/* No tail call: the second task lives in this frame. */
	barrier();
}

/* Both tasks stop in the same call chain, so each one's calls predict the other's returns. */
static void run_symmetric(uint64_t operations)
{
	sampler_begin(operations);
	run_pair(start_sleeper);
}

/* Here they do not, and the two returns after __schedule() are mispredicted in every arm. */
static void run_asymmetric(uint64_t operations)
{
	sampler_begin(operations);
	run_pair(start_preempted);
}

static const char *check_switch(uint64_t operations, struct bench_outcome *outcome)
{
	return model_check(sampler_end(outcome, PROBED));
}

static const struct bench_loop loops[] = {
	PATH_LOOPS("switch/symmetric", run_symmetric, check_switch),
	PATH_LOOPS("switch/asymmetric", run_asymmetric, check_switch),
	{},
};

BENCH_MODULE(.loops = loops, .times_itself = true);
