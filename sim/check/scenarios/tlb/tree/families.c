// SPDX-License-Identifier: GPL-2.0-only
/* What only Linux has: trimmed masks, broadcasts, other hardware, and calls that are no flush. */
#include <families.h>

#include "ops.h"

static const char *needs_isolation(void)
{
	return linux_can_isolate ? NULL : "it needs user_pcid_flush_mask in tlbflush.h";
}

#define ISOLATION .refusal = needs_isolation
#define INVLPGB	  .refusal = needs_global_asid
#define BROADCAST INVLPGB, .covers = { "a broadcast to a global ASID" }

static void due_for_trimming(void)
{
	tlb_start(.cpus = { "A", "Ab", "a-" }, .pages = 2);
	linux_let_time_pass();
}

static void two_mms_due_for_trimming(void)
{
	tlb_start(.cpus = { "BA", "a-", "b" }, .pages = 2, .migration = true);
	linux_let_time_pass();
}

CHECK_FAMILY(trims) = {
	TLB_FAMILY,
	.ops = { &op_unmap, &op_remove_table, &op_switch },
	.closing = { &op_switch, &op_unmap },
	.starts = {
		{ "trim", "a flush trims the mm's mask, while a CPU that left the mm comes back", due_for_trimming, .tasks = 1 },
	},
	.sizes = { EVERY_SIZE },
};

CHECK_FAMILY(preempted_trims) = {
	TLB_FAMILY,
	.ops = { &op_unmap, &op_switch },
	.closing = { &op_switch, &op_unmap },
	.starts = {
		{ "trim-two-mms", "a trim reaches the CPU that its flusher has left, where another mm is flushed",
		  two_mms_due_for_trimming, .tasks = 1, PREEMPTED },
	},
	.sizes = { { PAIRS, SC(2) }, { PAIRS, WEAK(2) } },
};

static void grant_global_asid(void)
{
	linux_use_global_asid(tlb_world.spaces[0]->owner);
}

static void lazy_moving(void)
{
	tlb_start(.cpus = { "A", "A-", "a" }, .pages = 2, .tree = TREE_INVLPGB);
	grant_global_asid();
}

static void threads_moving(void)
{
	tlb_start(.cpus = { "A", "A", "a" }, .pages = 3, .tree = TREE_INVLPGB);
	grant_global_asid();
}

START(away_moving, .cpus = { "K", "Ab", "a-" }, .pages = 2, .tree = TREE_INVLPGB)
START(threads_local, .cpus = { "A", "A", "a" }, .pages = 2, .tree = TREE_INVLPGB)

#define MOVING BROADCAST, .beside = { { &op_use_global_asid, 1 } }

static bool fit_broadcasts(struct scenario *scenario, const struct check_size *size)
{
	if (size->weak && size->cpus > 2 && scenario->setup == away_moving)
		scenario->tier = TIER_DEEP;
	return true;
}

/* A CPU that misses the move shows it at the next flush. */
CHECK_FAMILY(broadcasts) = {
	TLB_FAMILY,
	.ops = { &op_unmap, &op_remove_table, &op_switch, &op_leave_mm },
	.closing = { &op_switch, &op_unmap },
	.starts = {
		{ "lazy-moving", "an mm has a new global ASID, which a lazy and a busy CPU have yet to load", lazy_moving, BROADCAST },
		{ "away-moving", "a CPU that has not loaded the mm gives it one, while another comes back", away_moving, .tasks = 1, MOVING },
	},
	.sizes = { EVERY_SIZE, { TRIPLES, WEAK(2) } },
	.fit = fit_broadcasts,
};

CHECK_FAMILY(broadcasters) = {
	TLB_FAMILY,
	.ops = { &op_unmap },
	.closing = { &op_unmap },
	.starts = {
		{ "threads-moving", "two flushers meet, and neither has loaded the new global ASID", threads_moving, BROADCAST },
	},
	.sizes = { { PAIRS, SC(2) }, { PAIRS, WEAK(2) } },
};

CHECK_FAMILY(first_broadcasters) = {
	TLB_FAMILY,
	.ops = { &op_unmap, &op_remove_table, &op_switch },
	.closing = { &op_unmap },
	.starts = { { "threads-local", "two flushers meet as their mm takes a global ASID",
		      threads_local, MOVING } },
	.sizes = { { PAIRS, SC(2), DEEP }, { PAIRS, WEAK(2), DEEP } },
};

START(global, .cpus = { "A", "a", "a-" }, .migration = true,
      .tree = TREE_INVLPGB | TREE_A_IS_GLOBAL)

CHECK_FAMILY(global_asids) = {
	TLB_FAMILY,
	.ops = { FLUSHES, &op_vunmap_wide, SWITCHES },
	.closing = { &op_switch },
	.starts = { { "global", "a thread with a global ASID may be preempted and moved", global,
		      BROADCAST } },
	.sizes = { { PAIRS, SC(2), PREEMPTED },
		   { PAIRS, WEAK(2), PREEMPTED },
		   { PAIRS, SC(3) },
		   { PAIRS, WEAK(3) } },
};

static void few_global_asids(void)
{
	tlb_start(.cpus = { "BA" }, .pages = 2, .tree = TREE_INVLPGB);
	linux_use_up_global_asids(2);
}

CHECK_FAMILY(global_asid_table) = {
	TLB_FAMILY,
	.ops = { &op_use_global_asid, &op_exec, &op_switch, &op_unmap },
	.starts = { { "few-global-asids", "other processes hold all global ASIDs but two",
		      few_global_asids, .tasks = 1, BROADCAST } },
	.sizes = { { SEQUENCES(9), SC(1) } },
};

START(wide, .cpus = { "A", "a", "a", "a", "A-" }, .pages = 3, .tree = TREE_INVLPGB)

CHECK_FAMILY(wide_processes) = {
	TLB_FAMILY,
	.ops = { &op_switch, &op_unmap, &op_unmap_wide },
	.starts = { { "wide", "a process runs on enough CPUs to earn a global ASID", wide,
		      BROADCAST } },
	.sizes = { { SEQUENCES(4), SC(5) } },
};

#define TWO_MMS .cpus = { "A", "AB" }, .pages = 2

START(no_pcid, TWO_MMS, .tree = TREE_NO_PCID | TREE_NO_INVPCID | TREE_TEMPORARY_MM)
START(isolated, TWO_MMS, .tree = TREE_ISOLATION)
START(isolated_no_invpcid, TWO_MMS, .tree = TREE_ISOLATION | TREE_NO_INVPCID)
START(isolated_no_pcid, TWO_MMS, .tree = TREE_ISOLATION | TREE_NO_PCID | TREE_NO_INVPCID)
START(isolated_full, .cpus = { "A", "AB*+" }, .pages = 2, .tree = TREE_ISOLATION)
START(invlpgb, TWO_MMS, .tree = TREE_INVLPGB | TREE_TEMPORARY_MM)
START(ordinary, TWO_MMS, .tree = TREE_TEMPORARY_MM)

CHECK_FAMILY(hardware) = {
	TLB_FAMILY,
	.ops = { FLUSHES, &op_unmap_wide, &op_vunmap_wide, &op_switch, &op_leave_mm, &op_exec, &op_write_out, &op_use_global_asid, &op_patch_text },
	.closing = { &op_switch, &op_run_user_code },
	.starts = {
		{ "pcid", "CPUs with PCID and INVPCID", ordinary, .tasks = 1 },
		{ "no-pcid", "CPUs with neither", no_pcid, .tasks = 1 },
		{ "invlpgb", "CPUs that can broadcast", invlpgb, .tasks = 1, BROADCAST },
		{ "isolated", "page-table isolation", isolated, .tasks = 1, ISOLATION },
		{ "isolated-no-invpcid", "isolation without INVPCID", isolated_no_invpcid, .tasks = 1, ISOLATION },
		{ "isolated-no-pcid", "isolation without PCID", isolated_no_pcid, .tasks = 1, ISOLATION },
		{ "isolated-full-slots", "isolation, on a CPU that has used every ASID slot", isolated_full, .tasks = 1, ISOLATION },
	},
	.sizes = { { SEQUENCES(3), SC(2) } },
};

START(huge, .cpus = { "A", "a" }, .tree = TREE_HUGE_PAGES)
START(small_global, .cpus = { "A", "a" }, .tree = TREE_INVLPGB | TREE_A_IS_GLOBAL)
START(huge_global, .cpus = { "A", "a" }, .tree = TREE_HUGE_PAGES | TREE_INVLPGB | TREE_A_IS_GLOBAL)
START(small_isolated, .cpus = { "A", "a" }, .tree = TREE_ISOLATION)

CHECK_FAMILY(ranges) = {
	TLB_FAMILY,
	.ops = { &op_unmap_range, &op_vunmap_range, &op_restrict },
	.closing = { &op_run_user_code },
	.starts = {
		{ "huge-ranges", "ranges of huge pages", huge },
		{ "global-ranges", "ranges that are broadcast", small_global, BROADCAST },
		{ "huge-global-ranges", "ranges of huge pages that are broadcast", huge_global, BROADCAST },
		{ "isolated-ranges", "ranges under page-table isolation", small_isolated, ISOLATION },
	},
	.sizes = { { SEQUENCES(1), SC(2) } },
};

START(callers, .cpus = { "A", "A-", "a" })
START(two_callers, .cpus = { "A", "A", "a" })

CHECK_FAMILY(calls) = {
	TLB_FAMILY,
	.ops = { &op_call, &op_unmap, &op_poll_calls },
	.starts = { { "one-caller", "other calls share the queues and the csds with a flush",
		      callers } },
	.sizes = { EVERY_SIZE },
};

START(idle_target, .cpus = { "A", "a-" })

CHECK_FAMILY(hotplug_calls) = {
	TLB_FAMILY,
	.ops = { &op_call, &op_offline, &op_online },
	.starts = { { "idle-target", "calls to each CPU, and to one that goes offline",
		      idle_target } },
	.sizes = { { SEQUENCES(3), SC(2) } },
};

CHECK_FAMILY(mutual_calls) = {
	TLB_FAMILY,
	.ops = { &op_call },
	.starts = { { "two-callers", "two CPUs call each other", two_callers } },
	.sizes = { { PAIRS, SC(2) }, { PAIRS, WEAK(2) } },
};

START(temporary, .cpus = { "A", "AK" }, .pages = 2, .tree = TREE_TEMPORARY_MM)
START(temporary_user, .cpus = { "A", "A" }, .pages = 2, .tree = TREE_TEMPORARY_MM)

CHECK_FAMILY(temporary_mms) = {
	TLB_FAMILY,
	.ops = { &op_patch_text, &op_call_firmware, &op_switch },
	.closing = { &op_switch, &op_unmap },
	.starts = {
		{ "temporary-lazy", "a kernel thread loads a temporary mm beside a flush", temporary, .tasks = 1, .refusal = needs_temporary_mm },
		{ "temporary", "a thread does that beside a flush of its own mm", temporary_user, .refusal = needs_temporary_mm },
	},
	.sizes = { { PAIRS, SC(2), .beside = { { &op_remove_table, 1 } } }, { PAIRS, WEAK(2), .beside = { { &op_unmap, 1 } } } },
};

START(sampled, .cpus = { "BKA" }, .tree = TREE_TEMPORARY_MM)

CHECK_FAMILY(nmis) = {
	TLB_FAMILY,
	.ops = { &op_switch, &op_leave_mm, &op_exec, &op_exit, &op_patch_text },
	.starts = { { "sampled", "an NMI reads user memory, if it may, at any point of a switch",
		      sampled, .tasks = 2, .beside = { { &op_nmi, 0 } } } },
	.sizes = { { PAIRS, SC(1) } },
};

static void start_protected(enum tree_option option)
{
	tlb_start(.cpus = { "BKCA" }, .tree = option);
	linux_protect(model_tasks[0].task);
}

static void always_protected(void)
{
	start_protected(TREE_IBPB_ALWAYS);
}

static void one_protected(void)
{
	start_protected(TREE_IBPB_ON_REQUEST);
}

CHECK_FAMILY(protections) = {
	TLB_FAMILY,
	.ops = { &op_switch, &op_leave_mm },
	.starts = {
		{ "always-protected", "a branch barrier lies between any two processes", always_protected, .tasks = 3 },
		{ "one-protected", "one process has asked for that", one_protected, .tasks = 3 },
	},
	.sizes = { { SEQUENCES(6), SC(1) } },
};
