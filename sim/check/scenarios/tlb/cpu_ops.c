// SPDX-License-Identifier: GPL-2.0-only
/* What happens to a CPU: deep idle, hotplug, its hardware's whims, and the host. */
#include <mmu.h>

#include "tlb_model.h"

static bool is_online(void)
{
	return cpu_online_mask->bits[0] & BIT(check_this_cpu());
}

static bool is_idle(void)
{
	return model_current() == IDLE_TASK && check_task_activity(current) == TASK_RESTING &&
	       !check_cpu_nesting(check_this_cpu());
}

static enum op_chance can_leave_mm(unsigned int arg)
{
	return is_idle() && per_cpu(cpu_tlbstate, check_this_cpu()).loaded_mm != &init_mm;
}

static void enter_deep_idle(unsigned int arg)
{
	leave_mm();
}

const struct check_op op_leave_mm = {
	.name = "leave_mm",
	.kind = OP_TASK,
	.enabled = can_leave_mm,
	.run = enter_deep_idle,
};

/* stop_machine() runs a thread on every CPU, so it waits until each can be preempted. */
static bool can_stop_machine(void)
{
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++) {
		if (check_cpu_nesting(cpu) || !check_cpu_preemptible(cpu))
			return false;
	}
	return true;
}

static bool has_bound_task(void)
{
	unsigned long others = cpu_online_mask->bits[0] & ~BIT(check_this_cpu());

	for (unsigned int number = 0; number < check_nr_tasks(); number++) {
		const struct task_struct *task = model_tasks[number].task;

		if (task && task->cpus_mask.bits[0] && !(task->cpus_mask.bits[0] & others))
			return true;
	}
	return !others;
}

static enum op_chance can_go_offline(unsigned int arg)
{
	return is_online() && is_idle() && can_stop_machine() && !has_bound_task();
}

static enum op_chance can_come_online(unsigned int arg)
{
	return !is_online() && is_idle();
}

static void go_offline(unsigned int arg)
{
	env_cpu_offline();
}

static void come_online(unsigned int arg)
{
	env_cpu_online();
}

const struct check_op op_offline = {
	.name = "go offline",
	.kind = OP_INSTANT,
	.enabled = can_go_offline,
	.run = go_offline,
};

const struct check_op op_online = {
	.name = "come online",
	.kind = OP_INSTANT,
	.enabled = can_come_online,
	.run = come_online,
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

/* Other CPUs run between these steps, and nothing of the guest's runs on this one. */
static void preempt_vcpu(unsigned int arg)
{
	local_irq_disable();
	kvm_host_preempt_vcpu();
	kvm_host_resume_vcpu();
	local_irq_enable();
}

const struct check_op op_preempt_vcpu = {
	.name = "host preempts",
	.kind = OP_INTERRUPT,
	.run = preempt_vcpu,
};
