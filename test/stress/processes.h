/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tasks that any CPU may run, in processes that grow and shrink. The operations
 * act on the calling CPU, and return false if they find nothing to act on.
 */
#ifndef TEST_STRESS_PROCESSES_H
#define TEST_STRESS_PROCESSES_H

#include "stress.h"

#define MAX_PROCESSES 4

struct tasks_config {
	unsigned int nr_processes; /* at most, and so the number of mms in use */
	/* Optional: for after current gets its CPU or a new mm, and before it loses either. */
	void (*arrive)(void);
	void (*depart)(void);
};

void tasks_setup(const struct tasks_config *config);

/* Run another task, from whichever CPU it was on. Its affinity may have to be widened first. */
bool tasks_switch(struct choices *choices);
bool tasks_go_idle(void);

/* Current clones, execs or exits, as its process needs. */
bool tasks_live(struct choices *choices);

/* Change the affinity of any task, even one that is running, exiting or in an exec. */
bool tasks_change_affinity(struct choices *choices);

/* Keep a task that is not running from running, and so its mm alive. May return NULL. */
struct task_struct *tasks_claim(struct choices *choices);
void tasks_unclaim(struct task_struct *t);

/* A number below MAX_PROCESSES that no other process has meanwhile. */
unsigned int process_of(const struct task_struct *t);

/* Between rounds: @visit sees each mm with its tasks. */
void tasks_visit_mms(void (*visit)(struct mm_struct *mm, struct task_struct *const *members,
				   unsigned int nr));

#endif /* TEST_STRESS_PROCESSES_H */
