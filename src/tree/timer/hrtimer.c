// SPDX-License-Identifier: GPL-2.0-only
/* The tree's hrtimer.c as it is, with its calls of what is modelled. */
#include <linux/freezer.h>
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

#define schedule()	      tree_block()
#define wake_up_process	      tree_wake_up
#define timerfd_clock_was_set tree_tell_timerfds

/*
 * hrtimer_active() finds the count through a pointer, so its acquire orders that
 * load too. The weak model does not chain the two, and needs to be told.
 */
#undef raw_read_seqcount_begin
#define raw_read_seqcount_begin(s)                               \
	({                                                       \
		unsigned int __count = __read_seqcount_begin(s); \
		smp_rmb();                                       \
		__count;                                         \
	})

/* With few CPUs a mask is on the stack, and Linux's own cannot fail. */
#define zalloc_cpumask_var(mask, flags) \
	((!world->short_of_memory || check_is_setup()) && zalloc_cpumask_var(mask, flags))

#if HAVE_hrtimer_start_expires_user
static bool __maybe_unused start_sleeper(struct hrtimer *timer, enum hrtimer_mode mode)
{
	unsigned int behind = tree_cpus_behind_clock();

	if (hrtimer_start_expires_user(timer, mode))
		return true;
	if (!tree_takes_back_refusal(behind,
				     hrtimer_get_softexpires(timer) - hrtimer_cb_get_time(timer)))
		return false;
	hrtimer_start_expires(timer, mode & ~HRTIMER_MODE_REL);
	return true;
}

#define hrtimer_start_expires_user start_sleeper
#endif

#include <kernel/time/hrtimer.c>

long tree_sys_nanosleep(struct __kernel_timespec *asked, struct __kernel_timespec *left)
{
	return __do_sys_nanosleep(asked, left);
}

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

__peek bool timer_adapter_holds_lock_of(const void *address)
{
	size_t number = ((uintptr_t)address - (uintptr_t)tree_timers) / sizeof(struct hrtimer);
	struct hrtimer_cpu_base *cpu_base;

	if (number >= MAX_TIMERS || !tree_timers[number].base)
		return false;
	cpu_base = tree_timers[number].base->cpu_base;
	return cpu_base && tree_holds(&cpu_base->lock);
}
