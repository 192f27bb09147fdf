// SPDX-License-Identifier: GPL-2.0-only
/* The tree's hrtimer.c as it is. Two of its calls come here. */
#include <linux/sched/nohz.h>
#include <linux/smp.h>

#include "timer_tree.h"

/* Only clock_was_set() calls it, and leaves its own CPU out by doing so. */
static void __maybe_unused call_many(const struct cpumask *mask, smp_call_func_t func, void *info,
				     bool wait)
{
	if (cpumask_test_cpu(check_this_cpu(), mask) && check_avoids("clock-change-skips-own-cpu"))
		on_each_cpu_mask(mask, func, info, wait);
	else
		smp_call_function_many(mask, func, info, wait);
}

#define smp_call_function_many call_many

/* The real one needs scheduling domains. */
#define get_nohz_timer_target tree_timer_target

#include <kernel/time/hrtimer.c>

/* Nothing reads them, and they would tell equal states apart. */
__peek void forget_timer_statistics(void)
{
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		struct hrtimer_cpu_base *base __maybe_unused = per_cpu_ptr(&hrtimer_bases, cpu);

#if HAVE_nr_events
		base->nr_events = 0;
#endif
#if HAVE_nr_retries
		base->nr_retries = 0;
#endif
#if HAVE_nr_hangs
		base->nr_hangs = 0;
#endif
#if HAVE_nr_programs
		base->nr_programs = 0;
#endif
#if HAVE_nr_restarts
		base->nr_restarts = 0;
#endif
#if HAVE_nr_deferred
		base->nr_deferred = 0;
#endif
	}
}

__peek unsigned int tree_cpu_of(const struct hrtimer *timer)
{
	unsigned int cpu = 0;

	while (cpu < check_nr_cpus() && timer->base->cpu_base != per_cpu_ptr(&hrtimer_bases, cpu))
		cpu++;
	return cpu;
}
