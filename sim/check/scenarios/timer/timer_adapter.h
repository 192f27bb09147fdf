/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The timers as the scenarios see them. own/ serves this with the project's
 * sources, and src/tree/timer with a Linux tree. A timer is a number, and a
 * time is in nanoseconds.
 */
#ifndef _CHECK_TIMER_ADAPTER_H
#define _CHECK_TIMER_ADAPTER_H

#include <adapter.h>
#include <scenario.h>

/* Expiries lie on a grid, which makes for ties and for few instants. */
#define STEP 100000LL

/* One for each clock base. */
#define MAX_TIMERS 8

/* For the questions, each CPU's hrtick has a number too. */
#define HRTICK_OF(cpu) (MAX_TIMERS + (cpu))

enum timer_clock {
	TIMER_MONOTONIC,
	TIMER_REALTIME,
	TIMER_BOOTTIME,
	TIMER_TAI,
	NR_TIMER_CLOCKS,
};

struct timer_kind {
	enum timer_clock clock;
	bool soft;
	bool lazy;
	bool relative; /* it is set up for intervals, and every start gives one */
	bool from_user; /* a start may refuse an expiry that has passed */
	bool from_epoch; /* an overdue start asks for a time long before the boot */
	unsigned int due; /* if not zero, it starts out on the last CPU, this many steps ahead */
	bool on_first_cpu; /* instead */
	bool periodic; /* its first callback restarts it */
};

enum timer_device {
	DEVICE_EXACT, /* it takes any delay */
	DEVICE_COUPLED, /* it takes a count of the clock source, if the tree can give one */
	DEVICE_LIMITED, /* it has a shortest and a longest delay */
	DEVICE_SLOW, /* it also misses short delays that it claims to take, and says so */
};

/**
 * struct timer_world - What a scenario's operations have to choose from
 * @nr_timers:		They are called A, B, C and so on
 * @nr_bystanders:	So many of the last ones only expire
 * @timers:		Their clocks and modes
 * @requests:		A bit for each enum request
 * @jumps:		A bit for each enum jump. None means all.
 * @slices:		A bit for each enum slice. With none, the hrtick is off.
 * @callbacks_wait:	An operation for a callback also lets the time pass that it needs
 * @every_way_out:	A task may also be interrupted in the kernel or in a guest
 * @low_resolution:	Only op_tick runs timers
 * @strict:		Only in own/: the rules of effects.c hold too. For serial scenarios.
 * @hardware:		Only in own/: another counter or event device
 * @device:		Only in a tree, as are the rest. Any but the first is for serial scenarios.
 * @sleepers_race:	op_nanosleep, which is long, takes part in races
 * @tickless:		At low resolution, an idle CPU may sleep until its next timer
 * @softirq_thread:	The softirq is left to op_softirq_thread
 * @short_of_memory:	clock_was_set() gets no mask of CPUs
 *
 * Tasks are bound in pairs to the CPUs, from the last one down. The first of a
 * pair starts out running, and the second asleep.
 */
struct timer_world {
	unsigned int nr_timers;
	unsigned int nr_bystanders;
	struct timer_kind timers[MAX_TIMERS];
	unsigned int requests;
	unsigned int jumps;
	unsigned int slices;
	bool callbacks_wait;
	bool every_way_out;
	bool low_resolution;
	bool strict;
	const struct clock_hw_config *hardware;
	enum timer_device device;
	bool sleepers_race;
	bool tickless;
	bool softirq_thread;
	bool short_of_memory;
};

extern const struct timer_world *world;

struct timer_start {
	s64 expiry;
	u64 slack;
	bool relative;
	bool pinned;
};

/* What a timer's user can read of it. The expiries are on the timer's own clock. */
struct timer_view {
	bool queued;
	unsigned int cpu; /* check_nr_cpus() while it is between two */
	s64 soft, hard;
};

/* What an interrupt has interrupted. */
enum timer_origin {
	ORIGIN_USER,
	ORIGIN_KERNEL,
	ORIGIN_IDLE,
	ORIGIN_GUEST,
};

/* Where the fair class looks after the hrtick. */
enum slice_event {
	SLICE_PICK,
	SLICE_REPICK,
	SLICE_ENQUEUE,
	SLICE_DEQUEUE,
};

/* Operations. They run the code under test, on this CPU. */

/* The machine that @world describes. The clocks' offsets are zero. */
void timer_adapter_boot(void);
void timer_adapter_setup(unsigned int number);

/* Returns false if the timer has expired already, and was not queued. */
bool timer_adapter_start(unsigned int number, struct timer_start start);
int timer_adapter_try_to_cancel(unsigned int number);
int timer_adapter_cancel(unsigned int number);
bool timer_adapter_active(unsigned int number);

/* Returns the number of periods that it has added. */
u64 timer_adapter_forward(unsigned int number, s64 now, s64 period);

/* Within a callback: let the other CPUs see that it runs, unless the adapter's rules do. */
void timer_adapter_in_callback(void);

/* Timer A is the tick. */
s64 timer_adapter_next_event_without_tick(void);
void timer_adapter_restart_tick(s64 last, s64 now, s64 period);
void timer_adapter_set_tick_stopped(bool stopped);

/* The timekeeper takes the offsets, and then the timers are told. */
void timer_adapter_set_offsets(s64 real, s64 boot, s64 tai);
void timer_adapter_clock_was_set(bool boot_too);

/* The event device's interrupt, or at low resolution the tick, with the way out. */
void timer_adapter_interrupt(enum timer_origin from);

/* With interrupts off: a later interrupt of this CPU calls timer_raised_interrupt(). */
void timer_adapter_raise_interrupt(void);

/* The current task has something to do before it runs user code again. */
void timer_adapter_add_task_work(void);
void timer_adapter_return_to_user(void);

/* All but the first three need the runqueue of @cpu locked. */
void timer_adapter_schedule(void);
void timer_adapter_preempt_current(void);
void timer_adapter_lock_rq(unsigned int cpu);
void timer_adapter_unlock_rq(unsigned int cpu);
void timer_adapter_resched(unsigned int cpu);
void timer_adapter_set_nr_queued(unsigned int cpu, unsigned int nr_queued);
void timer_adapter_slice(unsigned int cpu, enum slice_event event, s64 left);

/* Questions. They are no scheduling points. */

struct timer_view timer_adapter_view(unsigned int number);
s64 timer_adapter_offset(enum timer_clock clock);

/* When the CPU's event device fires, which may have passed, or KTIME_MAX. */
u64 timer_adapter_device_expiry(unsigned int cpu);
struct task_struct *timer_adapter_curr(unsigned int cpu);
bool timer_adapter_tick_is_stopped(void);

/* No periodic tick will come, so only the event device can run the CPU's timers. */
bool timer_adapter_needs_device(unsigned int cpu);
bool timer_adapter_needs_resched(void);
bool timer_adapter_has_task_work(void);

/* No period is shorter. */
s64 timer_adapter_resolution(void);

/* The clock is steered, or its source's cycles do not fit the grid. */
bool timer_adapter_clock_rounds(void);

/* Whether it is a known bug of a tree that a back-off follows an earlier, longer hang. */
bool timer_adapter_avoids_long_back_off(void);

/* So many slow callbacks in a row are enough for an interrupt to give up. */
extern const unsigned int timer_adapter_overruns_to_hang;

/* For struct check_subsystem. */
extern const struct lock_rule timer_adapter_lock_order[];
extern const char timer_adapter_model[];
const char *timer_adapter_refusal(const struct scenario *scenario);
bool timer_adapter_can_reach(const char *cover);
bool timer_adapter_holds_lock_of(const void *address);

/* What the adapter calls of the scenarios. */

/* Returns true to be restarted. */
bool timer_callback(unsigned int number);
void timer_raised_interrupt(void);

/* The fair class, with this CPU's runqueue locked. */
struct task_struct *timer_pick_next_task(void);
void timer_slice_ended(void);

/**
 * struct timer_rules - An adapter's rules on internals. They are dropped if they do not compile.
 * @watch:	The machine has booted, and has no timers yet
 * @each_step:	As in struct check_subsystem
 * @at_rest:	Likewise
 * @enter:	A start or a cancel begins, which need not be ordered against hrtimer_active()
 * @leave:	It has ended
 */
struct timer_rules {
	void (*watch)(void);
	void (*each_step)(void);
	void (*at_rest)(void);
	void (*enter)(unsigned int number, bool cancels);
	void (*leave)(unsigned int number);
};

extern const struct timer_rules timer_rules __attribute__((weak));

#define timer_rule(name, ...)                          \
	do {                                           \
		if (&timer_rules)                      \
			timer_rules.name(__VA_ARGS__); \
	} while (0)

#endif /* _CHECK_TIMER_ADAPTER_H */
