// SPDX-License-Identifier: GPL-2.0-only
/* The public machine's tasks. */
#include <asm/tlbflush.h>

#include <cid_hooks.h>

#include "api.h"

_Static_assert(SCHEDLAB_PAGE_BYTES == PAGE_SIZE, "the public page is the kernel's");

static bool is_running(const struct task_struct *t)
{
	return task_current(task_rq(t), t);
}

static int find_task(struct schedlab_machine *machine, int task, struct task_struct **t)
{
	int err = machine_check(machine);

	if (err)
		return err;
	*t = handles_find(&machine->tasks, task);
	return *t ? 0 : -ESRCH;
}

/* Make a running task current, by entering its CPU. */
static int enter_task(struct schedlab_machine *machine, int task)
{
	struct task_struct *t;
	int err = find_task(machine, task, &t);

	if (err)
		return err;
	if (!is_running(t))
		return -EAGAIN;
	layer_enter_cpu(task_cpu(t));
	return 0;
}

static void stop_if_running(struct task_struct *t)
{
	if (!is_running(t))
		return;
	layer_enter_cpu(task_cpu(t));
	schedule_to(task_rq(t)->idle);
}

static int create_task(struct schedlab_machine *machine, struct task_struct *parent)
{
	struct task_struct *t;

	if (handles_reserve(&machine->tasks))
		return -ENOMEM;
	t = copy_process(parent, parent ? CLONE_KIND_THREAD : CLONE_KIND_PROCESS);
	return t ? machine_finish(handles_add(&machine->tasks, t)) : -ENOMEM;
}

int schedlab_task_spawn(struct schedlab_machine *machine)
{
	int err = machine_check(machine);

	if (err)
		return err;
	layer_enter_cpu(0);
	return create_task(machine, NULL);
}

int schedlab_task_clone(struct schedlab_machine *machine, int task)
{
	return enter_task(machine, task) ?: create_task(machine, current);
}

int schedlab_task_exec(struct schedlab_machine *machine, int task)
{
	return enter_task(machine, task) ?: machine_finish(do_execve(false));
}

int schedlab_task_exit(struct schedlab_machine *machine, int task)
{
	int err = enter_task(machine, task);
	struct task_struct *t;

	if (err)
		return err;

	t = current;
	do_exit();
	stop_if_running(t);
	release_task(t);
	machine->tasks.objects[task] = NULL;
	return machine_finish(0);
}

int schedlab_task_set_affinity(struct schedlab_machine *machine, int task, const unsigned int *cpus,
			       size_t count)
{
	struct cpumask mask = {};
	struct task_struct *t;
	int err = cpus && count ? find_task(machine, task, &t) : -EINVAL;

	if (err)
		return err;
	for (size_t i = 0; i < count; i++) {
		if (cpus[i] >= nr_cpu_ids)
			return -EINVAL;
		__cpumask_set_cpu(cpus[i], &mask);
	}

	layer_enter_cpu(task_cpu(t));
	set_cpus_allowed_ptr(t, &mask);
	if (!cpumask_test_cpu(task_cpu(t), &mask))
		stop_if_running(t);
	return machine_finish(0);
}

int schedlab_task_run(struct schedlab_machine *machine, int task, unsigned int cpu)
{
	struct task_struct *t;
	int err = find_task(machine, task, &t);

	if (err)
		return err;
	if (cpu >= nr_cpu_ids)
		return -EINVAL;
	if (!cpumask_test_cpu(cpu, &t->cpus_mask))
		return -EPERM;

	if (task_cpu(t) != cpu) {
		stop_if_running(t);
		layer_enter_cpu(cpu);
		move_queued_task(t, cpu);
	}
	layer_enter_cpu(cpu);
	schedule_to(t);
	return machine_finish(0);
}

int schedlab_task_stop(struct schedlab_machine *machine, int task)
{
	int err = enter_task(machine, task);

	if (err)
		return err;
	stop_if_running(current);
	return machine_finish(0);
}

int schedlab_task_cid(struct schedlab_machine *machine, int task)
{
	return enter_task(machine, task) ?: (int)task_mm_cid(current);
}

int schedlab_task_flush(struct schedlab_machine *machine, int task, uintptr_t start, uintptr_t end)
{
	int err = start < end && !((start | end) % PAGE_SIZE) ? enter_task(machine, task) : -EINVAL;

	/* A flush has no way to fail, so allocate what it needs first. */
	if (!err)
		err = smpcfd_prepare_cpu(raw_smp_processor_id());
	if (err)
		return err;
	flush_tlb_mm_range(current->mm, start, end, PAGE_SHIFT, false);
	return machine_finish(0);
}
