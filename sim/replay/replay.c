// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include <trace_fail.h>

#include "translator.h"

void replay_add_note(struct replay_result *result, enum replay_note_kind kind, const char *format,
		     ...)
{
	struct replay_note *note;
	va_list args;

	if (result->nr_notes == REPLAY_MAX_NOTES)
		return;
	note = &result->notes[result->nr_notes++];
	note->kind = kind;
	va_start(args, format);
	vsnprintf(note->text, sizeof(note->text), format, args);
	va_end(args);
}

static bool begin(struct replay_result *result, const char *name, uint32_t cpus, uint32_t min_cpus)
{
	*result = (struct replay_result){
		.observed = { .highest_cid = TRACE_UNKNOWN, .tlb_ipis = TRACE_UNKNOWN },
		.error.file = name,
	};
	for (int v = 0; v < NR_REPLAY_VARIANTS; v++)
		result->variants[v].highest_cid = REPLAY_NO_CID;
	if (cpus >= min_cpus && cpus <= REPLAY_MAX_CPUS)
		return true;

	result->status = REPLAY_ERROR;
	return trace_fail(&result->error, 0, "Choose another number of CPUs.",
			  "a machine has 1 to %d CPUs, not %" PRIu32, REPLAY_MAX_CPUS, cpus);
}

static void summarise_trace(struct replay_input *input, const struct trace_summary *trace)
{
	input->format = trace->format;
	input->tasks = trace->tasks;
	input->span_ns = trace->last_time_ns - trace->first_time_ns;
	input->lost_events = trace->lost_events;
	input->trace = trace;
}

enum replay_status replay_trace(struct trace_reader *reader, const struct replay_options *options,
				struct replay_result *result)
{
	struct machines machines = { .options = options, .result = result };
	bool valid = begin(result, "trace", options->cpus, 0);

	result->reader = reader;
	if (!reader)
		machines_out_of_memory(&machines);
	if (!reader || !valid)
		return result->status;

	translate_trace(reader, &machines, result, options->cpus);
	summarise_trace(&result->input, trace_summary(reader));
	if (trace_error(reader)) {
		result->status = REPLAY_ERROR;
		result->error = *trace_error(reader);
	}
	return result->status;
}

enum replay_status replay_workload(replay_generator generate, void *context,
				   const struct replay_options *options,
				   struct replay_result *result)
{
	struct machines machines = { .options = options, .result = result };

	if (!begin(result, "workload", options->cpus, 1))
		return result->status;

	if (machines_boot(&machines, options->cpus) && !generate(&machines, context))
		machines_out_of_memory(&machines);
	machines_halt(&machines);

	result->input.format = "workload";
	result->input.cpus = options->cpus;
	result->input.tasks = machines.forks;
	if (result->status == REPLAY_OK)
		result->input.span_ns = machines.last_time - machines.first_time;
	return result->status;
}

void replay_release(struct replay_result *result)
{
	trace_close(result->reader);
	result->reader = NULL;
	result->input.trace = NULL;
}
