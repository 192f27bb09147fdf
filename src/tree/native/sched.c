// SPDX-License-Identifier: GPL-2.0-only
/* The tree's scheduler core, as ../runtime has it. */
#include "../runtime/sched.c"

#ifdef RQ_nr_pinned
static_assert(RQ_nr_pinned == offsetof(struct rq, nr_pinned));
#endif

void move_task(struct task_struct *task, unsigned int cpu)
{
	if (task_cpu(task) != cpu)
		pull_task(task, cpu);
}

void schedule_to(struct task_struct *next)
{
	named_tasks[smp_processor_id()] = next;
	schedule();
}
