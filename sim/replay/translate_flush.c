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
		tr->found.foreign_flushes++;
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
}

/* No pages: another flush had done this one's work, whatever its size was. */
static void infer_flush(struct translator *tr, struct cpu *cpu, const struct trace_event *event)
{
	if (!tr->ahead.has_flush_calls)
		begin_flush(tr, cpu, event->tid,
			    (struct op_flush){ .pages = pages_or_all(event->tlb_flush.pages) });
}

void translate_flush(struct translator *tr, struct cpu *cpu, const struct trace_event *event)
{
	switch (event->tlb_flush.reason) {
	case TRACE_TLB_REMOTE_SEND_IPI:
		infer_flush(tr, cpu, event);
		cpu->flush.sending = true;
		break;
	case TRACE_TLB_LOCAL_SHOOTDOWN:
	case TRACE_TLB_LOCAL_MM_SHOOTDOWN:
		if (!cpu->flush.sending)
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

static bool is_part_of_flush(const struct cpu *cpu, const struct event *event)
{
	return cpu->flush.sending && event->symbol == SYMBOL_FLUSH && !event->trace.flags.hardirq;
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
	for (unsigned int i = 0; i < targets->nr_words; i++) {
		for (uint64_t word = targets->words[i]; word; word &= word - 1) {
			note_target(tr, cpu, 64 * i + __builtin_ctzll(word));
			tr->result->observed.tlb_ipis += !tr->excluded;
		}
	}
	send_flush(tr, cpu);
}
