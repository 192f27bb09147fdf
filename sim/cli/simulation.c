// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "simulation.h"

#define FEATURE(id, name, help) [FEAT_##id] = { name, help },

const struct feature features[NR_ENV_FEATURES] = { ENV_FEATURES(FEATURE) };

static void show_progress(uint64_t operations)
{
	report_progress("replaying: %" PRIu64 " operations", operations);
}

static void replay(const struct simulation *simulation, struct replay_result *result)
{
	struct replay_options options = simulation->options;
	struct workload_run run = simulation->run;

	options.progress = show_progress;
	if (simulation->path) {
		replay_trace(trace_open(simulation->path), &options, result);
		return;
	}
	replay_workload(workload_generate, &run, &options, result);
	replay_add_note(result, REPLAY_ASSUMPTION, "%s", workload_scheduler_assumption);
	replay_add_note(result, REPLAY_ASSUMPTION, "%s", run.workload->assumption);
}

static int report_replay_error(const struct trace_error *error)
{
	if (!error->file)
		return report_error(error->hint, "%s", error->cause);
	if (!error->line)
		return report_error(error->hint, "%s: %s", error->file, error->cause);
	return report_error(error->hint, "%s:%" PRIu64 ": %s", error->file, error->line,
			    error->cause);
}

int simulate(const struct simulation *simulation, struct json_object **json)
{
	struct replay_result result;
	int status;

	replay(simulation, &result);
	report_progress_end();
	if (result.status == REPLAY_ERROR) {
		status = report_replay_error(&result.error);
	} else {
		*json = simulation_json(simulation, &result);
		status = result.status == REPLAY_VIOLATION ? STATUS_FAILED : STATUS_OK;
	}
	replay_release(&result);
	return status;
}
