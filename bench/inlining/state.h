/* SPDX-License-Identifier: GPL-2.0-only */
/* The state that the copies of the real code work on. They share it, as they share its callees. */
#ifndef INLINING_STATE_H
#define INLINING_STATE_H

#include <linux/ktime.h>

struct hrtimer;
struct task_struct;

#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_HARD

/* A restart moves the timer by less than this, which passes neither neighbour. */
#define TIMER_RANGE 4096

struct state {
	/* Two threads of one process. The first is current. */
	struct task_struct *threads[2];
	unsigned long switches;

	/* Queued behind another timer, so that a restart never writes the device. */
	struct hrtimer *timer;
	ktime_t origin;
	unsigned long restarts;
};

extern struct state state;

/* Only the first call does anything. Returns false if memory ran out. */
bool state_setup(void);

const char *state_check_cid(unsigned long operations);
const char *state_check_timer(unsigned long operations);

#endif /* INLINING_STATE_H */
