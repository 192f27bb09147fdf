// SPDX-License-Identifier: GPL-2.0-only
/* What the layer and the scenarios may ask of the machine without ending a step. */
#include "explorer.h"

static bool preemptible(const struct cpu *cpu)
{
	return !cpu->irqs_disabled && !cpu->preempt_count;
}

unsigned int layer_cpu(void)
{
	/* A task that can be migrated may get another answer a moment later. */
	if (preemptible(this_cpu()) && !this_cpu()->nesting)
		check_call(CALL_WHICH_CPU, 0, 0, 0);
	return machine.cpu;
}

void layer_enter_cpu(unsigned int cpu)
{
	machine.cpu = cpu;
}

struct task_struct *layer_current(void)
{
	return this_cpu()->task;
}

bool layer_irqs_disabled(void)
{
	return this_cpu()->irqs_disabled;
}

int layer_preempt_count(void)
{
	return this_cpu()->preempt_count;
}

void layer_preempt_add(int n)
{
	struct cpu *cpu = this_cpu();

	if (!cpu->irqs_disabled && (!cpu->preempt_count || cpu->preempt_count == -n))
		check_call(CALL_PREEMPT, n, 0, 0);
	else
		cpu->preempt_count += n;
}

void layer_allow_races(int n)
{
	if (machine.context != HOST_CONTEXT)
		machine.contexts[machine.context].races_allowed += n;
}

unsigned int check_this_cpu(void)
{
	return machine.cpu;
}

unsigned int check_nr_cpus(void)
{
	return machine.nr_cpus;
}

unsigned int check_nr_acting_cpus(void)
{
	unsigned int spare = machine.scenario->spare_cpus;

	/* --cpus may have taken the spare ones away. */
	return machine.nr_cpus > spare ? machine.nr_cpus - spare : machine.nr_cpus;
}

typeof(check_nr_cpus) layer_nr_cpus __attribute__((alias("check_nr_cpus")));

unsigned int check_nr_tasks(void)
{
	return machine.nr_tasks;
}

bool check_is_serial(void)
{
	return machine_is_serial();
}

bool check_is_weak(void)
{
	return machine.weak;
}

bool check_is_reduced(void)
{
	return machine.reduce;
}

bool check_is_setup(void)
{
	return !machine.step;
}

u64 check_features_off(void)
{
	return machine.scenario->without;
}

enum task_activity check_task_activity(const struct task_struct *task)
{
	const struct frame *frame = context_frame(task_context(task));

	if (!frame)
		return TASK_RESTING;
	if (task_context(task) == machine.context)
		return TASK_BUSY;
	if (lock_blocks(frame))
		return TASK_BLOCKED;
	return frame_call(frame) == CALL_RELAX ? TASK_SPINNING : TASK_BUSY;
}

struct task_struct *check_cpu_current(unsigned int cpu)
{
	return machine.cpus[cpu].task;
}

unsigned int check_cpu_nesting(unsigned int cpu)
{
	return machine.cpus[cpu].nesting;
}

bool check_cpu_preemptible(unsigned int cpu)
{
	return preemptible(&machine.cpus[cpu]);
}

bool check_cpu_irqs_disabled(unsigned int cpu)
{
	return machine.cpus[cpu].irqs_disabled;
}

bool check_irq_raised(unsigned int cpu, unsigned int vector)
{
	return machine.cpus[cpu].raised_vectors >> vector & 1;
}

void check_irq_acknowledge(unsigned int vector)
{
	this_cpu()->raised_vectors &= ~(1U << vector);
	if (machine.weak)
		weak_take_irq();
}
