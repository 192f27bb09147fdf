// SPDX-License-Identifier: GPL-2.0-only
/* What the series makes possible: a flusher that is preempted, and resumes anywhere. */
#include "tlb_model.h"

static void two_mms_and_a_lazy_cpu(void)
{
	tlb_start(.cpus = { "BA", "a-" }, .migration = true);
}

static void two_free_threads(void)
{
	tlb_start(.cpus = { "A", "A" }, .migration = true);
}

static void two_threads_on_a_cpu(void)
{
	tlb_start(.cpus = { "AA", "a" }, .pages = 2);
}

static void a_guest_with_two_mms_on_a_cpu(void)
{
	tlb_start(.cpus = { "BA", "a" }, .guest = true, .migration = true);
}

static void an_mm_on_one_cpu(void)
{
	tlb_start(.cpus = { "AA", "-" }, .migration = true);
}

static void a_thread_and_two_targets(void)
{
	tlb_start(.cpus = { "A", "a", "-" }, .migration = true);
}

/* The second CPU has evicted init_mm from its first slot. */
static void two_mms_in_two_slots(void)
{
	tlb_start(.cpus = { "A", "BA" }, .asids = 2, .migration = true);
}

CHECK_SCENARIO(migration) = {
	.name = "tlb/migration",
	.about = "a flusher moves to another CPU, before its dispatch or during its wait",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = two_free_threads,
	.ops = { { &op_switch, 1 }, { &op_preempt, 1 }, { &op_unmap, 1 }, { &op_reclaim, 1 } },
	.covers = { "migration before the dispatch", "migration during the wait",
		    "a batch's shootdown" },
};

CHECK_SCENARIO(two_mms) = {
	.name = "tlb/two-mms",
	.about = "a flusher is preempted and moved, while another mm is loaded and flushed",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = two_mms_and_a_lazy_cpu,
	.ops = { { &op_switch, 1 }, { &op_preempt, 1 }, { &op_unmap, 2 } },
	.covers = { "migration before the dispatch", "a request for another mm" },
};

CHECK_SCENARIO(shared_csds) = {
	.name = "tlb/shared-csds",
	.about = "a task preempts a flusher, and flushes with the same CPU's csds",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = two_threads_on_a_cpu,
	.ops = { { &op_switch, 1 }, { &op_preempt, 1 }, { &op_unmap, 2 } },
	.covers = { "preemption before the dispatch", "preemption during the wait",
		    "two waits on one CPU's csds" },
};

CHECK_SCENARIO(local_flush) = {
	.name = "tlb/local-flush",
	.about = "an mm is on one CPU when its flush begins, and spreads to another",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = an_mm_on_one_cpu,
	.ops = { { &op_switch, 1 }, { &op_preempt, 1 }, { &op_unmap, 1 } },
	.covers = { "local_partial_flushes", "remote_partial_flushes" },
};

CHECK_SCENARIO(guest_migration) = {
	.name = "tlb/guest-migration",
	.about = "a guest's flusher is preempted or moved on its way to the KVM hook",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = a_guest_with_two_mms_on_a_cpu,
	.ops = { { &op_preempt, 1 }, { &op_preempt_vcpu, 1 }, { &op_remove_table, 2 } },
	.covers = { "migration before the dispatch", "skipped_preempted_vcpus" },
};

CHECK_SCENARIO(hotplug) = {
	.name = "tlb/hotplug",
	.about = "CPUs go offline and come back, under a waiter and with requests queued",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = two_free_threads,
	.ops = { { &op_switch, 1 },
		 { &op_preempt, 1 },
		 { &op_offline, 1 },
		 { &op_online, 1 },
		 { &op_unmap, 1 } },
	.covers = { "a wait on an offline CPU's csds", "migration during the wait" },
};

CHECK_SCENARIO(kernel_hotplug) = {
	.name = "tlb/kernel-hotplug",
	.about = "a CPU is offline while kernel pages are unmapped",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = two_free_threads,
	.ops = { { &op_switch, 2 }, { &op_offline, 1 }, { &op_online, 1 }, { &op_vunmap_wide, 1 } },
	.covers = { "kernel_full_flushes" },
};

CHECK_SCENARIO(slot_hotplug) = {
	.name = "tlb/slot-hotplug",
	.about = "a CPU whose slots have all been used goes offline and comes back",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = two_mms_in_two_slots,
	.ops = { { &op_switch, 3 }, { &op_offline, 1 }, { &op_online, 1 } },
};

CHECK_SCENARIO(pinned) = {
	.name = "tlb/pinned",
	.about = "without the stack descriptor, and so with the whole flush pinned",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.without = BIT(FEAT_TLB_STACK_DESCRIPTOR),
	.setup = two_free_threads,
	.ops = { { &op_preempt, 1 }, { &op_unmap, 1 }, { &op_vunmap, 1 } },
	.covers = { "waits_preempt_off" },
};

CHECK_SCENARIO(pinned_neighbours) = {
	.name = "tlb/pinned-neighbours",
	.about = "two threads of one CPU take turns at its descriptor",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.without = BIT(FEAT_TLB_STACK_DESCRIPTOR),
	.setup = two_threads_on_a_cpu,
	.ops = { { &op_preempt, 1 }, { &op_unmap, 2 } },
	.covers = { "waits_preempt_off" },
};

CHECK_SCENARIO(weak_migration) = {
	.name = "tlb/weak-migration",
	.about = "a flusher takes its descriptor to another CPU, under weak memory",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.weak = true,
	.setup = two_free_threads,
	.ops = { { &op_preempt, 1 }, { &op_remove_table, 1 } },
	.covers = { "migration before the dispatch", "migration during the wait" },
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
