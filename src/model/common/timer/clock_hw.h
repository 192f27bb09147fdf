/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The timer hardware: counters that follow layer_clock(), and one event device
 * for each CPU. A device raises nothing by itself. Whoever drives the machine
 * delivers its interrupt, on the device's CPU:
 *
 *	if (clock_hw_expiry(cpu) <= layer_clock()) {
 *		clock_hw_ack(cpu);
 *		env_interrupt(LOCAL_TIMER_VECTOR, env_resting_origin());
 *	}
 *
 * Where nanoseconds are not a whole number of cycles, a device can fire a little
 * early and be set to the same value again. A driver of such a machine must let
 * time pass between two interrupts, as a real handler does.
 */
#ifndef _ENV_CLOCK_CLOCK_HW_H
#define _ENV_CLOCK_CLOCK_HW_H

#include <linux/compiler.h>
#include <linux/ktime.h>
#include <linux/percpu.h>

/* Set by a layer whose driver may move layer_clock() any distance, either way. */
#ifndef LAYER_CLOCK_JUMPS
#define LAYER_CLOCK_JUMPS 0
#endif

#define CLOCK_HW_NEVER	((u64)KTIME_MAX)
#define CLOCK_HW_MAX_HZ 16000000000ULL

struct clock_hw_counter {
	u64 hz; /* 1 to CLOCK_HW_MAX_HZ */
	unsigned int bits; /* 16 to 64 */
};

enum clock_hw_device {
	CLOCK_HW_COMPARATOR, /* fires once the counter is at or past a value */
	CLOCK_HW_COUNTDOWN, /* fires after a number of its own ticks */
};

struct clock_hw_config {
	struct clock_hw_counter counter;
	enum clock_hw_device device;
	struct clock_hw_counter countdown; /* for CLOCK_HW_COUNTDOWN */
};

struct clock_hw_event {
	bool armed;
	/* A comparator's cycles since boot, or the time at which a countdown ends. */
	u64 deadline;
};

/* The running machine's hardware. */
extern struct clock_hw_config clock_hw;
DECLARE_PER_CPU(struct clock_hw_event, clock_hw_events);

/* For the driver. What is inline, the checker does not take for an access by the kernel. */

/*
 * Choose the hardware of the next boot only. The default is a 64-bit counter at
 * 2 GHz with comparators, like the TSC and its deadline timer. Returns 0, or
 * -EINVAL for a counter outside the limits.
 */
int clock_hw_select(const struct clock_hw_config *config);

/* The first nanosecond at which @cycles are complete. */
static inline u64 clock_hw_time_of(const struct clock_hw_counter *counter, u64 cycles)
{
	u64 hz = counter->hz;

	return cycles / hz * NSEC_PER_SEC + (cycles % hz * NSEC_PER_SEC + hz - 1) / hz;
}

/* The layer_clock() value, perhaps past, at which @cpu's device fires, or CLOCK_HW_NEVER. */
static inline u64 clock_hw_expiry(unsigned int cpu)
{
	const struct clock_hw_event *device = per_cpu_ptr(&clock_hw_events, cpu);

	if (!device->armed)
		return CLOCK_HW_NEVER;
	if (clock_hw.device == CLOCK_HW_COUNTDOWN)
		return device->deadline;
	return clock_hw_time_of(&clock_hw.counter, device->deadline);
}

/* The device has fired, and stays quiet until it is written. All quiet ones are one state. */
static inline void clock_hw_ack(unsigned int cpu)
{
	struct clock_hw_event *device = per_cpu_ptr(&clock_hw_events, cpu);

	device->armed = false;
	device->deadline = 0;
}

/* For kernel code, which can only write its own CPU's device, with interrupts off. */

void clock_hw_boot(void);
void clock_hw_write_comparator(u64 cycles);
void clock_hw_write_countdown(u64 ticks);
void clock_hw_stop(void);

static inline u64 clock_hw_mask(const struct clock_hw_counter *counter)
{
	return ~0ULL >> (64 - counter->bits);
}

/* The cycles that are complete at @ns, as if the counter had 64 bits. */
static inline u64 clock_hw_cycles_at(const struct clock_hw_counter *counter, u64 ns)
{
	return ns / NSEC_PER_SEC * counter->hz + ns % NSEC_PER_SEC * counter->hz / NSEC_PER_SEC;
}

static __always_inline u64 clock_hw_read(const struct clock_hw_counter *counter)
{
	return clock_hw_cycles_at(counter, layer_clock()) & clock_hw_mask(counter);
}

/* As rdtsc() is to rdtsc_ordered(): it need not wait for earlier instructions. */
#define clock_hw_read_relaxed(counter) clock_hw_read(counter)

#endif /* _ENV_CLOCK_CLOCK_HW_H */
