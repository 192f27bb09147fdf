// SPDX-License-Identifier: GPL-2.0-only
/*
 * bench/loops/hrtimer.c on a tree, with its real timekeeper. The clock is the TSC,
 * and the device its deadline timer. The TSC is taken for 2 GHz whatever its rate,
 * on which nothing depends, since no timer fires.
 */
#include <linux/clockchips.h>
#include <linux/stop_machine.h>

#include <asm/msr.h>

#include <kernel/time/tick-internal.h>

#include <runtime.h>

#define CYCLES_PER_NS 2
#define TSC_KHZ	      (CYCLES_PER_NS * USEC_PER_SEC)

/* The deadline timer's delays are in units of this many cycles. */
#define TSC_DIVISOR 8

DECLARE_PER_CPU(u64, native_msr);

DEFINE_PER_CPU(struct tick_device, tick_cpu_device);
DEFINE_STATIC_KEY_FALSE(timers_migration_enabled);

DOES_NOTHING(clocksource_arch_init);
DOES_NOTHING(local_clock);
DOES_NOTHING(ntp_clear);
DOES_NOTHING(ntp_get_next_leap);
DOES_NOTHING(ntp_init);
DOES_NOTHING(open_softirq);
DOES_NOTHING(raw_notifier_call_chain);
DOES_NOTHING(tick_broadcast_switch_to_oneshot);
DOES_NOTHING(tick_check_new_device);
DOES_NOTHING(tick_clock_notify);
DOES_NOTHING(tick_setup_sched_timer);
DOES_NOTHING(update_vsyscall);

int tick_check_oneshot_change(int allow_nohz)
{
	return true;
}

int stop_machine(cpu_stop_fn_t function, void *data, const struct cpumask *cpus)
{
	return function(data);
}

static u64 read_tsc(struct clocksource *source)
{
	return rdtsc_ordered();
}

#define TSC_FIELDS .name = "tsc", .read = read_tsc, .mask = CLOCKSOURCE_MASK(64), .id = CSID_X86_TSC

/* Only a change of the clock source turns its short cuts on. */
static struct clocksource early_tsc = { TSC_FIELDS }, tsc = { TSC_FIELDS };

struct clocksource *clocksource_default_clock(void)
{
	return &early_tsc;
}

static void write_deadline(u64 cycles, struct clock_event_device *dev)
{
	asm volatile("wrmsr" : : "a"((u32)cycles), "d"(cycles >> 32) : "memory");
}

static int write_delay(unsigned long delay, struct clock_event_device *dev)
{
	write_deadline(rdtsc() + delay * TSC_DIVISOR, dev);
	return 0;
}

static struct clock_event_device deadline_timer = {
	.features = CLOCK_EVT_FEAT_ONESHOT,
	.set_next_event = write_delay,
};

static u64 tsc_at_boot;

static void boot(void)
{
#if HAVE_CLOCK_SOURCE_CAN_INLINE_READ
	tsc.flags |= CLOCK_SOURCE_CAN_INLINE_READ;
#endif
#if HAVE_set_next_coupled
	tsc.flags |= CLOCK_SOURCE_HAS_COUPLED_CLOCK_EVENT;
	deadline_timer.features |= CLOCK_EVT_FEAT_CLOCKSOURCE_COUPLED;
	deadline_timer.cs_id = CSID_X86_TSC;
	deadline_timer.set_next_coupled = write_deadline;
#endif
	clocksource_register_khz(&early_tsc, TSC_KHZ);
	clocksource_register_khz(&tsc, TSC_KHZ);
	hrtimers_init();
	tsc_at_boot = rdtsc_ordered();
	timekeeping_init();
	timekeeping_notify(&tsc);
}

/* The first tick finds that high resolution is possible. */
static void start_device(unsigned int cpu)
{
	clockevents_config_and_register(&deadline_timer, TSC_KHZ * (1000 / TSC_DIVISOR), 0xf, ~0UL);
	this_cpu_write(tick_cpu_device.evtdev, &deadline_timer);
	hrtimer_run_queues();
}

const struct tree_hooks tree_hooks = { .boot = boot, .cpu_starting = start_device };

static struct hrtimer *new_timer(enum hrtimer_restart (*function)(struct hrtimer *),
				 enum hrtimer_mode mode)
{
	struct hrtimer *timer = native_alloc(sizeof(*timer));

#if HAVE_hrtimer_setup
	hrtimer_setup(timer, function, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = function;
#endif
	return timer;
}

#define event_device()	(&deadline_timer)
#define time_of(cycles) ((ktime_t)((cycles)-tsc_at_boot) / CYCLES_PER_NS)
#define device_expiry() time_of(this_cpu_read(native_msr))
#define counter_time()	time_of(rdtsc_ordered())

#include "../../../../bench/loops/hrtimer.c"
