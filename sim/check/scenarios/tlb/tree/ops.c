// SPDX-License-Identifier: GPL-2.0-only
/* What only a Linux tree can do: global ASIDs, temporary mms, NMIs and calls that are no flush. */
#include <linux/preempt.h>

#include "ops.h"

const char *needs_global_asid(void)
{
	if (!linux_has_broadcast)
		return "this tree has no broadcast flushes";
	if (!linux_can_use_global_asid)
		return "it needs use_global_asid() and mm_free_global_asid() in tlb.c";
	return NULL;
}

const char *needs_temporary_mm(void)
{
	return linux_has_temporary_mm ? NULL : "this tree's tlb.c has no temporary mms";
}

static enum op_chance can_use_global_asid(unsigned int arg)
{
	return tree_has(TREE_INVLPGB) && tlb_can_act();
}

/* A kernel thread does it for A. */
static void use_global_asid(unsigned int arg)
{
	struct mm_struct *mm = tlb_adapter_mm(layer_current()) ?: tlb_world.spaces[0];

	linux_use_global_asid(mm->owner);
}

/* Linux wants four CPUs in the mm first, which is too many to search with their races. */
const struct check_op op_use_global_asid = {
	.name = "take a global ASID",
	.kind = OP_TASK,
	.enabled = can_use_global_asid,
	.run = use_global_asid,
	.refusal = needs_global_asid,
};

static enum op_chance runs_user_code(unsigned int arg)
{
	return model_current_is_alive() && tlb_adapter_mm(layer_current());
}

static enum op_chance can_write_out(unsigned int dirty)
{
	return check_is_serial() && tlb_world.nr_pages > 1 && tlb_can_act() && runs_user_code(0);
}

/* A batch of two pages. The dirty one goes to disk before the batch ends, so writes must stop. */
static void write_out(unsigned int dirty)
{
	struct mm_struct *mm = tlb_adapter_mm(layer_current());
	struct mm_victim victims[] = { { mm, 0, 0 }, { mm, 1, 0 } };

	for (unsigned int page = 0; page < ARRAY_SIZE(victims); page++) {
		tlb_tree.victim_is_dirty = page == dirty;
		mm_reclaim_unmap(&victims[page], true);
	}
	tlb_tree.victim_is_dirty = false;
	linux_flush_deferred_dirty();
	if (victims[dirty].entry)
		mmu_forbid_page(mm->pgd, dirty, PTE_WRITE);
	mm_reclaim_free(victims, ARRAY_SIZE(victims));
}

const struct check_op op_write_out = {
	.name = "write out page",
	.kind = OP_TASK,
	.nr_args = 2,
	.enabled = can_write_out,
	.run = write_out,
};

static void restrict_page(unsigned int arg)
{
	linux_check_needs_flush();
}

const struct check_op op_restrict = {
	.name = "restrict a page",
	.kind = OP_TASK,
	.enabled = runs_user_code,
	.run = restrict_page,
};

static void run_user_code(unsigned int arg)
{
	linux_run_user_code();
}

const struct check_op op_run_user_code = {
	.name = "run user code",
	.kind = OP_TASK,
	.enabled = runs_user_code,
	.run = run_user_code,
};

static void require_tables_of(const struct mm_struct *mm, const char *who)
{
	if (!mm || per_cpu(mmu_cpu, check_this_cpu()).pgd != mm->pgd)
		env_violation("OWN-TABLES", "%s on CPU%u goes through the tables of another mm",
			      who, check_this_cpu());
}

static void sample_user_stack(unsigned int arg)
{
	if (linux_nmi_may_read_user())
		require_tables_of(tlb_adapter_mm(layer_current()), "an NMI");
}

const struct check_op op_nmi = { .name = "NMI", .kind = OP_INSTANT, .run = sample_user_stack };

static enum op_chance can_use_temporary_mm(unsigned int arg)
{
	return tlb_tree.temporary && tlb_can_act();
}

/* In the order of __text_poke(). The lock is also all that keeps two users of the mm apart. */
static void patch_text(unsigned int arg)
{
	struct mm_struct *mm = tlb_tree.temporary;
	unsigned int frame;
	void *prev;

	raw_spin_lock(&mm->pgd->ptl);
	local_irq_disable();
	frame = mmu_alloc_frame(mm->pgd);
	mmu_set_entry(mm->pgd, 0, frame << PTE_FRAME_SHIFT | PTE_WRITE | PTE_PRESENT);
	prev = linux_use_temporary_mm(mm->owner);
	require_tables_of(mm, "a write to kernel text");
	mmu_access(MMU_USER_BASE, true);
	mmu_set_entry(mm->pgd, 0, 0);
	linux_unuse_temporary_mm(prev);
	flush_tlb_page(mm, MMU_USER_BASE);
	mmu_forbid_frame(mm->pgd, frame);
	mmu_free_frame(mm->pgd, frame);
	local_irq_enable();
	raw_spin_unlock(&mm->pgd->ptl);
}

static void call_firmware(unsigned int arg)
{
	struct mm_struct *mm = tlb_tree.temporary;
	void *prev;

	raw_spin_lock(&mm->pgd->ptl);
	tlb_world.on_temporary_mm |= BIT(check_this_cpu());
	prev = linux_use_temporary_mm(mm->owner);
	layer_serialize("the firmware runs", 0);
	require_tables_of(mm, "the firmware");
	linux_unuse_temporary_mm(prev);
	tlb_world.on_temporary_mm &= ~BIT(check_this_cpu());
	raw_spin_unlock(&mm->pgd->ptl);
}

#define TEMPORARY_MM_OP(op_name, op_run)                                                          \
	{                                                                                         \
		.name = op_name, .kind = OP_TASK, .enabled = can_use_temporary_mm, .run = op_run, \
		.refusal = needs_temporary_mm                                                     \
	}

const struct check_op op_patch_text = TEMPORARY_MM_OP("patch text", patch_text);
const struct check_op op_call_firmware = TEMPORARY_MM_OP("call firmware", call_firmware);

static enum op_chance can_call(unsigned int kind)
{
	return tlb_can_act() && linux_can_call();
}

static void call(unsigned int kind)
{
	linux_call(kind);
}

static const char *call_name(unsigned int kind)
{
	static const char *const names[NR_LINUX_CALLS] = {
		[CALL_ONE] = "one CPU",
		[CALL_ONE_NO_WAIT] = "one CPU, no wait",
		[CALL_ONE_ASYNC] = "one CPU, with its own csd",
		[CALL_ONE_WORK] = "one CPU, as irq_work",
		[CALL_ONE_BACK] = "another CPU, no wait",
		[CALL_ANY] = "any CPU of a mask",
		[CALL_OTHERS] = "the others",
		[CALL_ALL] = "every CPU",
	};

	return names[kind];
}

const struct check_op op_call = {
	.name = "call",
	.kind = OP_TASK,
	.nr_args = NR_LINUX_CALLS,
	.enabled = can_call,
	.run = call,
	.arg_name = call_name,
};

static enum op_chance is_idle(unsigned int arg)
{
	return model_cpu_is_idle();
}

static void poll_calls(unsigned int arg)
{
	linux_poll_calls();
}

const struct check_op op_poll_calls = {
	.name = "poll",
	.kind = OP_TASK,
	.enabled = is_idle,
	.run = poll_calls,
};
