/* SPDX-License-Identifier: GPL-2.0-only */
/* The users of the timers, the scheduler, the clocks and the hardware, as operations. */
#ifndef _CHECK_TIMER_MODEL_H
#define _CHECK_TIMER_MODEL_H

#include <linux/hrtimer.h>

#include <clock_hw.h>
#include <env.h>
#include <tasks.h>
#include <timer_invariants.h>

/* Expiries lie on a grid, which makes for ties and for few instants. */
#define STEP (100 * NSEC_PER_USEC)

#define MAX_TIMERS 3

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

enum source {
	SOURCE_BOOT,
	SOURCE_REFINED,
	SOURCE_NARROW,
	SOURCE_OTHER,
	NR_SOURCES
};

/* For a scenario's .without. */
#define FEATURE_BIT(name, key, help) | BIT(FEAT_##name)
#define EVERY_MECHANISM		     (0 TIMER_FEATURES(FEATURE_BIT))

/* For the initialiser of a struct timer_kind. */
#define MONO .clock = CLOCK_MONOTONIC
#define REAL .clock = CLOCK_REALTIME
#define BOOT .clock = CLOCK_BOOTTIME
#define TAI  .clock = CLOCK_TAI
#define SOFT .mode = HRTIMER_MODE_SOFT
#define LAZY .mode = HRTIMER_MODE_LAZY_REARM

struct timer_kind {
	clockid_t clock;
	enum hrtimer_mode mode;
	unsigned int due; /* if not zero, it starts out on the last CPU, this many steps ahead */
};

/**
 * struct timer_world - What a scenario's operations have to choose from
 * @nr_timers:		They are called A, B and C
 * @timers:		Their clocks and modes
 * @requests:		A bit for each enum request
 * @slices:		A bit for each enum slice. With none, the hrtick is off.
 * @every_way_out:	A task may also be interrupted in the kernel or in a guest
 * @low_resolution:	Only op_tick runs timers
 * @strict:		The rules of effects.c hold too. For serial scenarios.
 * @hardware:		Optional: another counter or event device
 *
 * Tasks are bound in pairs to the CPUs, from the last one down. The first of a
 * pair starts out running, and the second asleep.
 */
struct timer_world {
	unsigned int nr_timers;
	struct timer_kind timers[MAX_TIMERS];
	unsigned int requests;
	unsigned int slices;
	bool every_way_out;
	bool low_resolution;
	bool strict;
	const struct clock_hw_config *hardware;
};

/* timer_model.c */
extern const struct check_subsystem timer_subsystem;
extern const struct timer_world *world;

void timer_world_boot(const struct timer_world *chosen);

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

/* timers.c */
extern struct hrtimer timers[MAX_TIMERS];

void timers_setup(void);
void timers_check_at_rest(void);

/* The hard expiry in MONOTONIC time. */
ktime_t timer_deadline(const struct hrtimer *timer);

extern const struct check_op op_start, op_start_in_interrupt, op_cancel, op_ask;

/* The device's interrupt, in which one timer's callback does more than return. */
extern const struct check_op op_callback_restarts, op_callback_starts, op_callback_cancels,
	op_callback_wakes, op_callback_adds_work, op_callback_overruns, op_callback_hangs;

/* An idle CPU stops its tick, or restarts it. Timer A is the tick. */
extern const struct check_op op_nohz;

/* cpus.c */
void cpus_setup(void);
void cpus_check_at_rest(void);
bool device_has_fired(void);
void take_timer_interrupt(unsigned int arg);
void add_task_work(void);

extern const struct check_op op_wake, op_dequeue, op_sleep, op_yield, op_balance, op_tick;

/* Linux stops the machine for this, so it is for serial scenarios. */
extern const struct check_op op_hotplug;

/* What the kernel does unasked. */
extern const struct check_op op_timer_interrupt, op_reschedule, op_return_to_user;

/* clocks.c */
void pass_time(u64 ns);

/* The clock is steered, or its source's cycles do not fit the grid. */
bool clock_rounds(void);

extern const struct check_op op_time, op_time_almost, op_set_clock;

/* Not beside another CPU: the readers of what these change use plain accesses. */
extern const struct check_op op_change_source, op_steer, op_update_time;

/* Defines op_watched_NAME, which begins like op_NAME and runs watched_NAME(). */
#define WATCHED_OP(id, op_name, op_nr_args)                  \
	static enum op_chance id##_enabled(unsigned int arg) \
	{                                                    \
		return op_##id.enabled(arg);                 \
	}                                                    \
	static const char *id##_name(unsigned int arg)       \
	{                                                    \
		return op_##id.arg_name(arg);                \
	}                                                    \
	const struct check_op op_watched_##id = {            \
		.name = op_name,                             \
		.kind = OP_TASK,                             \
		.nr_args = op_nr_args,                       \
		.enabled = id##_enabled,                     \
		.run = watched_##id,                         \
		.arg_name = id##_name,                       \
	}

/* effects.c, for a strict world */
void effects_setup(void);
void effects_check_at_rest(void);

extern const struct check_op op_watched_start, op_watched_cancel, op_watched_nohz, op_size_slice;

/* timekeeper.c, for a serial scenario with no timers */
extern const struct check_op op_wait, op_steer_to_limit, op_watched_change_source, op_keep_source;

#endif /* _CHECK_TIMER_MODEL_H */
