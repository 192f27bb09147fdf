/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A stress test runs in rounds. In each, every CPU is a thread that does random
 * operations until the round's are used up. Between rounds no thread runs.
 *
 * A test's own records use the compiler's atomics, relaxed wherever that is enough,
 * so that they hide no race from the hardware or from TSan.
 */
#ifndef TEST_STRESS_H
#define TEST_STRESS_H

#include <choices.h>
#include <env.h>

#define STRESS_MAX_THREADS 256

/* The exit codes, which are those of schedlab. */
enum stress_status {
	STRESS_PASS,
	STRESS_FAIL,
	STRESS_ERROR,
	STRESS_INCOMPLETE,
};

/* Each of the environment's events is a goal. These are the ones that only a test can see. */
enum stress_goal {
	GOAL_SWITCH = NR_ENV_EVENTS,
	GOAL_MIGRATE,
	GOAL_CLONE,
	GOAL_EXEC,
	GOAL_EXIT,
	GOAL_AFFINITY,
	GOAL_SWITCH_IN_WALK,
	GOAL_BASE_CHANGE,
	GOAL_CANCEL_QUEUED,
	GOAL_MET_CALLBACK,
	GOAL_TLB_HIT,
	GOAL_FLUSH_OVERLAP,
	GOAL_SWITCH_IN_FLUSH,
	NR_STRESS_GOALS,
};

struct required_goal {
	unsigned int goal;
	const char *name;
};

struct stress_test {
	const char *name;
	u64 operations; /* by default */
	const struct required_goal *goals; /* what a pass must have reached; ends with no name */

	void (*setup)(unsigned int nr_threads);
	/* Returns false if it found nothing to do, which is then not counted. */
	bool (*step)(struct choices *choices);
	/* On each CPU, once none takes another step. Optional. */
	void (*drain)(void);
	/* Between rounds. Optional. */
	void (*check)(void);
};

extern const struct stress_test cid_stress, timer_stress, tlb_stress;

void stress_reached(enum stress_goal goal);

struct stress_run {
	const struct stress_test *test;
	unsigned int nr_threads;
	unsigned int pins[STRESS_MAX_THREADS];
	struct choices seeds;
	u64 operations; /* done so far */
	u64 reached[NR_STRESS_GOALS];
};

/* These exit the process if the host refuses, and a round also if a rule is broken. */
void stress_boot(const struct stress_run *run);
void stress_round(struct stress_run *run, u64 operations);

#endif /* TEST_STRESS_H */
