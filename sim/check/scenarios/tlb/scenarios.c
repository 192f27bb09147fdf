// SPDX-License-Identifier: GPL-2.0-only
/* The flush protocol: flushers against each other, and against CPUs that change their mm. */
#include "tlb_model.h"

static void two_threads(void)
{
	tlb_start(.cpus = { "A", "A" }, .pages = 2);
}

static void two_threads_and_a_spare_page(void)
{
	tlb_start(.cpus = { "A", "A" }, .spare_page = true);
}

static void two_threads_and_one_page(void)
{
	tlb_start(.cpus = { "A", "A" });
}

/* The next page restarts the count of batched pages. */
static void much_reclaimed(void)
{
	tlb_start(.cpus = { "A", "A" }, .pages = 2, .reclaimed = 0x4000);
}

static void two_flushers_and_a_bystander(void)
{
	tlb_start(.cpus = { "K", "K", "a" }, .pages = 2);
}

static void a_cpu_with_two_mms(void)
{
	tlb_start(.cpus = { "A", "AB" });
}

static void two_mms_with_full_tables(void)
{
	tlb_start(.cpus = { "A", "AB" }, .pages = MMU_NR_PAGES);
}

static void three_mms_in_two_slots(void)
{
	tlb_start(.cpus = { "A", "CBA" }, .asids = 2);
}

static void a_kernel_thread(void)
{
	tlb_start(.cpus = { "K", "BA" });
}

static void a_kernel_thread_on_a_borrowed_mm(void)
{
	tlb_start(.cpus = { "BK", "A" });
}

static void an_mm_on_each_other_cpu(void)
{
	tlb_start(.cpus = { "K", "A", "B" });
}

static void all_on_one_cpu(void)
{
	tlb_start(.cpus = { "BAK" }, .asids = 1);
}

static void a_guest(void)
{
	tlb_start(.cpus = { "A", "A" }, .pages = 2, .guest = true);
}

static void a_cold_machine(void)
{
	tlb_start(.cpus = { "A", "A" }, .cold = true);
}

static void a_machine_without_csds(void)
{
	tlb_start(.cpus = { "A", "A" }, .pages = 2, .no_memory = true);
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

CHECK_SCENARIO(one_target) = {
	.name = "tlb/one-target",
	.about = "the requests of two flushers meet on a third CPU, in either order",
	.subsystem = &tlb_subsystem,
	.cpus = 3,
	.tasks = 3,
	.setup = two_flushers_and_a_bystander,
	.ops = { { &op_unmap, 2 } },
	.covers = { "two requests in a queue", "remote_partial_flushes", "remote_full_flushes" },
};

CHECK_SCENARIO(three_cpus) = {
	.name = "tlb/three-cpus",
	.about = "a flush with two targets, which come and go",
	.subsystem = &tlb_subsystem,
	.cpus = 3,
	.tasks = 3,
	.setup = two_threads_and_one_page,
	.ops = { { &op_switch, 1 }, { &op_unmap, 1 } },
	.covers = { "remote_partial_flushes", "skipped_lazy" },
};

CHECK_SCENARIO(tables) = {
	.name = "tlb/tables",
	.about = "a page table is removed and made again, while CPUs go lazy and leave the mm",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = two_mms_with_full_tables,
	.ops = { { &op_switch, 2 }, { &op_leave_mm, 1 }, { &op_remove_table, 1 }, { &op_map, 1 } },
	.covers = { "a lazy target leaving its mm", "remote_partial_flushes" },
};

CHECK_SCENARIO(asids) = {
	.name = "tlb/asids",
	.about = "three mms take turns in two ASID slots",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 4,
	.setup = three_mms_in_two_slots,
	.ops = { { &op_switch, 3 }, { &op_unmap, 1 } },
	.covers = { "an ASID eviction", "switches_without_flush" },
};

CHECK_SCENARIO(batch) = {
	.name = "tlb/batch",
	.about = "a kernel thread reclaims from the mm it borrows and another, beside a call",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = a_kernel_thread_on_a_borrowed_mm,
	.ops = { { &op_switch, 1 }, { &op_reclaim_all, 1 }, { &op_protect, 1 } },
	.covers = { "a batch's shootdown", "a kernel thread's shootdown" },
};

CHECK_SCENARIO(batch_spread) = {
	.name = "tlb/batch-spread",
	.about = "one flush serves two mms, each on a CPU of its own",
	.subsystem = &tlb_subsystem,
	.cpus = 3,
	.tasks = 3,
	.setup = an_mm_on_each_other_cpu,
	.ops = { { &op_switch, 1 }, { &op_reclaim_all, 1 } },
	.covers = { "a batch's shootdown", "remote_full_flushes", "skipped_lazy" },
};

CHECK_SCENARIO(batch_switch) = {
	.name = "tlb/batch-switch",
	.about = "a thread reclaims from its own mm, while the other CPU comes and goes",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = a_cpu_with_two_mms,
	.ops = { { &op_switch, 3 }, { &op_reclaim, 1 } },
	.covers = { "a batch's shootdown", "a request for a switching CPU", "local_full_flushes" },
};

CHECK_SCENARIO(batch_count) = {
	.name = "tlb/batch-count",
	.about = "two batches and a munmap, as the count of batched pages starts again",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = much_reclaimed,
	.ops = { { &op_reclaim, 2 }, { &op_unmap, 1 } },
	.covers = { "a batch's shootdown", "waits_preempt_off" },
};

CHECK_SCENARIO(kthread) = {
	.name = "tlb/kernel-thread",
	.about = "a kernel thread flushes mms that it has not loaded",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = a_kernel_thread,
	.ops = { { &op_switch, 2 }, { &op_reclaim, 1 }, { &op_unmap_wide, 1 } },
	.covers = { "a batch's shootdown", "a kernel thread's shootdown", "remote_full_flushes" },
};

CHECK_SCENARIO(remap) = {
	.name = "tlb/remap",
	.about = "mremap beside reclaim, with and without a batch",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = two_threads_and_a_spare_page,
	.ops = { { &op_remap, 1 }, { &op_reclaim, 1 }, { &op_reclaim_unbatched, 1 } },
	.covers = { "waits_preempt_off", "a batch's shootdown" },
};

CHECK_SCENARIO(kernel_range) = {
	.name = "tlb/kernel-range",
	.about = "narrow and wide kernel ranges, on busy and idle CPUs",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = two_threads,
	.ops = { { &op_switch, 1 }, { &op_vunmap, 1 }, { &op_vunmap_wide, 1 } },
	.covers = { "kernel_partial_flushes", "kernel_full_flushes", "an IPI during a wait" },
};

CHECK_SCENARIO(lifetime) = {
	.name = "tlb/lifetime",
	.about = "threads exit and exec during a flush, and the mm is freed",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = two_threads_and_one_page,
	.ops = { { &op_switch, 1 }, { &op_unmap, 1 }, { &op_exit, 1 }, { &op_exec, 2 } },
	.covers = { "a freed mm", "skipped_lazy" },
};

CHECK_SCENARIO(one_cpu) = {
	.name = "tlb/one-cpu",
	.about = "local flushes on a single CPU with one ASID, with preemption anywhere",
	.subsystem = &tlb_subsystem,
	.cpus = 1,
	.tasks = 3,
	.setup = all_on_one_cpu,
	.ops = { { &op_switch, 2 },
		 { &op_preempt, 1 },
		 { &op_unmap_wide, 1 },
		 { &op_reclaim, 1 },
		 { &op_remove_table, 1 } },
	.covers = { "local_partial_flushes", "local_full_flushes", "an ASID eviction" },
};

CHECK_SCENARIO(guest) = {
	.name = "tlb/guest",
	.about = "a KVM guest flushes while the host preempts and resumes its vCPUs",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = a_guest,
	.ops = { { &op_preempt_vcpu, 1 }, { &op_unmap, 2 } },
	.covers = { "skipped_preempted_vcpus", "waits_preempt_off" },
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

CHECK_SCENARIO(no_memory) = {
	.name = "tlb/no-memory",
	.about = "csds cannot be allocated, so each request has one on the stack",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = a_machine_without_csds,
	.ops = { { &op_switch, 1 }, { &op_unmap, 1 }, { &op_vunmap, 1 } },
	.covers = { "waits_preempt_off", "skipped_lazy", "remote_partial_flushes" },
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

CHECK_SCENARIO(weak_flushers) = {
	.name = "tlb/weak-flushers",
	.about = "csds and descriptors are handed over, and used again, under weak memory",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.weak = true,
	.setup = two_threads,
	.ops = { { &op_unmap, 2 } },
	.covers = { "an IPI during a wait" },
};

CHECK_SCENARIO(weak_batch) = {
	.name = "tlb/weak-batch",
	.about = "a batch reads a stale mask, beside switches",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.weak = true,
	.setup = a_kernel_thread,
	.ops = { { &op_switch, 2 }, { &op_reclaim_all, 1 } },
	.covers = { "a batch's shootdown", "skipped_lazy" },
};

CHECK_SCENARIO(weak_guest) = {
	.name = "tlb/weak-guest",
	.about = "a guest reads a stale preempted flag",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.weak = true,
	.setup = a_guest,
	.ops = { { &op_preempt_vcpu, 2 }, { &op_remove_table, 1 } },
	.covers = { "skipped_preempted_vcpus" },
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

/* With munmap as well, it touches more locations than the weak model follows. */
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

CHECK_SCENARIO(calls) = {
	.name = "tlb/calls",
	.about = "each call does to the page tables what it was asked, whatever came before it",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.serial = true,
	.setup = two_threads_and_a_spare_page,
	.ops = { { &op_map, 1 },
		 { &op_unmap, 1 },
		 { &op_protect, 1 },
		 { &op_remap, 1 },
		 { &op_remove_table, 1 } },
};
