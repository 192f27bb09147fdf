// SPDX-License-Identifier: GPL-2.0-only
/*
 * One flush with remote CPUs is "remote ipi send", its requests and IPIs, and
 * then "local mm shootdown". Without remote CPUs it is the last alone. No event
 * says whether page tables were freed, but only then is a lazy CPU a target.
 * With the probes of `schedlab record`, none of that has to be inferred.
 */
#include "translator.h"

void send_flush(struct translator *tr, struct cpu *cpu)
{
	struct held_flush *flush = &cpu->flush;

	if (!flush->held)
		return;
	flush->held = false;
	emit(tr, &flush->op);
	tr->found.flushes++;
	tr->found.freeing_flushes += flush->op.flush.freed_tables;
}

static void begin_flush(struct translator *tr, struct cpu *cpu, int32_t tid, struct op_flush flush)
{
	ensure_running(tr, cpu, tid);
	settle(tr, cpu);
	if (!cpu->task || !cpu->task->has_mm) {
		/* Since Linux 6.16 an mm is torn down after sched_process_exit. */
		tr->found.foreign_flushes += !tr->excluded && !(cpu->task && cpu->task->exited);
		return;
	}
	cpu->flush.held = true;
	cpu->flush.op = make_op(tr, cpu, OP_FLUSH);
	cpu->flush.op.flush = flush;
}

static int64_t pages_or_all(int64_t pages)
{
	return pages > 0 ? pages : OP_FLUSH_ALL;
}

void translate_flush_call(struct translator *tr, struct cpu *cpu, const struct trace_event *event)
{
	const struct trace_flush_call *call = &event->flush_call;

	begin_flush(tr, cpu, event->tid,
		    (struct op_flush){ pages_or_all(call->pages), call->freed_tables });
	send_flush(tr, cpu);
	if (cpu->task)
		cpu->task->flush_is_probed = true;
}

/* No pages: another flush had done this one's work, whatever its size was. */
static void infer_flush(struct translator *tr, struct cpu *cpu, const struct trace_event *event)
{
	begin_flush(tr, cpu, event->tid,
		    (struct op_flush){ .pages = pages_or_all(event->tlb_flush.pages) });
}

/* A recording can have one of the two probes and lack the other. */
static void begin_remote_flush(struct translator *tr, struct cpu *cpu,
			       const struct trace_event *event)
{
	if (cpu->task && cpu->task->flush_is_probed)
		cpu->task->flush_is_probed = false;
	else
		infer_flush(tr, cpu, event);
	cpu->flush.sending = cpu->flush.awaits_ipi = true;
}

void translate_flush(struct translator *tr, struct cpu *cpu, const struct trace_event *event)
{
	switch (event->tlb_flush.reason) {
	case TRACE_TLB_REMOTE_SEND_IPI:
		begin_remote_flush(tr, cpu, event);
		break;
	case TRACE_TLB_LOCAL_SHOOTDOWN:
	case TRACE_TLB_LOCAL_MM_SHOOTDOWN:
		if (!cpu->flush.sending && !has(tr, TRACE_FLUSH_CALL))
			infer_flush(tr, cpu, event);
		send_flush(tr, cpu);
		cpu->flush.sending = false;
		break;
	default:
		/* Switches and targets flush as the code under test decides. */
		break;
	}
}

static void note_target(struct translator *tr, struct cpu *cpu, uint32_t id)
{
	const struct cpu *target = id < tr->nr_cpus ? &tr->cpus[id] : NULL;

	if (target && target->task_known && (!target->task || !target->task->has_mm))
		cpu->flush.op.flush.freed_tables = true;
}

/* Without symbols, the flush has the requests up to its first IPI, and that one. */
static bool is_part_of_flush(const struct cpu *cpu, const struct event *event)
{
	return cpu->flush.sending && !event->trace.flags.hardirq &&
	       (event->symbol == SYMBOL_FLUSH ||
		(event->symbol == SYMBOL_ADDRESS && cpu->flush.awaits_ipi));
}

void translate_flush_request(struct translator *tr, struct cpu *cpu, const struct event *event)
{
	if (is_part_of_flush(cpu, event))
		note_target(tr, cpu, event->trace.csd.target_cpu);
}

void translate_flush_ipi(struct translator *tr, struct cpu *cpu, const struct event *event)
{
	const struct trace_cpuset *targets = &event->trace.ipi.targets;

	if (!is_part_of_flush(cpu, event))
		return;
	tr->found.flushes_with_ipis += cpu->flush.awaits_ipi && targets->nr_words && !tr->excluded;
	cpu->flush.awaits_ipi = false;
	for (unsigned int i = 0; i < targets->nr_words; i++) {
		for (uint64_t word = targets->words[i]; word; word &= word - 1) {
			note_target(tr, cpu, 64 * i + __builtin_ctzll(word));
			tr->result->observed.tlb_ipis += !tr->excluded;
		}
	}
	send_flush(tr, cpu);
}
