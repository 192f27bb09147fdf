/* SPDX-License-Identifier: GPL-2.0-only */
/* What the families of our sources and of a Linux tree have in common. */
#ifndef _CHECK_TLB_FAMILIES_H
#define _CHECK_TLB_FAMILIES_H

#include <family.h>

#include "tlb_model.h"

/* Defines a setup. The third history is for the sizes that have a third CPU. */
#define START(function, ...)            \
	static void function(void)      \
	{                               \
		tlb_start(__VA_ARGS__); \
	}

#define TLB_FAMILY .name = "tlb", .subsystem = &tlb_subsystem

/* One flush of each kind, and each way to change the mm of a CPU. */
#define FLUSHES	 &op_unmap, &op_remove_table, &op_reclaim, &op_vunmap
#define SWITCHES &op_switch, &op_leave_mm, &op_exec, &op_exit, &op_offline, &op_online

/* One operation follows, such as a return to a slot that should have been flushed. */
#define SC(n)	.cpus = (n), .tasks = (n), .closing = 1
#define WEAK(n) SC(n), .weak = true
#define DEEP	.tier = TIER_DEEP

#define EVERY_SIZE                                              \
	{ PAIRS, SC(2) }, { PAIRS, WEAK(2) }, { PAIRS, SC(3) }, \
	{                                                       \
		PAIRS, WEAK(3)                                  \
	}
#define PREEMPTED .beside = { { &op_preempt, 1 } }

#define SEQUENCES(length) .name = "sequences", .serial = true, .any = (length)

#endif /* _CHECK_TLB_FAMILIES_H */
