/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of known_bugs.h that needs the fields of mainline's design, and so is in rules/. */
#ifndef _TREE_CID_STEERING_H
#define _TREE_CID_STEERING_H

#include <linux/sched.h>

#define BUG_NO_ID	    "failed-exec-returns-without-id"
#define BUG_STALE_MM	    "failed-exec-revives-stale-mm"
#define BUG_BLOCKED_WALK    "failed-exec-joiner-blocks-own-walk"
#define BUG_ALLOCATES_TWICE "failed-exec-allocates-twice"
#define BUG_ID_STAYS_ON_CPU "failed-exec-leaves-id-on-cpu"
#define BUG_TORN_MEMBERSHIP "cpu-walk-sees-torn-membership"
#define BUG_MISCOUNT	    "exec-miscounts-allowed-cpus"

/**
 * struct cid_steering - Exact triggers, and the smallest fixes
 * @is_in_cpu_mode:	A join leaves the ID to the next switch
 * @is_walking_cpus:	It is on its way to task mode
 * @owns_id_in_task_mode: @cpu does, in that mode or on the way to it
 * @revive:		Before a rejoin, with the mutex held: reset @mm if it was left stale
 * @hide:		Keep a switch from giving an ID to a rejoining task, if it must have none yet
 * @unhide:		After that switch, if @hide returned true
 * @finish_walk:	Free what a walk left on @cpu. False unless the caller holds @mm's mutex.
 * @recount:		After an exec has set @mm up: count its allowed CPUs again, if there are fewer
 */
struct cid_steering {
	bool (*is_in_cpu_mode)(const struct mm_struct *mm);
	bool (*is_walking_cpus)(const struct mm_struct *mm);
	bool (*owns_id_in_task_mode)(const struct mm_struct *mm, unsigned int cpu);
	void (*revive)(struct mm_struct *mm);
	bool (*hide)(struct task_struct *task);
	void (*unhide)(struct task_struct *task);
	bool (*finish_walk)(struct mm_struct *mm, unsigned int cpu);
	void (*recount)(struct mm_struct *mm);
};

extern const struct cid_steering cid_steering __attribute__((weak));

#endif /* _TREE_CID_STEERING_H */
