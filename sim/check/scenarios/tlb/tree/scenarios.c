// SPDX-License-Identifier: GPL-2.0-only
/* What only Linux has: masks that are left late and trimmed, and broadcast flushes. */
#include <tlb_model.h>

static void a_mask_due_for_trimming(void)
{
	tlb_start(.cpus = { "A", "AB" }, .pages = 2);
	linux_let_time_pass();
}

static void two_mms_due_for_trimming(void)
{
	tlb_start(.cpus = { "BA", "a-" }, .pages = 2, .migration = true);
	linux_let_time_pass();
}

static void a_free_kernel_thread(void)
{
	tlb_start(.cpus = { "K", "A" }, .migration = true);
}

static void a_kernel_thread_with_invlpgb(void)
{
	tlb_start(.cpus = { "K", "AB" }, .broadcast = true);
}

static void two_mms_with_invlpgb(void)
{
	tlb_start(.cpus = { "A", "AB" }, .pages = 2, .broadcast = true);
}

static void two_threads_with_invlpgb(void)
{
	tlb_start(.cpus = { "A", "A" }, .pages = 2, .broadcast = true, .migration = true);
}

static void a_wide_process_with_invlpgb(void)
{
	tlb_start(.cpus = { "A", "a", "a", "a" }, .pages = 3, .broadcast = true);
}

static void one_thread_with_invlpgb(void)
{
	tlb_start(.cpus = { "A" }, .pages = 2, .broadcast = true);
}

static enum op_chance is_on_the_first_cpu(unsigned int wraps)
{
	return !check_this_cpu() && model_current_is_alive() && (!wraps || check_is_serial());
}

/* A kernel thread does it for A. */
static void use_global_asid(unsigned int wraps)
{
	struct mm_struct *mm = tlb_adapter_mm(layer_current()) ?: tlb_world.spaces[0];

	linux_use_global_asid(mm->owner, wraps);
}

static const char *asid_name(unsigned int wraps)
{
	return wraps ? "after the numbers wrap" : "the next";
}

/* Linux wants four CPUs in the mm first, which is too many to search with their races. */
const struct check_op op_use_global_asid = {
	.name = "take a global ASID",
	.kind = OP_TASK,
	.nr_args = 2,
	.enabled = is_on_the_first_cpu,
	.run = use_global_asid,
	.arg_name = asid_name,
};

CHECK_SCENARIO(batch_migration) = {
	.name = "tlb/batch-migration",
	.about = "reclaim moves to the only CPU that its batch must flush",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = a_free_kernel_thread,
	.ops = { { &op_switch, 1 }, { &op_preempt, 1 }, { &op_reclaim, 1 } },
};

CHECK_SCENARIO(trim) = {
	.name = "tlb/trim",
	.about = "a flush trims the mm's mask, while a CPU that left the mm comes back",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = a_mask_due_for_trimming,
	.ops = { { &op_switch, 1 }, { &op_unmap, 2 } },
};

CHECK_SCENARIO(trim_migration) = {
	.name = "tlb/trim-migration",
	.about = "a trim reaches the CPU that its flusher has left, where another mm is flushed",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = two_mms_due_for_trimming,
	.ops = { { &op_preempt, 1 }, { &op_unmap, 2 } },
};

CHECK_SCENARIO(broadcast) = {
	.name = "tlb/broadcast",
	.about = "an mm moves to a global ASID, while a CPU comes and goes",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = two_mms_with_invlpgb,
	.ops = { { &op_use_global_asid, 1 }, { &op_switch, 2 }, { &op_unmap, 1 } },
	.covers = { "a broadcast to a global ASID" },
};

CHECK_SCENARIO(broadcast_remote) = {
	.name = "tlb/broadcast-remote",
	.about = "a CPU that has not loaded an mm moves it to a global ASID, beside switches",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.setup = a_kernel_thread_with_invlpgb,
	.ops = { { &op_use_global_asid, 1 }, { &op_switch, 2 }, { &op_unmap, 2 } },
	.covers = { "a broadcast to a global ASID" },
};

CHECK_SCENARIO(broadcast_flushers) = {
	.name = "tlb/broadcast-flushers",
	.about = "two flushers meet as their mm moves to a global ASID",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = two_threads_with_invlpgb,
	.ops = { { &op_use_global_asid, 1 }, { &op_unmap, 2 } },
	.covers = { "a broadcast to a global ASID" },
};

CHECK_SCENARIO(broadcast_tables) = {
	.name = "tlb/broadcast-tables",
	.about = "a table is freed under a global ASID, beside a lazy CPU",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = two_threads_with_invlpgb,
	.ops = { { &op_use_global_asid, 1 },
		 { &op_switch, 1 },
		 { &op_leave_mm, 1 },
		 { &op_remove_table, 1 } },
	.covers = { "a broadcast to a global ASID" },
};

CHECK_SCENARIO(broadcast_all) = {
	.name = "tlb/broadcast-all",
	.about = "a batch and kernel ranges are broadcast by a task that may be moved",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 2,
	.setup = two_threads_with_invlpgb,
	.ops = { { &op_preempt, 1 }, { &op_reclaim, 1 }, { &op_vunmap_wide, 1 } },
};

CHECK_SCENARIO(broadcast_wide) = {
	.name = "tlb/broadcast-wide",
	.about = "a process on four CPUs earns a global ASID, one call at a time",
	.subsystem = &tlb_subsystem,
	.cpus = 4,
	.tasks = 4,
	.serial = true,
	.setup = a_wide_process_with_invlpgb,
	.ops = { { &op_switch, 1 }, { &op_unmap, 2 }, { &op_unmap_wide, 1 } },
	.covers = { "a broadcast to a global ASID" },
};

CHECK_SCENARIO(broadcast_reuse) = {
	.name = "tlb/broadcast-reuse",
	.about = "the global ASID of an mm that is gone goes to another",
	.subsystem = &tlb_subsystem,
	.cpus = 1,
	.tasks = 1,
	.serial = true,
	.setup = one_thread_with_invlpgb,
	.ops = { { &op_use_global_asid, 2 }, { &op_exec, 1 }, { &op_map, 1 }, { &op_unmap, 2 } },
	.covers = { "a broadcast to a global ASID" },
};

CHECK_SCENARIO(weak_broadcast) = {
	.name = "tlb/weak-broadcast",
	.about = "a switching CPU and a move to a global ASID, under weak memory",
	.subsystem = &tlb_subsystem,
	.cpus = 2,
	.tasks = 3,
	.weak = true,
	.setup = a_kernel_thread_with_invlpgb,
	.ops = { { &op_use_global_asid, 1 }, { &op_switch, 2 }, { &op_unmap, 1 } },
	.covers = { "a broadcast to a global ASID" },
};
