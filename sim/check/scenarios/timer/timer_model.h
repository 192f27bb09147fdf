/* SPDX-License-Identifier: GPL-2.0-only */
/* The users of the timers, the scheduler, the clocks and the hardware, as operations. */
#ifndef _CHECK_TIMER_MODEL_H
#define _CHECK_TIMER_MODEL_H

#include <linux/atomic.h>
#include <linux/ktime.h>
#include <linux/minmax.h>
#include <linux/preempt.h>

#include <tasks.h>

#include "timer_adapter.h"

/* Late enough for a timer to be overdue. */
#define BOOT_TIME (10 * STEP)

/* What a start may ask for. */
enum request {
	OVERDUE,
	IN_ONE,
	IN_TWO,
	IN_THREE,
	WITH_SLACK,
	ENDLESS_SLACK,
	PINNED,
	RELATIVE,
	NR_REQUESTS,
};

/* How the clocks may step. */
enum jump {
	JUMP_FORWARD,
	JUMP_BACK,
	JUMP_SUSPEND,
};

/* What may be left of a task's slice. */
enum slice {
	SLICE_SHORT,
	SLICE_ALMOST_SHORT, /* within the hrtick's filter */
	SLICE_LONG,
	SLICE_OVERDRAWN,
	NR_SLICES,
};

/* A start's argument names a timer and a request. */
#define NR_STARTS (MAX_TIMERS * NR_REQUESTS)

/* For a scenario's .without. */
#define FEATURE_BIT(name, key, help) | BIT(FEAT_##name)
#define EVERY_MECHANISM		     (0 TIMER_FEATURES(FEATURE_BIT))

/* For the initialiser of a struct timer_kind. */
#define MONO .clock = TIMER_MONOTONIC
#define REAL .clock = TIMER_REALTIME
#define BOOT .clock = TIMER_BOOTTIME
#define TAI  .clock = TIMER_TAI
#define SOFT .soft = true
#define LAZY .lazy = true

/* timer_model.c */
extern const struct check_subsystem timer_subsystem;

void timer_world_boot(const struct timer_world *chosen);

/* No two operations have overlapped, so the ghosts know exactly what to expect. */
bool has_no_races(void);

/* Defines a scenario's setup function from the fields of a struct timer_world. */
#define TIMER_WORLD(name, ...)                                            \
	static void name(void)                                            \
	{                                                                 \
		static const struct timer_world chosen = { __VA_ARGS__ }; \
                                                                          \
		timer_world_boot(&chosen);                                \
	}                                                                 \
	static void name(void)

/* Within an operation: the search tries each bit of @mask. Returns its number. */
unsigned int choose_bit(unsigned int mask);

#define is_online(cpu) ((adapter_online_cpus() & BIT(cpu)) != 0)

enum op_chance online_enabled(unsigned int arg);

/* No setting of the clock may change an interval. */
static inline ktime_t offset_of_clock(enum timer_clock clock, bool relative)
{
	return clock == TIMER_REALTIME && relative ? 0 : timer_adapter_offset(clock);
}

/* The hrticks are among them. */
#define for_each_queued_timer(number)                                                \
	for (unsigned int number = 0; number < HRTICK_OF(check_nr_cpus()); number++) \
		if (timer_is_queued(number))

/* timers.c */
void timers_setup(void);
void timers_check_at_rest(void);
bool timer_is_queued(unsigned int number);
const char *timer_name(unsigned int number);

/* What the timer's own clock reads. */
ktime_t clock_now(unsigned int number);

/* The hard expiry in MONOTONIC time. */
ktime_t timer_deadline(unsigned int number);

/* The first deadline of @cpu's timers, from number @from on, or KTIME_MAX. */
ktime_t first_deadline(unsigned int cpu, unsigned int from);

extern const struct check_op op_start, op_start_in_interrupt, op_cancel, op_ask;

/* hrtimer_forward() of a timer that is not queued, by every kind of distance. */
extern const struct check_op op_forward;

/* The device's interrupt, in which one timer's callback does more than return. */
extern const struct check_op op_callback_restarts, op_callback_starts, op_callback_cancels,
	op_callback_wakes, op_callback_adds_work, op_callback_overruns, op_callback_hangs;

/* The interrupt has to give up on it. For hardirq timers, in a serial scenario. */
extern const struct check_op op_callback_never_keeps_up;

/* An idle CPU stops its tick, or restarts it. Timer A is the tick. */
extern const struct check_op op_nohz;

/* cpus.c */
void cpus_setup(void);
void cpus_check_at_rest(void);
bool current_rests(void);

extern const struct check_op op_wake, op_dequeue, op_sleep, op_yield, op_balance;

/* Linux stops the machine for this, so it is for serial scenarios. */
extern const struct check_op op_hotplug;

/* What the kernel does unasked. */
extern const struct check_op op_reschedule, op_return_to_user;

/* devices.c */
void devices_check_each_step(void);
void devices_check_at_rest(void);
void forget_back_off(void);
bool some_cpu_backs_off(void);
bool device_has_fired(void);
void take_timer_interrupt(unsigned int arg);

extern const struct check_op op_timer_interrupt, op_tick;

/* clocks.c */
void pass_time(u64 ns);

/* Until a device fires or a timer is due, or zero if neither will happen. */
u64 next_wait(void);

extern u8 nr_clock_steps;

/* Whether a step back has overlapped the time since clock_watch(). */
u8 clock_watch(void);
bool clock_went_back_since(u8 watch);

/* An interrupt may have read the clock before it was set back. */
bool clock_went_back(enum timer_clock clock);

/* Steps the clocks, and leaves it to the caller to tell the timers. */
void step_clocks(int wall, int boot);
bool clock_can_step(enum jump jump);

extern const struct check_op op_time, op_time_almost, op_set_clock;

/* tree/. For the project's own sources they are NULL, and so end a list of operations. */
#define LINUX_OP(name) extern const struct check_op name __attribute__((weak))

LINUX_OP(op_nanosleep);
LINUX_OP(op_remaining);
LINUX_OP(op_next_event);
LINUX_OP(op_leap_second);
LINUX_OP(op_suspend);

/* What its kernel does unasked. */
LINUX_OP(op_clock_worker);
LINUX_OP(op_softirq_thread);

/* Why no world may be tickless, or NULL. */
const char *timer_adapter_tickless_refusal(void) __attribute__((weak));

#endif /* _CHECK_TIMER_MODEL_H */
