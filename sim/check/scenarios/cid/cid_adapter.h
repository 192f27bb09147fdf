/* SPDX-License-Identifier: GPL-2.0-only */
/* What the CID scenarios need besides adapter.h. own/ and src/tree/cid serve it. */
#ifndef _CHECK_CID_CID_ADAPTER_H
#define _CHECK_CID_CID_ADAPTER_H

#include <adapter.h>
#include <scenario.h>

/* The ID that @task, which is in user mode, reads. */
unsigned int cid_adapter_seen_by(const struct task_struct *task);

/* Only a design that does something in the tick defines it. */
extern const struct check_op cid_adapter_tick __attribute__((weak));

/* For struct check_subsystem. */
extern const struct lock_rule cid_adapter_lock_order[];
extern const char cid_adapter_model[];
bool cid_adapter_can_reach(const char *cover);

/* The tasks that the scenario knows to have joined an mm. */
struct cid_members {
	struct mm_struct *mm;
	struct task_struct *all[CHECK_MAX_TASKS];
	unsigned int nr;
};

/**
 * struct cid_rules - Rules that read the fields of one design, and so fail sooner
 * @each_step:		For each mm, in every state
 * @at_rest:		For each mm. No member was ever allowed a CPU outside @ever_allowed.
 * @outsider:		At rest, for each task that is no member
 * @outcome:		As in struct check_subsystem
 * @watch_own_op:	In a serial scenario, run an operation of the current task and judge it
 * @watch_switch:	Likewise for model_switch_to()
 *
 * An adapter's rules/ defines them, and is left out if it does not compile. Each is optional.
 */
struct cid_rules {
	void (*each_step)(const struct cid_members *members);
	void (*at_rest)(const struct cid_members *members, unsigned long ever_allowed);
	void (*outsider)(const struct task_struct *task);
	u64 (*outcome)(void);
	void (*watch_own_op)(void (*operation)(unsigned int arg), unsigned int arg);
	void (*watch_switch)(unsigned int number);
};

extern const struct cid_rules cid_rules __attribute__((weak));

#define cid_has_rule(name) (&cid_rules && cid_rules.name)

/* For the rules. NULL from before task @number leaves until after it has joined. */
struct mm_struct *cid_member_of(unsigned int number);

#endif /* _CHECK_CID_CID_ADAPTER_H */
