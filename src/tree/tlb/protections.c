// SPDX-License-Identifier: GPL-2.0-only
/* What else a switch of mm keeps from the next process: branch predictions, and the counters. */
#include <linux/perf_event.h>

#include <asm/mmu_context.h>

#include <runtime.h>
#include <tree/tlb_tree.h>

#include "protections.h"

DEFINE_STATIC_KEY_FALSE(switch_mm_cond_ibpb);
DEFINE_STATIC_KEY_FALSE(switch_mm_always_ibpb);
DEFINE_STATIC_KEY_FALSE(switch_mm_cond_l1d_flush);
DEFINE_STATIC_KEY_FALSE(rdpmc_always_available_key);
DEFINE_STATIC_KEY_FALSE(rdpmc_never_available_key);

/* The hardware of the one CPU on which this is followed. */
static struct {
	const struct mm_struct *trainer; /* the last to run since a barrier */
	bool trainer_is_protected;
	bool counters_are_open;
} hardware;

static bool is_followed(void)
{
	return (tree_has(TREE_IBPB_ALWAYS) || tree_has(TREE_IBPB_ON_REQUEST)) && !check_this_cpu();
}

__peek void forget_branches(void)
{
	if (is_followed())
		hardware.trainer = NULL;
}

__peek void cr4_update_irqsoff(unsigned long set, unsigned long clear)
{
	if (is_followed() && (set | clear) & X86_CR4_PCE)
		hardware.counters_are_open = set & X86_CR4_PCE;
}

void perf_clear_dirty_counters(void)
{
}

void protections_boot(void)
{
	if (tree_has(TREE_IBPB_ALWAYS))
		static_branch_enable(&switch_mm_always_ibpb);
	if (tree_has(TREE_IBPB_ON_REQUEST))
		static_branch_enable(&switch_mm_cond_ibpb);
}

void linux_protect(struct task_struct *task)
{
	set_tsk_thread_flag(task, TIF_SPEC_IB);
	atomic_set(&task->mm->context.perf_rdpmc_allowed, 1);
}

__peek void protections_check(struct task_struct *next)
{
	const struct mm_struct *mm = next->mm;
	bool is_protected;

	if (!is_followed() || !mm)
		return;
	is_protected = tree_has(TREE_IBPB_ALWAYS) || next->thread_info.flags & _TIF_SPEC_IB;
	if (hardware.trainer && hardware.trainer != mm &&
	    (is_protected || hardware.trainer_is_protected))
		env_violation("KEPT-APART", "a process runs with another's branch predictions");
	if (hardware.counters_are_open != !!mm->context.perf_rdpmc_allowed.counter)
		env_violation("KEPT-APART", "a process has another's right to read the counters");
	hardware.trainer = mm;
	hardware.trainer_is_protected = is_protected;
}
