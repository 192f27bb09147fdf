// SPDX-License-Identifier: GPL-2.0-only
/* What sim does differently for an rt-app workload. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <trace_fail.h>

#include "figures.h"
#include "simulation.h"

#define READ_CHUNK 65536

/* Reads a little past the limit, which rtapp_parse() then refuses. */
static char *read_text(struct trace_reader *reader, size_t *length)
{
	char *text = NULL;
	ssize_t got;

	*length = 0;
	do {
		text = report_need(realloc(text, *length + READ_CHUNK + 1));
		got = trace_read_bytes(reader, text + *length, READ_CHUNK);
		if (got < 0) {
			free(text);
			return NULL;
		}
		*length += got;
	} while (got && *length <= RTAPP_MAX_BYTES);
	text[*length] = '\0';
	return text;
}

static const char *file_name(const struct simulation *simulation)
{
	return strcmp(simulation->path, "-") != 0 ? simulation->path : "<stdin>";
}

int simulation_read_rtapp(const struct simulation *simulation, struct rtapp *rtapp)
{
	struct trace_error error = { .file = file_name(simulation) };
	size_t length;
	char *text = read_text(simulation->reader, &length);

	if (!text)
		return simulation_error(trace_error(simulation->reader));
	if (!rtapp_parse(rtapp, text, length, &error))
		return simulation_error(&error);
	return STATUS_OK;
}

int simulation_refuse_remark(const struct simulation *simulation)
{
	const struct rtapp_remark *remark = simulation->rtapp->remarks;

	return report_error("Leave out --strict to simulate the rest.", "%s:%u: \"%s\" %s",
			    file_name(simulation), remark->line, remark->key, remark->reason);
}

void simulation_replay_rtapp(const struct simulation *simulation,
			     const struct replay_options *options, struct rtapp_run *run,
			     struct replay_result *result)
{
	*run = (struct rtapp_run){
		.rtapp = simulation->rtapp,
		.cpus = simulation->run.cpus,
		.seed = simulation->run.seed,
		.duration_ns = simulation->duration_ns ?: simulation->rtapp->duration_ns,
		.max_events = RTAPP_MAX_EVENTS,
	};
	replay_workload(rtapp_generate, run, options, result);
	if (trace_failed(&run->error)) {
		result->status = REPLAY_ERROR;
		result->error = run->error;
	}
	result->error.file = file_name(simulation);
	result->input.format = "rt-app";
	result->input.tasks = run->nr_threads;

	replay_add_note(result, REPLAY_ASSUMPTION, "%s", workload_scheduler_assumption);
	replay_add_note(result, REPLAY_ASSUMPTION, "%s", rtapp_assumption);
	if (run->shared_timer_line)
		replay_add_note(
			result, REPLAY_ASSUMPTION,
			"Several threads share the timer in line %u, since its ref does not "
			"begin with \"unique\". Each use moves it on by a period.",
			run->shared_timer_line);
	if (run->missing_cpu_line)
		replay_add_note(
			result, REPLAY_NOTICE,
			"Line %u: \"cpus\" names a CPU beyond the machine's %u. A thread keeps "
			"its other CPUs, or gets them all if it has none.",
			run->missing_cpu_line, run->cpus);
}

static void add_events(struct json_object *input, const struct rtapp *rtapp)
{
	struct json_object *events = report_json_object(input, "events");
	uint64_t total = 0;

	for (size_t i = 0; i < RTAPP_NR_EVENT_NAMES; i++) {
		if (rtapp->events[i].count)
			report_json_count(events, rtapp->events[i].name, rtapp->events[i].count);
		total += rtapp->events[i].count;
	}
	report_json_count(input, "total_events", total);
}

static void add_threads(struct json_object *input, const struct rtapp_run *run)
{
	struct json_object *run_ns = report_json_object(input, "run_ns");
	struct json_object *threads = report_json_array(input, "threads");

	for (uint32_t i = 0; i < run->nr_threads; i++) {
		struct json_object *thread = report_json_object(threads, NULL);
		char id[16];

		snprintf(id, sizeof(id), "%" PRIu32, i + 1);
		report_json_count(run_ns, id, run->threads[i].run_ns);
		report_json_count(thread, "id", i + 1);
		report_json_string(thread, "name", run->threads[i].task->name);
		report_json_count(thread, "passes", run->threads[i].passes);
		report_json_count(thread, "run_ns", run->threads[i].run_ns);
	}
}

static void add_file(struct json_object *json, const struct rtapp *rtapp)
{
	report_json_count(json, "tasks", rtapp->nr_tasks);
	report_json_count(json, "run_us", rtapp->run_us);
	report_json_count(json, "runtime_us", rtapp->runtime_us);
	if (rtapp->duration_ns == RTAPP_FOREVER)
		report_json_add(json, "duration_ns", NULL);
	else
		report_json_count(json, "duration_ns", rtapp->duration_ns);
}

static void add_notice(struct json_object *notices, char *text)
{
	report_json_string(notices, NULL, text);
	free(text);
}

/* These hold the user's words, and may be too many for a result's notes. */
static void add_notices(struct json_object *notices, const struct rtapp_run *run)
{
	for (const struct rtapp_remark *remark = run->rtapp->remarks; remark;
	     remark = remark->next) {
		char more[32] = "";

		if (remark->count > 1)
			snprintf(more, sizeof(more), " and %u more", remark->count - 1);
		add_notice(notices, report_format("Line %u%s: \"%s\" %s.", remark->line, more,
						  remark->key, remark->reason));
	}
	if (*run->standstill)
		add_notice(notices, report_format("The workload is deadlocked or out of work: %s.",
						  run->standstill));
}

void simulation_json_add_rtapp(struct json_object *json, const struct rtapp_run *run)
{
	struct json_object *input = get(json, "input");

	add_events(input, run->rtapp);
	add_threads(input, run);
	add_file(report_json_object(input, "rt_app"), run->rtapp);
	add_notices(get(json, "notices"), run);
}
