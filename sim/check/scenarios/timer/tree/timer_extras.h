/* SPDX-License-Identifier: GPL-2.0-only */
/* What Linux has beyond timer_adapter.h, and the project's own sources lack. */
#ifndef _CHECK_TIMER_EXTRAS_H
#define _CHECK_TIMER_EXTRAS_H

#include <timer_adapter.h>

enum sleep_call {
	CALL_NANOSLEEP,
	CALL_CLOCK_NANOSLEEP,
	CALL_HRTIMEOUT,
};

/* In the arguments of nanosleep(). */
enum sleep_mistake {
	MISTAKE_NONE,
	MISTAKE_BAD_TIME,
	MISTAKE_UNREADABLE,
	MISTAKE_UNWRITABLE,
};

struct sleep {
	enum sleep_call call;
	enum timer_clock clock;
	enum sleep_mistake mistake;
	bool relative;
	bool endless;
	bool asks_what_is_left;
	s64 expiry;
	s64 slack;
};

/* Operations. */

/* The whole call, with its restarts after a signal. */
void timer_adapter_sleep(const struct sleep *sleep);
void timer_adapter_disturb_sleep(bool by_signal);

/* With @adjusted, in the way that takes no lock. */
s64 timer_adapter_remaining(unsigned int number, bool adjusted);
s64 timer_adapter_next_event(void);
void timer_adapter_clock_was_set_delayed(void);
void timer_adapter_run_softirq(void);

/* A pass through the idle loop, if the CPU is in it. */
void timer_adapter_plan_sleep(void);

/* On the last CPU that is online, with interrupts off. */
void timer_adapter_suspend(void);
void timer_adapter_resume(void);

/* Uses a timer on the stack through the smaller helpers, and judges their results. */
void timer_adapter_use_helpers(enum timer_clock clock);

/* Questions. */

#define world_has_nohz() (!world->low_resolution || world->tickless)

bool timer_adapter_is_asleep(unsigned int cpu);
bool timer_adapter_softirq_is_raised(void);

/* What the adapter calls of the scenarios. */

/* In schedule(): once, and then whenever the task looks whether it has been woken. */
void timer_sleep_begins(void);
void timer_sleep_goes_on(void);

/* @left is negative if the call has not said what is left. */
void timer_sleep_restarts(s64 left);

/* @result is zero, or minus an error number. */
void timer_sleep_ends(long result);

/* For the scenarios. */

/* With the rarer calls, and wrong arguments. It is for serial scenarios, as is the next. */
extern const struct check_op op_any_sleep;
extern const struct check_op op_use_helpers;

#endif /* _CHECK_TIMER_EXTRAS_H */
