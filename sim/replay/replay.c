// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include <trace_fail.h>

#include "translator.h"

const struct replay_premise_name replay_premises[NR_REPLAY_PREMISES] = {
	[REPLAY_OWN_MM] = { "own-mm",
			    "a task with no TGID or clone flags is a process of its own" },
	[REPLAY_COMPLETE] = { "complete",
			      "the trace has no gaps, and lacks no CPU, fork or migration" },
	[REPLAY_NANOSECONDS] = { "nanoseconds", "timestamps with no unit are nanoseconds" },
};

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
	for (int v = 0; v < NR_REPLAY_MACHINES; v++)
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

static void fail_unchosen(struct replay_result *result, const struct trace_summary *trace)
{
	result->status = REPLAY_ERROR;
	trace_fail(&result->error, 0, "For the tasks' ids and names, see input.names in --json.",
		   "no event passes the filter; the trace runs from %.6f to %.6f s",
		   (double)trace->first_time_ns / 1e9, (double)trace->last_time_ns / 1e9);
}

enum replay_status replay_trace(struct trace_reader *reader, const struct replay_options *options,
				struct replay_result *result)
{
	struct machines machines = { .options = options, .result = result };
	bool valid = begin(result, "trace", options->cpus, 0);

	result->reader = reader;
	if (options->run_times)
		result->input.run_times = run_times_new(options->filter);
	if (!reader || (options->run_times && !result->input.run_times))
		machines_out_of_memory(&machines);
	if (!valid || !machines_running(&machines))
		return result->status;
	result->error.file = trace_name(reader);

	translate_trace(reader, &machines, result, options->cpus);
	summarise_trace(&result->input, trace_summary(reader));
	if (trace_error(reader)) {
		result->status = REPLAY_ERROR;
		result->error = *trace_error(reader);
	} else if (options->filter && !result->input.chosen_events && machines_running(&machines)) {
		fail_unchosen(result, trace_summary(reader));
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
	run_times_free(result->input.run_times);
	result->input.run_times = NULL;
	result->reader = NULL;
	result->input.trace = NULL;
}
