// SPDX-License-Identifier: GPL-2.0-only
/* An idle CPU goes offline, and comes back. */
#include "tasks.h"

bool model_cpu_is_online(void)
{
	return adapter_online_cpus() & BIT(check_this_cpu());
}

bool model_cpu_is_idle(void)
{
	return model_current() == IDLE_TASK &&
	       check_task_activity(layer_current()) == TASK_RESTING &&
	       !check_cpu_nesting(check_this_cpu());
}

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
	unsigned long others = adapter_online_cpus() & ~BIT(check_this_cpu());

	for (unsigned int number = 0; number < check_nr_tasks(); number++) {
		const struct task_struct *task = model_tasks[number].task;
		unsigned long allowed = task ? adapter_task_affinity(task) : 0;

		if (allowed && !(allowed & others))
			return true;
	}
	return !others;
}

static enum op_chance can_go_offline(unsigned int arg)
{
	return model_cpu_is_online() && model_cpu_is_idle() && can_stop_machine() &&
	       !has_bound_task();
}

static enum op_chance can_come_online(unsigned int arg)
{
	return !model_cpu_is_online() && model_cpu_is_idle();
}

static void go_offline(unsigned int arg)
{
	adapter_cpu_offline();
}

static void come_online(unsigned int arg)
{
	adapter_cpu_online();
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
