// SPDX-License-Identifier: GPL-2.0-only
/* What happens to a CPU: deep idle, its hardware's whims, and the host. */
#include "tlb_model.h"

static enum op_chance can_leave_mm(unsigned int arg)
{
	return model_cpu_is_idle() && !per_cpu(mmu_cpu, check_this_cpu()).pgd->kernel;
}

static void enter_deep_idle(unsigned int arg)
{
	tlb_adapter_leave_mm();
}

const struct check_op op_leave_mm = {
	.name = "leave_mm",
	.kind = OP_TASK,
	.enabled = can_leave_mm,
	.run = enter_deep_idle,
};

static enum op_chance is_in_play(unsigned int page)
{
	return page < tlb_world.nr_pages;
}

static void fill(unsigned int page)
{
	mmu_fill(check_this_cpu(), MMU_USER_BASE + page * PAGE_SIZE);
}

static void evict(unsigned int page)
{
	mmu_evict(check_this_cpu(), MMU_USER_BASE + page * PAGE_SIZE);
}

const struct check_op op_fill = {
	.name = "cache page",
	.kind = OP_INSTANT,
	.nr_args = MMU_NR_PAGES,
	.enabled = is_in_play,
	.run = fill,
};

const struct check_op op_evict = {
	.name = "evict page",
	.kind = OP_INSTANT,
	.nr_args = MMU_NR_PAGES,
	.enabled = is_in_play,
	.run = evict,
};

static void preempt_vcpu(unsigned int arg)
{
	tlb_adapter_preempt_vcpu();
}

const char *needs_guest(void)
{
	return check_adapter.is_linux ? "KVM's paravirtual flush is not compiled" : NULL;
}

const struct check_op op_preempt_vcpu = {
	.name = "host preempts",
	.kind = OP_INTERRUPT,
	.run = preempt_vcpu,
};
