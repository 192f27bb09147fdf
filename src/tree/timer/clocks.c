// SPDX-License-Identifier: GPL-2.0-only
/* A model of the timekeeper, of the tick, and of an event device that counts nanoseconds. */
#include <linux/clockchips.h>
#include <linux/tick.h>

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

static u64 device_expiries[NR_CPUS];
static struct clock_event_device devices[NR_CPUS];
DEFINE_PER_CPU(struct tick_device, tick_cpu_device);
static bool ticks_stopped[NR_CPUS];

ktime_t ktime_get(void)
{
	return layer_clock();
}

ktime_t ktime_get_with_offset(enum tk_offsets offset)
{
	union clock_setting setting = { READ_ONCE(timekeeper.word) };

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
	union clock_setting setting = { READ_ONCE(timekeeper.word) };
	bool runs_some_queues = in_hardirq() ? world->low_resolution : in_serving_softirq();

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

static __peek union clock_setting current_setting(void)
{
	return timekeeper;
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

bool timer_adapter_clock_rounds(void)
{
	return false;
}

static __peek void write_device(u64 expiry)
{
	device_expiries[check_this_cpu()] = expiry;
}

__peek u64 timer_adapter_device_expiry(unsigned int cpu)
{
	return device_expiries[cpu];
}

/*
 * In a race, time may have passed since the delay was worked out. That makes any
 * real device late, and is no fault of the code, so it is taken off.
 */
static __peek int set_next_event(unsigned long delay, struct clock_event_device *dev)
{
	u64 expiry = check_now + delay;

	lockdep_assert_irqs_disabled();
	write_device(check_is_serial() ? expiry : clamp_t(u64, dev->next_event, check_now, expiry));
	dev->retries = 0;
	return 0;
}

static int stop(struct clock_event_device *dev)
{
	write_device(KTIME_MAX);
	return 0;
}

void tree_stop_device(void)
{
	write_device(KTIME_MAX);
}

/* The first tick of a CPU finds that high resolution is possible. */
void tree_start_device(void)
{
	struct clock_event_device *dev = &devices[check_this_cpu()];

	*dev = (struct clock_event_device){
		.features = CLOCK_EVT_FEAT_ONESHOT,
		.set_next_event = set_next_event,
		.set_state_oneshot_stopped = stop,
		.next_event = KTIME_MAX,
		.max_delta_ns = KTIME_MAX,
		.mult = 1,
	};
	this_cpu_ptr(&tick_cpu_device)->evtdev = dev;
	tree_stop_device();
	if (!world->low_resolution)
		hrtimer_run_queues();
}

void tree_device_interrupt(unsigned int vector)
{
	struct clock_event_device *dev = &devices[check_this_cpu()];

	if (world->low_resolution) {
		hrtimer_run_queues();
		tree_follow_clock();
	} else {
		dev->event_handler(dev);
	}
}

int tick_check_oneshot_change(int allow_nohz)
{
	return !world->low_resolution;
}

/* A scenario's timer A stands for the tick. */
void tick_setup_sched_timer(bool hrtimer)
{
}

void tick_broadcast_switch_to_oneshot(void)
{
}

/* At low resolution the tick is periodic. */
#if HAVE_tick_nohz_is_active
bool tick_nohz_is_active(void)
{
	return !world->low_resolution;
}
#else
unsigned long tick_nohz_active;
#endif

DEFINE_STATIC_KEY_FALSE(timers_migration_enabled);

__peek bool tick_nohz_tick_stopped(void)
{
	return ticks_stopped[check_this_cpu()];
}

bool timer_adapter_tick_is_stopped(void)
{
	return tick_nohz_tick_stopped();
}

__peek void timer_adapter_set_tick_stopped(bool stopped)
{
	ticks_stopped[check_this_cpu()] = stopped;
}
