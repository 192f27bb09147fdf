// SPDX-License-Identifier: GPL-2.0-only
#include <perfetto.h>
#include <report_file.h>
#include <op_log.h>

#include "figures.h"
#include "pictures.h"

/* The counts without each mechanism that was on, and had any events to act on. */
static int add_mechanisms(struct json_object *json, FILE *op_log, uint64_t features_off)
{
	struct json_object *mechanisms = report_json_object(json, "mechanisms");
	bool events[NR_REPLAY_SUBSYSTEMS];

	if (!report_scratch_is_whole(op_log))
		return STATUS_BAD_INPUT;
	for (int i = 0; i < NR_REPLAY_SUBSYSTEMS; i++)
		events[i] = has_events(json, &sections[i]);

	for (int i = 0; i < NR_ENV_FEATURES; i++) {
		struct replay_counts counts;

		if (features_off >> i & 1 || !events[features[i].subsystem])
			continue;
		report_progress("replaying without %s (%d of %d)", features[i].name, i + 1,
				NR_ENV_FEATURES);
		if (!op_log_replay(op_log, features_off | UINT64_C(1) << i, &counts))
			return report_error("To see why, run with --without in place of --html.",
					    "the replay without %s failed", features[i].name);
		simulation_json_add_counts(report_json_object(mechanisms, features[i].name),
					   &counts, events);
	}
	return STATUS_OK;
}

static int record(struct simulation *simulation, FILE *perfetto_out, struct sketch *sketch,
		  struct json_object **json)
{
	struct perfetto perfetto;
	int status;

	if (perfetto_out)
		perfetto_begin(&perfetto, perfetto_out);
	simulation->options.observer = timeline_new(perfetto_out ? &perfetto : NULL, sketch);
	status = simulate(simulation, json);
	timeline_free(simulation->options.observer);
	if (perfetto_out)
		perfetto_end(&perfetto);
	return status;
}

int simulate_with_pictures(const struct simulation *simulation, FILE *html, FILE *perfetto,
			   struct json_object **json)
{
	struct simulation observed = *simulation;
	struct sketch *sketch;
	FILE *op_log;
	int status;

	if (!html)
		return record(&observed, perfetto, NULL, json);
	op_log = observed.options.op_log = report_scratch_file();
	if (!op_log)
		return STATUS_BAD_INPUT;

	sketch = sketch_new();
	status = record(&observed, perfetto, sketch, json);
	if (status == STATUS_OK) {
		status = add_mechanisms(*json, op_log, simulation->options.features_off);
		if (status)
			json_object_put(*json);
	}
	if (status != STATUS_BAD_INPUT)
		page_write(html, *json, sketch);
	sketch_free(sketch);
	fclose(op_log);
	return status;
}
