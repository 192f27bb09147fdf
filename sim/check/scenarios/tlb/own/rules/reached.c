// SPDX-License-Identifier: GPL-2.0-only
/* The situations that scenarios claim to cover, read from the validators' notes. */
#include <tlb_watch.h>

#include "rules.h"

static void note_flush(const struct model_task *model)
{
	const struct flush_watch *flush = &model->task->flush_watch;
	unsigned int csd_cpu = flush->csd_cpu - 1;

	if (flush->info && !flush->csd_cpu && !model->on_cpu)
		check_reach("preemption before the dispatch");
	if (!flush->csd_cpu)
		return;

	if (model->task->flags & PF_KTHREAD)
		check_reach("a kernel thread's shootdown");
	if (flush->info && flush->info->initiating_cpu != csd_cpu)
		check_reach("migration before the dispatch");
	if (flush->info && !flush->info->mm && flush->info->end == TLB_FLUSH_ALL)
		check_reach("a batch's shootdown");
	if (flush->unfinished && !model->on_cpu)
		check_reach("preemption during the wait");
	if (flush->unfinished && model->task->cpu != csd_cpu)
		check_reach("migration during the wait");
	if (!(cpu_online_mask->bits[0] & BIT(csd_cpu)))
		check_reach("a wait on an offline CPU's csds");
}

static void note_cpu(unsigned int cpu)
{
	const struct llist_node *queued = per_cpu(call_single_queue, cpu).first;
	const struct tlb_state *state = per_cpu_ptr(&cpu_tlbstate, cpu);
	const struct cpu_watch *watch = per_cpu_ptr(&cpu_watch, cpu);

	if (queued && queued->next)
		check_reach("two requests in a queue");
	if (queued && state->loaded_mm == LOADED_MM_SWITCHING)
		check_reach("a request for a switching CPU");
	if (watch->callers > 1)
		check_reach("two waits on one CPU's csds");
	if (watch->serving && check_cpu_current(cpu)->flush_watch.unfinished)
		check_reach("an IPI during a wait");
	if (watch->in_handler && watch->in_switch)
		check_reach("a lazy target leaving its mm");
	if (watch->in_handler && !watch->in_switch && watch->request_mm &&
	    watch->request_mm != state->loaded_mm && state->loaded_mm != &init_mm)
		check_reach("a request for another mm");

	for (unsigned int asid = 0; watch->in_switch && asid < TLB_NR_DYN_ASIDS; asid++) {
		u32 before = watch->slots[asid].ctx_id;

		if (before > init_mm.context.ctx_id && before != state->ctxs[asid].ctx_id)
			check_reach("an ASID eviction");
	}
}

void tlb_note_reached(void)
{
	for (unsigned int number = 0; number < check_nr_tasks(); number++) {
		if (model_tasks[number].task)
			note_flush(&model_tasks[number]);
	}
	for (unsigned int cpu = 0; cpu < check_nr_cpus(); cpu++)
		note_cpu(cpu);
	if (tlb_world.spaces[0] && !check_object_alive(tlb_world.spaces[0]))
		check_reach("a freed mm");
}
