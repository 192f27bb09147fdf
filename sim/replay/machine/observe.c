// SPDX-License-Identifier: GPL-2.0-only
/* Shows the observer what an operation may have changed. Nothing here is counted. */
#include <cid_invariants.h>
#include <clock_hw.h>

#include "../observer.h"
#include "executor.h"

#define VARIANT (HRTIMER_BASELINE ? REPLAY_BASELINE : REPLAY_NEW)

void observe_cpu(unsigned int cpu)
{
	u64 expiry = clock_hw_expiry(cpu);
	const struct seen_cpu seen = {
		.variant = VARIANT,
		.time = sim_now,
		.cpu = cpu,
		.task = number_of(cpu_rq(cpu)->curr),
		.armed_for = expiry >= CLOCK_HW_NEVER ? NOT_ARMED : (int64_t)expiry,
		.device_writes = sim_counters.events[EV_CLOCKEVENT_PROGRAM],
	};

	executor.observer->cpu(executor.observer, &seen);
}

static uint32_t owners[REPLAY_MAX_CPUS];

static void note_owner(struct seen_process *seen, int cid, uint32_t owner)
{
	if (cid < 0 || cid >= (int)nr_cpu_ids)
		return;
	while (seen->nr_owners <= (uint32_t)cid)
		owners[seen->nr_owners++] = OWNER_NONE;
	owners[cid] = owner;
}

static void note_task(struct seen_process *seen, const struct process *process,
		      const struct task_struct *task)
{
	if (task && process_of(task) == process)
		note_owner(seen, cid_owned_by_task(task), number_of(task));
}

/*
 * A task gets an ID only when it is forked or while it runs. So the last owners, the running
 * tasks and @newcomer are all that need a look, however many threads the process has.
 */
static void note_likely_tasks(struct seen_process *seen, const struct process *process,
			      const struct task_struct *newcomer)
{
	for (unsigned int cid = 0; cid < process->nr_seen_owners; cid++)
		note_task(seen, process, process->seen_owners.objects[cid]);
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		note_task(seen, process, cpu_rq(cpu)->curr);
	note_task(seen, process, newcomer);
}

static void find_owners(struct seen_process *seen, const struct process *process,
			const struct task_struct *newcomer)
{
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		note_owner(seen, cid_owned_by_cpu(process->mm, cpu), OWNER_CPU(cpu));
	if (process->nr_members > nr_cpu_ids) {
		note_likely_tasks(seen, process, newcomer);
		return;
	}
	for (unsigned int i = 0; i < process->nr_members; i++)
		note_task(seen, process, process->members[i]);
}

static void remember_owners(struct process *process, const struct seen_process *seen)
{
	for (uint32_t cid = 0; cid < seen->nr_owners; cid++) {
		bool is_task = owners[cid] != OWNER_NONE && !(owners[cid] & OWNER_IS_CPU);

		*slot_for(&process->seen_owners, cid) = is_task ? task_by_number(owners[cid]) :
								  NULL;
	}
	process->nr_seen_owners = seen->nr_owners;
}

void observe_process(struct process *process, const struct task_struct *newcomer)
{
	struct seen_process seen = { VARIANT, sim_now, .owners = owners };

	if (!process)
		return;
	seen.id = process->id;
	seen.nr_threads = process->nr_members;
	if (process->nr_members) {
		seen.a_thread = number_of(process->members[0]);
		seen.cpus_own_ids = cid_in_cpu_mode(process->mm);
		find_owners(&seen, process, newcomer);
	}
	remember_owners(process, &seen);
	executor.observer->process(executor.observer, &seen);
}

static void observe_task(const struct task_struct *task)
{
	observe_process(process_of(task), task);
}

static void observe_named(const struct op *op)
{
	switch (op->type) {
	case OP_FORK:
		observe_task(task_by_number(op->fork.child));
		break;
	case OP_MIGRATE:
		observe_task(task_by_number(op->migrate.task));
		break;
	case OP_AFFINITY:
		observe_task(task_by_number(op->affinity.task));
		break;
	case OP_ENQUEUE:
	case OP_DEQUEUE:
		observe_cpu(op->queue.cpu);
		break;
	case OP_INTERRUPT:
		for (size_t i = 0; i < op->interrupt.inside.count; i++)
			observe_named(&op->interrupt.inside.ops[i]);
		break;
	default:
		break;
	}
}

void observe_op(const struct op *op, const struct task_struct *before)
{
	const struct task_struct *after = cpu_rq(op->cpu)->curr;

	observe_named(op);
	observe_cpu(op->cpu);
	if (process_of(before) != process_of(after))
		observe_task(before);
	/* The baseline takes IDs back on the way out of a tick. */
	if (before != after || op->type == OP_INTERRUPT || op->type == OP_TICK ||
	    op->type == OP_EXEC)
		observe_task(after);
}
