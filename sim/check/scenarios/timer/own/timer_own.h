/* SPDX-License-Identifier: GPL-2.0-only */
/* What only the project's own sources have: a timekeeper, clock sources, and rules on effects. */
#ifndef _CHECK_TIMER_OWN_H
#define _CHECK_TIMER_OWN_H

#include <linux/hrtimer.h>

#include <clock_hw.h>
#include <env.h>
#include <timer_model.h>

/* adapter.c */
extern struct hrtimer timers[MAX_TIMERS];

enum hrtimer_mode timer_mode(unsigned int number);

/* sources.c */
enum source {
	SOURCE_BOOT,
	SOURCE_REFINED,
	SOURCE_NARROW,
	SOURCE_OTHER,
	NR_SOURCES
};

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

/* rules/effects.c, for a strict world */
void effects_setup(void);
void effects_check_at_rest(void);

extern const struct check_op op_watched_start, op_watched_cancel, op_watched_nohz, op_size_slice;

/* rules/timekeeper.c, for a serial scenario with no timers */
extern const struct check_op op_wait, op_steer_to_limit, op_watched_change_source, op_keep_source;

#endif /* _CHECK_TIMER_OWN_H */
