// SPDX-License-Identifier: GPL-2.0-only
/* The invariants that can be read off a CPU base and its device. */
#include <linux/clockchips.h>
#include <linux/minmax.h>

#include <queue_invariants.h>

#include "timer_watch.h"

#if HRTIMER_BASELINE
#define check_queue			 check_timerqueue
#define cached_expiry(base, head_expiry) (head_expiry)
#define check_node(timer)		 true
#define is_in_queue(timer)		 (!RB_EMPTY_NODE(&(timer)->node.node))
#else
#define check_queue check_timerqueue_linked
#define cached_expiry(base, head_expiry) \
	(env_feat(BASE_CACHE) ? (base)->expires_next : (head_expiry))
#define check_node(timer) check_timerqueue_linked_node(&(timer)->base->active, &(timer)->node)
#define is_in_queue(timer) \
	((timer)->node.link.next || (timer)->base->active.newest == &(timer)->node)
#endif

/* NTP steering does not move a device that is armed. It stays below one part in this. */
#define DRIFT_DIVISOR 1000

/* What a walk over a CPU's queues found. Times are MONOTONIC. */
struct queued_timers {
	unsigned long timers;
	ktime_t first_hard, first_soft;
};

struct base_walk {
	struct queue_visitor visitor;
	const struct hrtimer_clock_base *base;
	unsigned long timers;
	ktime_t head;
};

static void count_timer(struct queue_visitor *visitor, const struct rb_node *rb)
{
	struct base_walk *walk = container_of(visitor, struct base_walk, visitor);
	/* The tree node is the first thing in a timer, with either kind of queue. */
	const struct hrtimer *timer = (const void *)rb;

	if (!timer->is_queued || timer->base != walk->base)
		env_violation("active-is-truthful", "a timer in base %u of CPU %u does not say so",
			      walk->base->index, walk->base->cpu_base->cpu);
	walk->timers++;
	walk->head = min(walk->head, timer->node.expires);
}

static void check_base(const struct hrtimer_clock_base *base, struct queued_timers *queued)
{
	ktime_t *first = base->index < HRTIMER_BASE_MONOTONIC_SOFT ? &queued->first_hard :
								     &queued->first_soft;
	bool marked = base->cpu_base->active_bases & (1U << base->index);
	struct base_walk walk = { { count_timer }, base, .head = KTIME_MAX };
	unsigned int cpu = base->cpu_base->cpu;
	ktime_t head, cached;

	if (!check_queue(&base->active, &walk.visitor))
		return;
	if (marked != !!walk.timers)
		env_violation("base-cache-exact", "base %u of CPU %u has the wrong bit",
			      base->index, cpu);
	if (!walk.timers)
		return;

	queued->timers += walk.timers;
	head = walk.head;
	cached = cached_expiry(base, head);
	if (cached != head)
		env_violation("base-cache-exact", "base %u of CPU %u caches %lld, not %lld",
			      base->index, cpu, cached, head);
	*first = min(*first, max_t(ktime_t, head - base->offset, 0));
}

/*
 * With @settled false, a device that has fired may be waiting for its handler to
 * begin. How a time becomes a count is for the clock's validators.
 */
static bool armed_by(unsigned int cpu, ktime_t due, bool settled)
{
	const struct clock_event_device *dev = per_cpu_ptr(&tick_cpu_device, cpu);
	u64 written = max_t(u64, layer_peek_clock(), watch_of(cpu)->overdue_write_at);
	u64 fires = clock_hw_expiry(cpu);

	if (fires == CLOCK_HW_NEVER)
		return !settled && dev->next_event != KTIME_MAX;
	/* Twice the minimum delta, because the device rounds it to its own ticks. */
	return dev->next_event <= due || fires <= written + 2 * dev->min_delta_ns;
}

static void check_device(const struct hrtimer_cpu_base *cpu_base,
			 const struct queued_timers *queued, bool settled)
{
	unsigned int cpu = cpu_base->cpu;
	ktime_t first = queued->first_hard;

	if (!cpu_base->softirq_activated) {
		if (cpu_base->softirq_expires_next > queued->first_soft)
			env_violation("softirq-gate",
				      "CPU %u raises the softirq at %lld, for a timer due at %lld",
				      cpu, cpu_base->softirq_expires_next, queued->first_soft);
		first = min(first, queued->first_soft);
	}
	if (!cpu_base->hres_active || first == KTIME_MAX)
		return;

	if (watch_of(cpu)->backoff == BACKOFF_NONE) {
		if (!armed_by(cpu, first, settled))
			env_violation(
				"armed-in-time",
				"CPU %u has a timer due at %lld, and its device fires at %llu", cpu,
				first, clock_hw_expiry(cpu));
	} else if (!armed_by(cpu, KTIME_MAX, settled)) {
		env_violation("backoff-holds", "no interrupt will end the back-off of CPU %u", cpu);
	}
}

/* Returns the number of timers. */
static unsigned long check_cpu(unsigned int cpu, bool settled)
{
	const struct hrtimer_cpu_base *cpu_base = per_cpu_ptr(&hrtimer_bases, cpu);
	struct queued_timers queued = { .first_hard = KTIME_MAX, .first_soft = KTIME_MAX };
	const struct cpu_watch *watch = watch_of(cpu);

	for (unsigned int index = 0; index < HRTIMER_MAX_CLOCK_BASES; index++)
		check_base(&cpu_base->clock_base[index], &queued);

	if (!cpu_base->online) {
		if (queued.timers)
			env_violation("online-base", "offline CPU %u has %lu timers", cpu,
				      queued.timers);
	} else if (!hrtimer_window_open(cpu_base) && !watch->in_interrupt &&
		   !watch->retrigger_due && !timer_machine_watch.clock_changes) {
		check_device(cpu_base, &queued, settled);
	}
	return queued.timers;
}

void timer_check_cpu(unsigned int cpu)
{
	if (!watch_of(cpu)->locked)
		check_cpu(cpu, false);
}

void timer_check_timer(const struct hrtimer *timer)
{
	bool in_queue = is_in_queue(timer);

	if (!check_node(timer))
		return;
	if (in_queue != timer->shadow.owed)
		env_violation("fires-once", "the timer for %lld is %s", timer->node.expires,
			      in_queue ? "queued, but not started" : "started, but in no queue");
	else if (in_queue != timer->is_queued)
		env_violation("active-is-truthful", "the timer for %lld has the wrong is_queued",
			      timer->node.expires);
	else if (in_queue && !timer->base->cpu_base->online)
		env_violation("online-base", "a timer is queued on offline CPU %u",
			      timer->base->cpu_base->cpu);
}

/* The clock bases of each kind are in the order of the timekeeper's offsets. */
ktime_t timer_clock_offset(unsigned int index)
{
	index %= HRTIMER_BASE_MONOTONIC_SOFT;
	return index == HRTIMER_BASE_MONOTONIC ? 0 : tk_core.offs[index - HRTIMER_BASE_REALTIME];
}

void timer_check_punctual(const struct hrtimer *timer)
{
	unsigned int cpu = timer->base->cpu_base->cpu;
	const struct clock_event_device *dev = per_cpu_ptr(&tick_cpu_device, cpu);
	ktime_t due = timer->node.expires - timer_clock_offset(timer->base->index), now;
	u64 fires = clock_hw_expiry(cpu), wait;

	if (!timer->shadow.owed || !timer->base->cpu_base->hres_active ||
	    watch_of(cpu)->backoff != BACKOFF_NONE || !monotonic_now(&now))
		return;

	wait = max_t(ktime_t, due - now, 0);
	if (fires > layer_peek_clock() + wait + wait / DRIFT_DIVISOR + 2 * dev->min_delta_ns)
		env_violation("armed-in-time", "CPU %u sleeps until %llu, past a timer due at %lld",
			      cpu, fires, due);
}

static bool in_mask(const struct cpumask *mask, unsigned int cpu)
{
	return mask->bits[BIT_WORD(cpu)] & BIT_MASK(cpu);
}

void timer_check_all(void)
{
	unsigned long queued = 0;

	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		const struct hrtimer_cpu_base *cpu_base = per_cpu_ptr(&hrtimer_bases, cpu);

		if (!in_mask(cpu_possible_mask, cpu))
			continue;
		queued += check_cpu(cpu, true);
		if (cpu_base->online != in_mask(cpu_online_mask, cpu))
			env_violation("online-base", "CPU %u and its base disagree on being online",
				      cpu);
		if (hrtimer_window_open(cpu_base))
			env_violation("window-closes", "CPU %u is at rest with its window open",
				      cpu);
	}
	if (queued != timer_machine_watch.owed)
		env_violation("fires-once", "%lu timers are queued, but %lu have yet to run",
			      queued, timer_machine_watch.owed);
}
