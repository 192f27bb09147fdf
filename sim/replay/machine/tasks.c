// SPDX-License-Identifier: GPL-2.0-only
/* The life of tasks, and where they may run. */
#include <stdlib.h>

#include "executor.h"

/* A task's driver_data. */
struct task_record {
	struct task_struct *task;
	struct process *process; /* NULL without an mm */
	unsigned int member; /* its index there */
	uint32_t number;
};

static struct slots records;

struct process *process_of(const struct task_struct *task)
{
	const struct task_record *record = task->driver_data;

	return record ? record->process : NULL;
}

uint32_t number_of(const struct task_struct *task)
{
	const struct task_record *record = task->driver_data;

	return record ? record->number : OP_IDLE_TASK;
}

struct task_struct *task_by_number(uint32_t number)
{
	const struct task_record *record;

	if (number == OP_IDLE_TASK)
		return raw_cpu_ptr(&runqueues)->idle;
	record = number < records.capacity ? records.objects[number] : NULL;
	if (!record)
		bad_operation("no task has this number");
	return record->task;
}

void for_each_process(void (*visit)(const struct process *process))
{
	for (size_t i = 0; i < records.capacity; i++) {
		const struct task_record *record = records.objects[i];

		if (record && record->process && !record->member)
			visit(record->process);
	}
}

static void join_process(struct task_record *record, struct process *process)
{
	if (process->nr_members == process->capacity) {
		unsigned int capacity = 2 * process->capacity + 1;

		process->members = must_have(
			reallocarray(process->members, capacity, sizeof(struct task_struct *)));
		process->capacity = capacity;
	}
	record->process = process;
	record->member = process->nr_members++;
	process->members[record->member] = record->task;
}

static void start_process(struct task_record *record)
{
	struct process *process = must_have(calloc(1, sizeof(*process)));

	process->id = executor.nr_processes++;
	process->mm = record->task->mm;
	mmgrab(process->mm);
	join_process(record, process);
}

static struct process *remove_member(struct task_record *record)
{
	struct process *process = record->process;
	struct task_struct *last = process->members[--process->nr_members];

	process->members[record->member] = last;
	((struct task_record *)last->driver_data)->member = record->member;
	record->process = NULL;
	return process;
}

static void free_process(struct process *process)
{
	free(process->last_holders.objects);
	free(process->seen_owners.objects);
	free(process->members);
	free(process);
}

static void leave_process(struct task_record *record)
{
	struct process *process;

	if (!record->process)
		return;
	process = remove_member(record);
	verify_process(process);
	if (executor.observer)
		observe_process(process, NULL);
	if (process->nr_members)
		return;
	/* That kernel frees the last tables after sched_process_exit, so no operation does. */
	count_stale_mask(process, NULL);
	mmdrop(process->mm);
	free_process(process);
}

void tasks_shutdown(void)
{
	for (size_t i = 0; i < records.capacity; i++) {
		struct task_record *record = records.objects[i];
		struct process *process = record && record->process ? remove_member(record) : NULL;

		if (process && !process->nr_members)
			free_process(process);
		free(record);
	}
	free(records.objects);
	records = (struct slots){};
}

static bool is_running(const struct task_struct *task)
{
	return task_current(task_rq(task), task);
}

static void widen_affinity(struct task_struct *task, unsigned int cpu)
{
	struct cpumask wider = {};

	cpumask_copy(&wider, &task->cpus_mask);
	__cpumask_set_cpu(cpu, &wider);
	set_cpus_allowed_ptr(task, &wider);
	executor.widened_affinities++;
}

/* The number of IDs depends on the affinity, so a task must never run outside it. */
static void allow_here(struct task_struct *task)
{
	unsigned int cpu = raw_smp_processor_id();

	if (!cpumask_test_cpu(cpu, &task->cpus_mask))
		widen_affinity(task, cpu);
}

/* Make @task ready to be picked on this CPU. */
void fetch_task(struct task_struct *task)
{
	unsigned int cpu = raw_smp_processor_id();

	if (task == current)
		return;
	if (is_running(task))
		bad_operation("a task would run on two CPUs");
	if (task_cpu(task) != cpu)
		move_queued_task(task, cpu);
	if (task->mm)
		allow_here(task);
}

void execute_fork(const struct op_fork *fork)
{
	static const enum clone_kind kinds[] = {
		[OP_FORK_PROCESS] = CLONE_KIND_PROCESS,
		[OP_FORK_THREAD] = CLONE_KIND_THREAD,
		[OP_FORK_KTHREAD] = CLONE_KIND_KTHREAD,
	};
	struct task_struct *parent = task_by_number(fork->parent);
	void **slot = slot_for(&records, fork->child);
	struct task_record *record;

	if (fork->child == OP_IDLE_TASK || *slot)
		bad_operation("a new task's number is in use");
	if (fork->kind == OP_FORK_THREAD && !parent->mm)
		bad_operation("a thread's parent has no mm");

	record = *slot = must_have(calloc(1, sizeof(*record)));
	record->task = must_have(copy_process(parent, kinds[fork->kind]));
	record->task->driver_data = record;
	record->number = fork->child;
	if (fork->kind == OP_FORK_THREAD)
		join_process(record, process_of(parent));
	else if (fork->kind == OP_FORK_PROCESS)
		start_process(record);
	verify_task(record->task);
}

static struct task_record *live_current(void)
{
	if (!current->driver_data || (current->flags & PF_EXITING))
		bad_operation("no live task is running");
	return current->driver_data;
}

void execute_exec(void)
{
	struct task_record *record = live_current();

	allow_here(current);
	if (do_execve(false))
		must_have(NULL);
	leave_process(record);
	start_process(record);
}

void execute_exit(void)
{
	struct task_record *record = live_current();

	do_exit();
	leave_process(record);
}

void execute_release(uint32_t number)
{
	struct task_struct *task = task_by_number(number);

	if (!(task->flags & PF_EXITING) || is_running(task))
		bad_operation("a task is released before it has exited and left its CPU");
	free(task->driver_data);
	records.objects[number] = NULL;
	release_task(task);
}

void execute_migrate(const struct op_migrate *migrate)
{
	struct task_struct *task = task_by_number(migrate->task);

	check_cpu_number(migrate->to_cpu);
	if (migrate->task == OP_IDLE_TASK || is_running(task))
		bad_operation("a running or idle task is migrated");
	if (task_cpu(task) != migrate->to_cpu)
		move_queued_task(task, migrate->to_cpu);
	verify_task(task);
}

void execute_affinity(const struct op_affinity *affinity)
{
	struct task_struct *task = task_by_number(affinity->task);
	struct cpumask mask = {};
	bool any = false;

	for (unsigned int i = 0; i < affinity->nr_words; i++) {
		for (u64 word = affinity->words[i]; word; word &= word - 1) {
			unsigned int cpu = 64 * i + __builtin_ctzll(word);

			if (cpu >= nr_cpu_ids)
				break;
			__cpumask_set_cpu(cpu, &mask);
			any = true;
		}
	}
	if (any)
		set_cpus_allowed_ptr(task, &mask);
	verify_task(task);
}
