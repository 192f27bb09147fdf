// SPDX-License-Identifier: GPL-2.0-only
/* Bringing the machine and its CPUs up and down. */
#include <errno.h>

#include <linux/irq_work.h>

#include <cid_hooks.h>
#include <env.h>
#include <timer_hooks.h>
#include <tlb_hooks.h>

unsigned int nr_cpu_ids;
struct cpumask __cpu_possible_mask, __cpu_online_mask, __cpu_active_mask;
u64 env_features_off;

void env_cpu_online(void)
{
	unsigned int cpu = raw_smp_processor_id();

	local_irq_disable();
	tlb_hook_cpu_starting(cpu);
	timer_hook_cpu_starting(cpu);
	cpumask_set_cpu(cpu, &__cpu_online_mask);
	cpumask_set_cpu(cpu, &__cpu_active_mask);
	local_irq_enable();
}

void env_cpu_offline(void)
{
	unsigned int cpu = raw_smp_processor_id();

	local_irq_disable();
	cpumask_clear_cpu(cpu, &__cpu_active_mask);
	cpumask_clear_cpu(cpu, &__cpu_online_mask);
	/* As smpcfd_dying_cpu(): requests that are queued here still have to run. */
	flush_smp_call_function_queue();
	irq_work_run();
	timer_hook_cpu_dying(cpu);
	tlb_hook_cpu_dying(cpu);
	local_irq_enable();
}

static int boot_cpus(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		layer_enter_cpu(cpu);
		if (sched_init_cpu(cpu))
			return -ENOMEM;
		timer_hook_prepare_cpu(cpu);
		tlb_hook_prepare_cpu(cpu);
		env_cpu_online();
	}
	layer_enter_cpu(cpumask_first(cpu_possible_mask));
	return 0;
}

int env_boot_mask(const struct cpumask *possible, u64 features_off)
{
	unsigned int cpu, last = NR_CPUS;
	int err;

	nr_cpu_ids = NR_CPUS;
	for_each_cpu(cpu, possible)
		last = cpu;
	if (last == NR_CPUS)
		return -EINVAL;

	cpumask_copy(&__cpu_possible_mask, possible);
	cpumask_clear(&__cpu_online_mask);
	cpumask_clear(&__cpu_active_mask);
	nr_cpu_ids = last + 1;
	env_features_off = features_off;

	err = layer_boot();
	if (err)
		return err;

	sched_init();
	workqueue_init();
	cid_hook_boot();
	timer_hook_boot();
	tlb_hook_boot();
	err = boot_cpus();
	if (err)
		env_shutdown();
	return err;
}

int env_boot(unsigned int nr_cpus, u64 features_off)
{
	struct cpumask possible = {};

	if (nr_cpus > NR_CPUS)
		return -EINVAL;
	for (unsigned int cpu = 0; cpu < nr_cpus; cpu++)
		__cpumask_set_cpu(cpu, &possible);
	return env_boot_mask(&possible, features_off);
}

void env_shutdown(void)
{
	layer_shutdown();
}
