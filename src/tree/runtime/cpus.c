// SPDX-License-Identifier: GPL-2.0-only
/* Boot, hotplug and interrupts. */
#include <linux/cpu.h>
#include <linux/irq_work.h>
#include <linux/sched/mm.h>
#include <linux/smp.h>

#include "runtime.h"

/* A lock may be initialised statically, and Linux has data races on purpose. */
const struct check_adapter check_adapter = {
	.alignment = 64,
	.percpu_bytes = 512,
	.has_static_locks = true,
	.lists_races = true,
	.is_linux = true,
};

struct cpumask __cpu_possible_mask, __cpu_present_mask, __cpu_online_mask, __cpu_active_mask;
struct cpumask __cpu_dying_mask;
atomic_t __num_online_cpus;
#if HAVE___num_possible_cpus
unsigned int __num_possible_cpus;
#endif

#ifndef TREE_NATIVE
/* For cpumask_of(). */
const unsigned long cpu_bit_bitmap[BITS_PER_LONG + 1][BITS_TO_LONGS(NR_CPUS)] = {
	{ 0 },	    { BIT(0) }, { BIT(1) }, { BIT(2) }, { BIT(3) },
	{ BIT(4) }, { BIT(5) }, { BIT(6) }, { BIT(7) },
};
#endif

struct mm_struct init_mm = { .mm_users = ATOMIC_INIT(2), .mm_count = ATOMIC_INIT(1) };

bool tree_cpu_has(unsigned int feature)
{
	return feature == X86_FEATURE_APIC ||
	       (tree_hooks.has_feature && tree_hooks.has_feature(feature));
}

static void send_call_ipi(int cpu)
{
	layer_raise_irq(cpu, ADAPTER_CALL_FUNCTION);
}

static void send_call_ipis(const struct cpumask *mask)
{
	unsigned int cpu;

	for_each_cpu(cpu, mask)
		send_call_ipi(cpu);
}

/* The scenarios take a task's flag for the interrupt. */
static void send_reschedule(int cpu)
{
}

struct smp_ops smp_ops = {
	.smp_send_reschedule = send_reschedule,
	.send_call_func_single_ipi = send_call_ipi,
	.send_call_func_ipi = send_call_ipis,
};

void arch_irq_work_raise(void)
{
	layer_raise_irq(check_this_cpu(), ADAPTER_IRQ_WORK);
}

void adapter_interrupt(unsigned int vector, bool in_kernel)
{
	local_irq_disable();
	preempt_count_add(HARDIRQ_OFFSET);
	if (vector == ADAPTER_CALL_FUNCTION)
		generic_smp_call_function_single_interrupt();
	else if (vector == ADAPTER_IRQ_WORK)
		irq_work_run();
	else
		tree_hook(interrupt, vector);
	preempt_count_sub(HARDIRQ_OFFSET);
	tree_hook(irq_exit, in_kernel);
	local_irq_enable();
	if (!in_kernel)
		tree_return_to_user();
}

void adapter_cpu_online(void)
{
	unsigned int cpu = check_this_cpu();

	local_irq_disable();
	tree_hook(cpu_starting, cpu);
	cpumask_set_cpu(cpu, &__cpu_online_mask);
	cpumask_set_cpu(cpu, &__cpu_active_mask);
	atomic_inc(&__num_online_cpus);
	local_irq_enable();
}

void adapter_cpu_offline(void)
{
	unsigned int cpu = check_this_cpu();

	local_irq_disable();
	cpumask_clear_cpu(cpu, &__cpu_active_mask);
	cpumask_clear_cpu(cpu, &__cpu_online_mask);
	atomic_dec(&__num_online_cpus);
	smpcfd_dying_cpu(cpu);
	tree_hook(cpu_dying, cpu);
	local_irq_enable();
}

static void boot_cpu(unsigned int cpu)
{
	struct task_struct *idle;

	layer_enter_cpu(cpu);
	local_irq_disable();
	idle = tree_new_task(adapter_possible_cpus());
	idle->flags = PF_KTHREAD | PF_IDLE;
	idle->active_mm = &init_mm;
	mmgrab_lazy_tlb(&init_mm);
	tree_sched_init_cpu(cpu, idle);
	tree_hook(prepare_cpu, cpu);
	adapter_cpu_online();
}

void adapter_boot(unsigned long possible)
{
	unsigned int cpu;

	__cpu_possible_mask.bits[0] = possible;
	__cpu_present_mask.bits[0] = possible;
#if HAVE___num_possible_cpus
	__num_possible_cpus = hweight_long(possible);
#endif
	/* It sets static keys too. */
	setup_nr_cpu_ids();

	layer_enter_cpu(__ffs(possible));
	local_irq_disable();
	tree_hook(boot);
	for_each_possible_cpu(cpu)
		boot_cpu(cpu);
	layer_enter_cpu(__ffs(possible));
}

__peek unsigned long adapter_possible_cpus(void)
{
	return __cpu_possible_mask.bits[0];
}

__peek unsigned long adapter_online_cpus(void)
{
	return __cpu_online_mask.bits[0];
}
