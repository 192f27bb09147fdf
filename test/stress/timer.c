// SPDX-License-Identifier: GPL-2.0-only
/*
 * Any CPU starts, restarts and cancels any timer, while the timer's CPU may be
 * running it. A callback only notes that it ran and when. Whoever uses the timer
 * next compares that with what it was owed.
 */
#include <linux/tick.h>

#include <clock_hw.h>
#include <hrtick.h>

#include "stress.h"

#define TIMERS_PER_CPU 4
#define MAX_DELAY_NS   100000

struct probe {
	struct hrtimer timer;
	bool claimed;

	/* The callback's. The timer code has to order them for the claimer. */
	bool in_callback;
	unsigned int fires;
	ktime_t fired_at;

	/* The claimer's: the last start, if it had not fired when the timer was last seen. */
	bool owed;
	ktime_t not_before;
};

/* What has happened to a timer since it was last seen. */
struct snapshot {
	bool queued;
	unsigned int fires;
	ktime_t fired_at;
	unsigned int cpu;
};

static struct probe probes[TIMERS_PER_CPU * STRESS_MAX_THREADS];
static unsigned int nr_probes, nr_cpus;

static DEFINE_PER_CPU(struct task_struct *, worker);

static enum hrtimer_restart note_fire(struct hrtimer *timer)
{
	struct probe *probe = container_of(timer, struct probe, timer);

	if (__atomic_exchange_n(&probe->in_callback, true, __ATOMIC_RELAXED))
		env_violation("fires-once", "a callback runs on two CPUs at once");
	probe->fired_at = ktime_get();
	probe->fires++;
	/* A slow callback now and then, so that starts and cancels meet one. */
	if (probe->fired_at % 61 == 0)
		native_nap();
	__atomic_store_n(&probe->in_callback, false, __ATOMIC_RELAXED);
	return HRTIMER_NORESTART;
}

/* Waits for a moment when the callback is not running. The claim keeps the timer on its base. */
static struct snapshot look_at(struct probe *probe)
{
	struct hrtimer_clock_base *base = probe->timer.base;
	struct snapshot seen;

	raw_spin_lock_irq(&base->cpu_base->lock);
	while (base->running == &probe->timer) {
		raw_spin_unlock_irq(&base->cpu_base->lock);
		cpu_relax();
		raw_spin_lock_irq(&base->cpu_base->lock);
	}
	seen = (struct snapshot){ probe->timer.is_queued, probe->fires, probe->fired_at,
				  base->cpu_base->cpu };
	probe->fires = 0;
	raw_spin_unlock_irq(&base->cpu_base->lock);
	return seen;
}

/* @not_before is for the last of the fires. */
static void expect_fires(const struct snapshot *seen, unsigned int least, unsigned int most,
			 ktime_t not_before)
{
	if (seen->fires < least || seen->fires > most)
		env_violation("fires-once", "a timer fired %u times, not %u to %u", seen->fires,
			      least, most);
	else if (seen->fires && seen->fired_at < not_before)
		env_violation("never-early", "a timer fired %lld ns early",
			      (long long)(not_before - seen->fired_at));
}

static void note_running_callback(const struct probe *probe)
{
	if (__atomic_load_n(&probe->in_callback, __ATOMIC_RELAXED))
		stress_reached(GOAL_MET_CALLBACK);
}

static void start(struct probe *probe, struct choices *choices)
{
	enum hrtimer_mode mode = probe->timer.is_soft ? HRTIMER_MODE_SOFT : HRTIMER_MODE_HARD;
	ktime_t when = ktime_get() + choose(choices, MAX_DELAY_NS >> choose(choices, 8));
	u64 slack = one_in(choices, 4) ? choose(choices, MAX_DELAY_NS) : 0;
	unsigned int old_cpu = probe->timer.base->cpu_base->cpu;
	struct snapshot seen;

	if (one_in(choices, 4))
		mode |= HRTIMER_MODE_PINNED;
	note_running_callback(probe);
	hrtimer_start_range_ns(&probe->timer, when, slack, mode);

	/* The start before this one may have fired first, or not. */
	seen = look_at(probe);
	if (seen.queued)
		expect_fires(&seen, 0, probe->owed, probe->not_before);
	else
		expect_fires(&seen, 1, 1 + probe->owed, when);
	probe->owed = seen.queued;
	probe->not_before = when;
	if (seen.cpu != old_cpu)
		stress_reached(GOAL_BASE_CHANGE);
}

static void cancel(struct probe *probe)
{
	struct snapshot seen;
	bool was_queued;

	note_running_callback(probe);
	was_queued = hrtimer_cancel(&probe->timer);
	if (__atomic_load_n(&probe->in_callback, __ATOMIC_RELAXED))
		env_violation("fires-once", "a callback runs after its timer was cancelled");

	seen = look_at(probe);
	if (seen.queued || was_queued > probe->owed)
		env_violation("fires-once", "a timer is queued that nobody started");
	expect_fires(&seen, probe->owed - was_queued, probe->owed - was_queued, probe->not_before);
	probe->owed = false;
	if (was_queued)
		stress_reached(GOAL_CANCEL_QUEUED);
}

/* The lockless test must not take a timer that is on its way for one that is done. */
static void ask(struct probe *probe)
{
	struct snapshot seen;

	if (hrtimer_active(&probe->timer))
		return;
	seen = look_at(probe);
	expect_fires(&seen, probe->owed, probe->owed, probe->not_before);
	probe->owed = false;
}

static bool use_timer(struct choices *choices)
{
	struct probe *probe = &probes[choose(choices, nr_probes)];
	unsigned int roll = choose(choices, 8);

	if (__atomic_exchange_n(&probe->claimed, true, __ATOMIC_ACQUIRE))
		return false;
	if (roll < 5)
		start(probe, choices);
	else if (roll < 7)
		cancel(probe);
	else
		ask(probe);
	__atomic_store_n(&probe->claimed, false, __ATOMIC_RELEASE);
	return true;
}

/* A CPU with nothing to run is idle, and hands its timers to a busy one. */
static struct task_struct *pick_next_task(struct rq *rq)
{
	if (!rq->nr_running)
		return rq->idle;
	hrtick_fair_pick(rq, (s64)(rq->clock % MAX_DELAY_NS), rq->nr_running);
	return per_cpu(worker, cpu_of(rq));
}

static void task_tick(struct rq *rq, struct task_struct *curr, int queued)
{
	resched_curr(rq);
}

/* A wake-up or a sleep on any CPU. */
static void change_load(struct choices *choices)
{
	struct rq *rq = cpu_rq(choose(choices, nr_cpus));

	raw_spin_rq_lock_irq(rq);
	WRITE_ONCE(rq->nr_running, choose(choices, 3));
	if (rq->curr != rq->idle)
		hrtick_fair_enqueue(rq, (s64)choose(choices, MAX_DELAY_NS), rq->nr_running);
	raw_spin_rq_unlock_irq(rq);
}

/* The interrupt is only raised, so it may arrive in the middle of the next operation. */
static void watch_device(void)
{
	unsigned int cpu = raw_smp_processor_id();

	if (clock_hw_expiry(cpu) > layer_clock())
		return;
	clock_hw_ack(cpu);
	layer_raise_irq(cpu, LOCAL_TIMER_VECTOR);
}

static bool step(struct choices *choices)
{
	unsigned int roll = choose(choices, 100);

	watch_device();
	if (roll < 60)
		return use_timer(choices);
	if (roll < 90)
		return native_poll_interrupts();
	if (roll < 95)
		change_load(choices);
	else
		schedule();
	return true;
}

/* Serve the device until it is quiet. With nothing to run, the hrtick stops too. */
static void drain(void)
{
	struct rq *rq = raw_cpu_ptr(&runqueues);

	raw_spin_rq_lock_irq(rq);
	WRITE_ONCE(rq->nr_running, 0);
	raw_spin_rq_unlock_irq(rq);
	while (native_poll_interrupts() || clock_hw_expiry(cpu_of(rq)) != CLOCK_HW_NEVER) {
		cpu_relax();
		watch_device();
	}
}

static void check(void)
{
	layer_enter_cpu(0);
	for (unsigned int i = 0; i < nr_probes; i++) {
		if (hrtimer_is_queued(&probes[i].timer))
			env_violation("fires-once", "a timer is queued, but no device is armed");
		ask(&probes[i]);
	}
}

static void setup(unsigned int nr_threads)
{
	static const struct sched_class class = {
		.pick_next_task = pick_next_task,
		.task_tick = task_tick,
	};

	nr_cpus = nr_threads;
	env_sched_class = &class;
	hrtick_set_enabled(true);
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++) {
		layer_enter_cpu(cpu);
		per_cpu(worker, cpu) = copy_process(NULL, CLONE_KIND_PROCESS);
		if (!per_cpu(worker, cpu))
			env_fatal("LIMIT", "out of memory");
	}

	/* The clocks are never set, so they agree. */
	nr_probes = TIMERS_PER_CPU * nr_cpus;
	for (unsigned int i = 0; i < nr_probes; i++) {
		hrtimer_init(&probes[i].timer, i % 3 ? CLOCK_MONOTONIC : CLOCK_BOOTTIME,
			     i % 4 ? HRTIMER_MODE_ABS_HARD : HRTIMER_MODE_ABS_SOFT);
		probes[i].timer.function = note_fire;
	}
}

static const struct required_goal goals[] = {
	{ EV_TIMER_INTERRUPT, "interrupts" },
	{ EV_TIMER_EXPIRE, "expiries" },
	{ EV_TIMER_IN_PLACE, "restarts in place" },
	{ EV_TIMER_REMOTE_START, "starts on another CPU" },
	{ GOAL_BASE_CHANGE, "moves between CPUs" },
	{ GOAL_CANCEL_QUEUED, "cancels of a queued timer" },
	{ GOAL_MET_CALLBACK, "starts and cancels during the callback" },
	{ EV_TIMER_DEFERRED_REARM, "deferred rearms" },
	{ EV_HRTICK_FIRE, "hrtick expiries" },
	{ EV_HRTICK_REMOTE, "hrtick starts from another CPU" },
	{},
};

const struct stress_test timer_stress = {
	.name = "timer",
	.operations = 100000,
	.goals = goals,
	.setup = setup,
	.step = step,
	.drain = drain,
	.check = check,
};
