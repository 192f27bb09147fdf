// SPDX-License-Identifier: GPL-2.0-only
/* A model of the event devices, and of the tick. */
#include <linux/tick.h>

#include <kernel/time/tick-internal.h>

#include "timer_tree.h"

/* The clock source counts twice in a nanosecond, and a device with limits once in four. */
#define SOURCE_CYCLES_PER_NS 2
#define LIMITED_SHIFT	     2

#define SHORTEST_NS 1000
#define LONGEST_NS  (3 * STEP / 2)

/* A slow device misses whatever is sooner. */
#define WRITE_NS 4000

static u64 device_expiries[NR_CPUS];
static struct clock_event_device devices[NR_CPUS];
DEFINE_PER_CPU(struct tick_device, tick_cpu_device);
static bool ticks_stopped[NR_CPUS];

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
static __peek int set_exact_delay(unsigned long delay, struct clock_event_device *dev)
{
	u64 expiry = check_now + delay;

	lockdep_assert_irqs_disabled();
	write_device(check_is_serial() ? expiry : clamp_t(u64, dev->next_event, check_now, expiry));
	dev->retries = 0;
	return 0;
}

static __peek int set_limited_delay(unsigned long cycles, struct clock_event_device *dev)
{
	u64 delay = cycles << LIMITED_SHIFT;

	if (delay < SHORTEST_NS || delay > LONGEST_NS)
		env_violation("AS-ASKED", "the event device cannot count %llu ns", delay);
	if (world->device == DEVICE_SLOW && delay < WRITE_NS) {
		check_reach("a missed write");
		return -ETIME;
	}
	return set_exact_delay(delay, dev);
}

void tree_stop_device(void)
{
	write_device(KTIME_MAX);
}

static int stop(struct clock_event_device *dev)
{
	tree_stop_device();
	return 0;
}

#if HAVE_set_next_coupled
/* The timekeeper may give the source up at any time, and the device then takes a delay. */
bool ktime_expiry_to_cycles(enum clocksource_ids id, ktime_t expiry, u64 *cycles)
{
	static bool given_up;

	given_up = given_up || check_choose(2);
	if (id != CSID_X86_TSC || given_up)
		return false;
	*cycles = min_t(u64, expiry, KTIME_MAX / SOURCE_CYCLES_PER_NS) * SOURCE_CYCLES_PER_NS;
	return true;
}

void tree_write_comparator(u64 cycles, struct clock_event_device *dev)
{
	lockdep_assert_irqs_disabled();
	if (world->device != DEVICE_COUPLED)
		env_violation("AS-ASKED", "an event device that takes a delay is given a count");
	write_device(cycles / SOURCE_CYCLES_PER_NS);
#if HAVE_coupled_events
	dev->coupled_events = 0;
#endif
}

static void couple(struct clock_event_device *dev)
{
	dev->cs_id = CSID_X86_TSC;
	dev->set_next_coupled = tree_write_comparator;
	if (world->device == DEVICE_COUPLED)
		dev->features |= CLOCK_EVT_FEAT_CLOCKSOURCE_COUPLED;
}
#else
#define couple(dev) ((void)0)
#endif

static void limit(struct clock_event_device *dev)
{
	dev->set_next_event = set_limited_delay;
	dev->shift = LIMITED_SHIFT;
	dev->min_delta_ns = SHORTEST_NS;
	dev->min_delta_ticks = SHORTEST_NS >> LIMITED_SHIFT;
	dev->max_delta_ns = LONGEST_NS;
	dev->max_delta_ticks = LONGEST_NS >> LIMITED_SHIFT;
}

/* The first tick of a CPU finds that high resolution is possible. */
void tree_start_device(void)
{
	struct clock_event_device *dev = &devices[check_this_cpu()];

	*dev = (struct clock_event_device){
		.features = CLOCK_EVT_FEAT_ONESHOT,
		.set_next_event = set_exact_delay,
		.set_state_shutdown = stop,
		.set_state_oneshot_stopped = stop,
		.next_event = KTIME_MAX,
		.max_delta_ns = KTIME_MAX,
		.mult = 1,
	};
	couple(dev);
	if (world->device >= DEVICE_LIMITED)
		limit(dev);
	*this_cpu_ptr(&tick_cpu_device) = (struct tick_device){ .evtdev = dev };
	timer_adapter_set_tick_stopped(false);
	tree_stop_device();
	/* Only a first tick lets a CPU leave the periodic mode. It also fetches the offsets. */
	if (world_has_nohz())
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

void timer_adapter_suspend(void)
{
	clockevents_shutdown(&devices[check_this_cpu()]);
}

void timer_adapter_resume(void)
{
	clockevents_tick_resume(&devices[check_this_cpu()]);
	if (!world->low_resolution)
		tick_resume_oneshot();
	hrtimers_resume_local();
	timer_adapter_plan_sleep();
}

int tick_check_oneshot_change(int allow_nohz)
{
	return !world->low_resolution && !tick_oneshot_mode_active();
}

/* A scenario's timer A stands for the tick. */
void tick_setup_sched_timer(bool hrtimer)
{
}

void tick_broadcast_switch_to_oneshot(void)
{
}

#if HAVE_tick_nohz_is_active
bool tick_nohz_is_active(void)
{
	return world_has_nohz();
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

__peek bool timer_adapter_needs_device(unsigned int cpu)
{
	return !world->low_resolution || (world->tickless && ticks_stopped[cpu]);
}

/* At low resolution the idle loop arms the device itself, for when the timers say. */
void timer_adapter_plan_sleep(void)
{
	unsigned long flags;
	ktime_t wakeup;

	if (!world->tickless || !tick_nohz_tick_stopped() || in_interrupt())
		return;
	local_irq_save(flags);
	wakeup = hrtimer_get_next_event();
	tree_publish_wakeup(wakeup);
	write_device(wakeup);
	local_irq_restore(flags);
}

__peek const char *timer_adapter_tickless_refusal(void)
{
	return tree_publish_wakeup ? NULL : "the way round a known bug does not fit this tree";
}

static __peek void note_tick_stopped(bool stopped)
{
	ticks_stopped[check_this_cpu()] = stopped;
}

void timer_adapter_set_tick_stopped(bool stopped)
{
	note_tick_stopped(stopped);
	if (world->tickless)
		tree_stop_device();
	timer_adapter_plan_sleep();
}
