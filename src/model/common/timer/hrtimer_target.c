// SPDX-License-Identifier: GPL-2.0-only
/* Moving a timer to the CPU that is to run it. */
#include "hrtimer_internal.h"

struct hrtimer_clock_base hrtimer_migration_base;
bool timers_migration_enabled;

void timers_set_migration(bool on)
{
	timers_migration_enabled = on;
}

/* A guess: the runqueue is not locked. */
static bool idle_cpu(unsigned int cpu)
{
	const struct rq *rq = cpu_rq(cpu);

	return READ_ONCE(rq->curr) == rq->idle && !READ_ONCE(rq->nr_running);
}

/* The nearest busy CPU, or else this one. With no topology, the next in number is nearest. */
unsigned int get_nohz_timer_target(void)
{
	unsigned int self = smp_processor_id(), cpu = self;

	trace_hrtimer_target_search();
	while (!cpu_active(cpu) || idle_cpu(cpu)) {
		if (++cpu == nr_cpu_ids)
			cpu = 0;
		if (cpu == self)
			break;
	}
	return cpu;
}

/* Nobody can write a remote CPU's device, so it has to be armed early enough as it is. */
static bool hrtimer_suitable_target(const struct hrtimer *timer,
				    const struct hrtimer_clock_base *base)
{
	const struct hrtimer_cpu_base *this_base = this_cpu_ptr(&hrtimer_bases);

	/* An offline CPU has no choice, and sends a retrigger. */
	if (base->cpu_base == this_base || !this_base->online)
		return true;
	return hrtimer_get_expires(timer) - base->offset >= base->cpu_base->expires_next;
}

static void trade_locks(struct hrtimer_clock_base *held, struct hrtimer_clock_base *wanted)
{
	cpu_base_unlock(held->cpu_base);
	cpu_base_lock(wanted->cpu_base);
}

static bool hrtimer_try_cpu(struct hrtimer *timer, unsigned int cpu)
{
	struct hrtimer_clock_base *from = timer->base;
	struct hrtimer_clock_base *to = &per_cpu(hrtimer_bases, cpu).clock_base[from->index];
	bool suitable;

	if (to == from)
		return hrtimer_suitable_target(timer, to);

	/* Keeps lock_hrtimer_base() waiting while we hold neither lock. */
	WRITE_ONCE(timer->base, &hrtimer_migration_base);
	trade_locks(from, to);
	suitable = hrtimer_suitable_target(timer, to);
	if (!suitable)
		trade_locks(to, from);
	WRITE_ONCE(timer->base, suitable ? to : from);
	return suitable;
}

/* Give @timer a base on @cpu, or failing that on this CPU. Its base is locked, before and after. */
void hrtimer_move_to_cpu(struct hrtimer *timer, unsigned int cpu)
{
	/* Whoever cancels the timer looks for its callback on its base. */
	if (unlikely(hrtimer_callback_running(timer)))
		return;
	if (!hrtimer_try_cpu(timer, cpu))
		hrtimer_try_cpu(timer, smp_processor_id());
}
