// SPDX-License-Identifier: GPL-2.0-only
/* A model of the timekeeper. */
#include <kernel/time/tick-internal.h>

#include "timer_tree.h"

/* One word, so that a reader gets all of one setting, as under the timekeeper's seqcount. */
static union clock_setting {
	u64 word;
	struct {
		u16 sequence;
		s16 steps[TK_OFFS_MAX];
	};
} timekeeper;

int timekeeping_suspended;

/* The CPU has fetched new offsets, and may not have looked at all its queues since. */
static bool must_follow_clock[NR_CPUS];

/* Where each CPU keeps the number of the setting that it has fetched. */
static const unsigned int *fetched[NR_CPUS];

/* A bit for each CPU whose change of the clock has not been passed on to the timerfds. */
static unsigned int timerfds_owed;

static __peek union clock_setting current_setting(void)
{
	return timekeeper;
}

/* The load is only a scheduling point. The scenarios see the newest setting, so this must too. */
static union clock_setting read_setting(void)
{
	READ_ONCE(timekeeper.word);
	return current_setting();
}

ktime_t ktime_get(void)
{
	return layer_clock();
}

ktime_t ktime_get_with_offset(enum tk_offsets offset)
{
	union clock_setting setting = read_setting();

	return ktime_get() + setting.steps[offset] * STEP;
}

static __peek bool swap_must_follow_clock(bool must)
{
	swap(must_follow_clock[check_this_cpu()], must);
	return must;
}

ktime_t ktime_get_update_offsets_now(unsigned int *sequence, ktime_t *real, ktime_t *boot,
				     ktime_t *tai)
{
	union clock_setting setting = read_setting();
	bool runs_some_queues = in_hardirq() ? world->low_resolution : in_serving_softirq();

	if (check_is_setup())
		fetched[check_this_cpu()] = sequence;
	if (*sequence != setting.sequence) {
		*sequence = setting.sequence;
		*real = setting.steps[TK_OFFS_REAL] * STEP;
		*boot = setting.steps[TK_OFFS_BOOT] * STEP;
		*tai = setting.steps[TK_OFFS_TAI] * STEP;
		if (runs_some_queues && !check_is_setup() &&
		    check_avoids("clock-change-seen-too-soon"))
			swap_must_follow_clock(true);
	}
	return ktime_get();
}

/* After the softirq or the tick, with interrupts off: the smallest fix of that known bug. */
void tree_follow_clock(void)
{
	if (!swap_must_follow_clock(false))
		return;
	hrtimers_resume_local();
	if (world->low_resolution && in_hardirq())
		hrtimer_run_queues();
}

void timer_adapter_set_offsets(s64 real, s64 boot, s64 tai)
{
	union clock_setting setting = current_setting();

	setting.sequence++;
	setting.steps[TK_OFFS_REAL] = real / STEP;
	setting.steps[TK_OFFS_BOOT] = boot / STEP;
	setting.steps[TK_OFFS_TAI] = tai / STEP;
	WRITE_ONCE(timekeeper.word, setting.word);
}

__peek s64 timer_adapter_offset(enum timer_clock clock)
{
	static const enum tk_offsets offsets[NR_TIMER_CLOCKS] = {
		[TIMER_REALTIME] = TK_OFFS_REAL,
		[TIMER_BOOTTIME] = TK_OFFS_BOOT,
		[TIMER_TAI] = TK_OFFS_TAI,
	};

	return clock == TIMER_MONOTONIC ? 0 : timekeeper.steps[offsets[clock]] * STEP;
}

__peek s64 timer_adapter_resolution(void)
{
	return world->low_resolution ? TICK_NSEC : 1;
}

bool timer_adapter_clock_rounds(void)
{
	return false;
}

__peek unsigned int tree_cpus_behind_clock(void)
{
	unsigned int cpus = 0;

	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		cpus |= (*fetched[cpu] != timekeeper.sequence) << cpu;
	return cpus;
}

static __peek bool swap_timerfds_owed(bool owed)
{
	unsigned int self = BIT(check_this_cpu()), before = timerfds_owed;

	timerfds_owed = owed ? before | self : before & ~self;
	return before & self;
}

void tree_tell_timerfds(void)
{
	swap_timerfds_owed(false);
}

void timer_adapter_clock_was_set(bool boot_too)
{
	swap_timerfds_owed(true);
	clock_was_set(CLOCK_SET_WALL | (boot_too ? CLOCK_SET_BOOT : 0));
	if (swap_timerfds_owed(false))
		env_violation("AS-ASKED", "no timerfd learns that the clock was set");
	timer_adapter_plan_sleep();
	if (!check_is_setup())
		return;

	/* Whatever the tree does about a change, all CPUs begin with the right offsets. */
	for (int cpu = check_nr_cpus() - 1; cpu >= 0; cpu--) {
		layer_enter_cpu(cpu);
		local_irq_disable();
		hrtimers_resume_local();
		local_irq_enable();
	}
}

void timer_adapter_clock_was_set_delayed(void)
{
	clock_was_set_delayed();
}
