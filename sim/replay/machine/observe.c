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

static void note_owner(uint32_t *owners, uint32_t *nr_owners, int cid, uint32_t owner)
{
	if (cid < 0 || cid >= (int)nr_cpu_ids)
		return;
	while (*nr_owners <= (uint32_t)cid)
		owners[(*nr_owners)++] = OWNER_NONE;
	owners[cid] = owner;
}

void observe_process(const struct process *process)
{
	static uint32_t owners[REPLAY_MAX_CPUS];
	struct seen_process seen = { VARIANT, sim_now, .owners = owners };

	if (!process)
		return;
	seen.id = process->id;
	seen.nr_threads = process->nr_members;
	if (process->nr_members) {
		seen.a_thread = number_of(process->members[0]);
		seen.cpus_own_ids = cid_in_cpu_mode(process->mm);
		for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
			note_owner(owners, &seen.nr_owners, cid_owned_by_cpu(process->mm, cpu),
				   OWNER_CPU(cpu));
	}
	for (unsigned int i = 0; i < process->nr_members; i++) {
		const struct task_struct *task = process->members[i];
		int cid = cid_owned_by_task(task);

		if (cid >= 0)
			note_owner(owners, &seen.nr_owners, cid, number_of(task));
	}
	executor.observer->process(executor.observer, &seen);
}

static void observe_named(const struct op *op)
{
	switch (op->type) {
	case OP_FORK:
		observe_process(process_of(task_by_number(op->fork.child)));
		break;
	case OP_MIGRATE:
		observe_process(process_of(task_by_number(op->migrate.task)));
		break;
	case OP_AFFINITY:
		observe_process(process_of(task_by_number(op->affinity.task)));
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
		observe_process(process_of(before));
	/* The baseline takes IDs back on the way out of a tick. */
	if (before != after || op->type == OP_INTERRUPT || op->type == OP_TICK ||
	    op->type == OP_EXEC)
		observe_process(process_of(after));
}
