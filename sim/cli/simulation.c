// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include "simulation.h"

#define OF_CID(id, name, help)	 [FEAT_##id] = { name, help, REPLAY_CID },
#define OF_TIMER(id, name, help) [FEAT_##id] = { name, help, REPLAY_TIMER },
#define OF_TLB(id, name, help)	 [FEAT_##id] = { name, help, REPLAY_TLB },
#define ALL_FEATURES		 CID_FEATURES(OF_CID) TIMER_FEATURES(OF_TIMER) TLB_FEATURES(OF_TLB)

const struct feature features[NR_ENV_FEATURES] = { ALL_FEATURES };

static void show_progress(uint64_t operations)
{
	report_progress("replaying: %" PRIu64 " operations", operations);
}

static void replay(const struct simulation *simulation, struct rtapp_run *rtapp_run,
		   struct replay_result *result)
{
	struct replay_options options = simulation->options;
	struct workload_run run = simulation->run;

	options.progress = show_progress;
	if (simulation->rtapp) {
		simulation_replay_rtapp(simulation, &options, rtapp_run, result);
		return;
	}
	if (simulation->path) {
		replay_trace(simulation->reader ?: trace_open(simulation->path), &options, result);
		return;
	}
	replay_workload(workload_generate, &run, &options, result);
	replay_add_note(result, REPLAY_ASSUMPTION, "%s", workload_scheduler_assumption);
	replay_add_note(result, REPLAY_ASSUMPTION, "%s", run.workload->assumption);
}

int simulation_error(const struct trace_error *error)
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
	struct rtapp_run rtapp_run = { 0 };
	struct replay_result result;
	int status;

	replay(simulation, &rtapp_run, &result);
	report_progress_end();
	if (result.status == REPLAY_ERROR) {
		status = simulation_error(&result.error);
	} else {
		*json = simulation_json(simulation, &result);
		if (simulation->rtapp)
			simulation_json_add_rtapp(*json, &rtapp_run);
		status = result.status == REPLAY_VIOLATION ? STATUS_FAILED : STATUS_OK;
	}
	if (simulation->reader)
		result.reader = NULL;
	replay_release(&result);
	free(rtapp_run.threads);
	return status;
}
