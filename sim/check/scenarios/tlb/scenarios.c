// SPDX-License-Identifier: GPL-2.0-only
/* Scenarios written by hand: longer runs of a few operations than families.c can afford. */
#include "tlb_model.h"

static void two_threads(void)
{
	tlb_start(.cpus = { "A", "A" }, .pages = 2, .one_table = true);
}

static void a_cpu_with_two_mms(void)
{
	tlb_start(.cpus = { "A", "AB" });
}

static void a_guest(void)
{
	tlb_start(.cpus = { "A", "A" }, .pages = 2, .guest = true);
}

static void a_cold_machine(void)
{
	tlb_start(.cpus = { "A", "A" }, .cold = true);
}

static void a_thread_and_two_targets(void)
{
	tlb_start(.cpus = { "A", "a", "-" }, .migration = true);
}

CHECK_SCENARIO(switches) = {
	.name = "tlb/switch",
	.about = "flushes beside a CPU that goes from one mm to another, and to idle",
	.subsystem = &tlb_subsystem,
	.tier = TIER_TOUR,
	.cpus = 2,
	.tasks = 3,
	.setup = a_cpu_with_two_mms,
	.ops = { { &op_switch, 3 }, { &op_unmap, 1 } },
	.covers = { "a request for a switching CPU", "a request for another mm", "skipped_lazy",
		    "switches_without_flush", "switch_full_flushes" },
};

CHECK_SCENARIO(flushers) = {
	.name = "tlb/flushers",
	.about = "two CPUs flush each other, and take each other's IPIs while they wait",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = two_threads,
	.ops = { { &op_unmap, 2 }, { &op_protect, 1 } },
	.covers = { "an IPI during a wait", "remote_partial_flushes", "remote_full_flushes",
		    "local_partial_flushes", "local_full_flushes" },
};

CHECK_SCENARIO(guest) = {
	.name = "tlb/guest",
	.about = "a KVM guest flushes while the host preempts and resumes its vCPUs",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = a_guest,
	.ops = { { &op_preempt_vcpu, 1 }, { &op_unmap, 2 } },
	.covers = { "skipped_preempted_vcpus" },
};

CHECK_SCENARIO(cold) = {
	.name = "tlb/cold",
	.about = "hardware that caches and evicts at will, and csds allocated on first use",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = a_cold_machine,
	.ops = { { &op_fill, 0 }, { &op_evict, 0 }, { &op_switch, 1 }, { &op_protect, 2 } },
	.covers = { "remote_partial_flushes" },
};

CHECK_SCENARIO(weak_switch) = {
	.name = "tlb/weak-switch",
	.about = "a flusher and a switching CPU that read stale values",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.weak = true,
	.setup = a_cpu_with_two_mms,
	.ops = { { &op_switch, 3 }, { &op_unmap, 1 } },
	.covers = { "a request for a switching CPU", "skipped_lazy" },
};

CHECK_SCENARIO(deep_flushers) = {
	.name = "tlb/deep-flushers",
	.about = "any two of three threads flush each other and the third",
	.subsystem = &tlb_subsystem,
	.tier = TIER_DEEP,
	.cpus = 3,
	.tasks = 3,
	.setup = two_threads,
	.ops = { { &op_unmap, 2 } },
	.covers = { "two requests in a queue", "an IPI during a wait" },
};

CHECK_SCENARIO(deep_weak) = {
	.name = "tlb/deep-weak",
	.about = "two flushes and switches between two mms, under weak memory",
	.subsystem = &tlb_subsystem,
	.tier = TIER_DEEP,
	.cpus = 2,
	.tasks = 3,
	.weak = true,
	.setup = a_cpu_with_two_mms,
	.ops = { { &op_switch, 3 }, { &op_unmap, 1 }, { &op_remove_table, 1 } },
	.covers = { "a request for a switching CPU", "a lazy target leaving its mm" },
};

CHECK_SCENARIO(deep_weak_reclaim) = {
	.name = "tlb/deep-weak-reclaim",
	.about = "reclaim, a freed table and switches between two mms, under weak memory",
	.subsystem = &tlb_subsystem,
	.tier = TIER_DEEP,
	.cpus = 2,
	.tasks = 3,
	.weak = true,
	.setup = a_cpu_with_two_mms,
	.ops = { { &op_switch, 3 }, { &op_reclaim, 1 }, { &op_remove_table, 1 } },
	.covers = { "a request for a switching CPU", "a lazy target leaving its mm" },
};

CHECK_SCENARIO(deep_migration) = {
	.name = "tlb/deep-migration",
	.about = "a flusher moves twice among three CPUs, and any of them goes offline",
	.subsystem = &tlb_subsystem,
	.tier = TIER_DEEP,
	.cpus = 3,
	.tasks = 2,
	.setup = a_thread_and_two_targets,
	.ops = { { &op_switch, 2 },
		 { &op_preempt, 2 },
		 { &op_offline, 1 },
		 { &op_online, 1 },
		 { &op_unmap, 1 },
		 { &op_remove_table, 1 } },
	.covers = { "migration before the dispatch", "a wait on an offline CPU's csds" },
};
