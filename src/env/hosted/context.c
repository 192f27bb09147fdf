// SPDX-License-Identifier: GPL-2.0-only
/* Which CPU the calling thread is. */
#include <linux/cpumask.h>
#include <linux/percpu.h>

LAYER_THREAD_LOCAL struct cpu_context this_context;

static DEFINE_PER_CPU(struct cpu_context, saved_context);

void layer_leave_cpu(void)
{
	if (this_context.entered)
		per_cpu(saved_context, this_context.cpu) = this_context;
	this_context.entered = false;
}

void layer_enter_cpu(unsigned int cpu)
{
	if (this_context.entered && this_context.cpu == cpu)
		return;

	layer_leave_cpu();
	this_context = per_cpu(saved_context, cpu);
	this_context.cpu = cpu;
	this_context.percpu_offset = layer_percpu_offset(cpu);
	this_context.entered = true;
}

int hosted_boot(void)
{
	int err = percpu_boot();

	if (err)
		return err;
	env_clear_violation();
	this_context.entered = false;
	layer_enter_cpu(cpumask_first(cpu_possible_mask));
	return 0;
}

void hosted_shutdown(void)
{
	this_context.entered = false;
	percpu_shutdown();
	heap_shutdown();
}
