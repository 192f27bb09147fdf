// SPDX-License-Identifier: GPL-2.0-only
/* What reaches across CPUs: boot, hotplug and clock changes. */
#include <timer_hooks.h>

#include "hrtick_internal.h"

DEFINE_PER_CPU_ALIGNED(struct hrtimer_cpu_base, hrtimer_bases);

const struct timer_observer *timer_observer;

static bool hrtimer_hres_enabled;

/* This CPU's timers or clocks have changed behind its back. Interrupts are off. */
static void retrigger_next_event(void *unused)
{
	struct hrtimer_cpu_base *cpu_base = this_cpu_ptr(&hrtimer_bases);

	cpu_base_lock(cpu_base);
	trace_hrtimer_retrigger();
	hrtimer_update_base(cpu_base);
	if (cpu_base->hres_active)
		hrtimer_force_reprogram(cpu_base, false);
	else
		hrtimer_update_next_event(cpu_base); /* the tick goes by softirq_expires_next */
	cpu_base_unlock(cpu_base);
}

/* @cpu_base is locked, and remote. A retrigger that is still on its way serves as well. */
void hrtimer_send_retrigger(struct hrtimer_cpu_base *cpu_base)
{
	trace_hrtimer_retrigger_sent(cpu_base);
	smp_call_function_single_async(cpu_base->cpu, &cpu_base->csd);
}

static bool clock_change_needs_retrigger(struct hrtimer_cpu_base *cpu_base, unsigned int bases)
{
	unsigned int seen = cpu_base->clock_was_set_seq;
	struct hrtimer_clock_base *base;

	hrtimer_update_base(cpu_base);
	if (seen == cpu_base->clock_was_set_seq || hrtimer_leave_to_window(cpu_base))
		return false;

	for_each_active_base(base, cpu_base, bases) {
		ktime_t expires = hrtimer_first_expiry(base) - base->offset;

		if (expires < cpu_base->expires_next)
			return true;
		if (base->index >= HRTIMER_BASE_MONOTONIC_SOFT && !cpu_base->softirq_activated &&
		    expires < cpu_base->softirq_expires_next)
			return true;
	}
	return false;
}

void clock_was_set(unsigned int bases)
{
	unsigned int cpu;

	trace_clock_set_entry();
	for_each_online_cpu(cpu) {
		struct hrtimer_cpu_base *cpu_base = per_cpu_ptr(&hrtimer_bases, cpu);
		bool retrigger;

		local_irq_disable();
		cpu_base_lock(cpu_base);
		retrigger = clock_change_needs_retrigger(cpu_base, bases);
		cpu_base_unlock(cpu_base);
		local_irq_enable();
		if (retrigger)
			smp_call_function_single(cpu, retrigger_next_event, NULL);
	}
	trace_clock_set_exit();
}

void hrtimer_disable_highres(void)
{
	unsigned int cpu;

	hrtimer_hres_enabled = false;
	for_each_possible_cpu(cpu)
		per_cpu(hrtimer_bases, cpu).hres_active = false;
}

void hrtimers_boot(void)
{
	timer_observer = NULL;
	hrtimer_hres_enabled = true;
	timers_set_migration(true);
	hrtick_set_enabled(false);
	clock_boot();
}

void hrtimers_prepare_cpu(unsigned int cpu)
{
	struct hrtimer_cpu_base *cpu_base = per_cpu_ptr(&hrtimer_bases, cpu);

	raw_spin_lock_init(&cpu_base->lock);
	cpu_base->cpu = cpu;
	INIT_CSD(&cpu_base->csd, retrigger_next_event, NULL);
	for (unsigned int index = 0; index < HRTIMER_MAX_CLOCK_BASES; index++) {
		struct hrtimer_clock_base *base = &cpu_base->clock_base[index];

		base->cpu_base = cpu_base;
		base->index = index;
		seqcount_init(&base->seq);
		hrtimer_queue_init(base);
	}
	hrtick_rq_init(cpu_rq(cpu));
}

/*
 * Pairs with hrtimers_cpu_dying(). The reset is here because an unplug that is
 * rolled back does not prepare the CPU again.
 */
void hrtimers_cpu_starting(unsigned int cpu)
{
	struct hrtimer_cpu_base *cpu_base = per_cpu_ptr(&hrtimer_bases, cpu);

	clock_cpu_starting();
	tick_nohz_set_stopped(false);

	cpu_base_lock(cpu_base);
	cpu_base->active_bases = 0;
	cpu_base->hang_detected = false;
	cpu_base->softirq_activated = false;
	cpu_base->next_timer = NULL;
	cpu_base->softirq_next_timer = NULL;
	cpu_base->expires_next = KTIME_MAX;
	cpu_base->softirq_expires_next = KTIME_MAX;
	cpu_base->online = true;
	WRITE_ONCE(cpu_base->hres_active, hrtimer_hres_enabled);
	/* No clock change has reached the CPU while it was away. */
	hrtimer_update_base(cpu_base);
	cpu_base_unlock(cpu_base);
}

static void migrate_hrtimer_list(struct hrtimer_clock_base *from, struct hrtimer_clock_base *to)
{
	for (struct hrtimer *timer = hrtimer_first(from); timer; timer = hrtimer_first(from)) {
		dequeue_hrtimer(timer, from);
		WRITE_ONCE(timer->base, to);
		enqueue_hrtimer(timer, to);
	}
}

void hrtimers_cpu_dying(unsigned int cpu)
{
	struct hrtimer_cpu_base *from = per_cpu_ptr(&hrtimer_bases, cpu);
	unsigned int heir = cpumask_first(cpu_active_mask);
	struct hrtimer_cpu_base *to;

	if (WARN_ON_ONCE(heir >= nr_cpu_ids))
		return;
	to = per_cpu_ptr(&hrtimer_bases, heir);
	hrtick_clear(cpu_rq(cpu));

	/* Only one CPU dies at a time, and nobody else takes two of these locks. */
	cpu_base_lock(from);
	cpu_base_lock(to);
	for (unsigned int index = 0; index < HRTIMER_MAX_CLOCK_BASES; index++)
		migrate_hrtimer_list(&from->clock_base[index], &to->clock_base[index]);
	hrtimer_send_retrigger(to);
	cpu_base_unlock(to);
	from->online = false;
	cpu_base_unlock(from);

	clock_cpu_dying();
}
