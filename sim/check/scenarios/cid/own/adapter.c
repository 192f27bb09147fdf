// SPDX-License-Identifier: GPL-2.0-only
/* cid_adapter.h for src/cid. */
#include <string.h>

#include <cid_adapter.h>
#include <cid_hooks.h>
#include <env.h>

unsigned int cid_adapter_seen_by(const struct task_struct *task)
{
	return task_mm_cid((struct task_struct *)task);
}

const struct lock_rule cid_adapter_lock_order[] = {
	{ .name = "mc->mutex" },
	{ .name = "pi_lock", .irqs_off = "IRQS-OFF" },
	{ .name = "rq->__lock", .irqs_off = "IRQS-OFF" },
	{ .name = "mc->lock", .irqs_off = "IRQS-OFF" },
	{ 0 },
};

const char cid_adapter_model[] = "src/cid is what the kernel compiles; its callers (switch, fork, "
				 "exec, exit, affinity, work items) are a model";

/* The others are events of the code itself. */
bool cid_adapter_can_reach(const char *cover)
{
	return cid_has_rule(each_step) || strcmp(cover, "a full pool") != 0;
}
