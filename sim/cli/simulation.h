/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One replay, as the JSON object that `sim --json` prints. The table is drawn
 * from that same object, so the two cannot disagree.
 */
#ifndef SCHEDLAB_SIMULATION_H
#define SCHEDLAB_SIMULATION_H

#include <replay.h>
#include <report_json.h>
#include <report_table.h>
#include <rtapp_run.h>

struct simulation {
	const char *path; /* of a trace or an rt-app workload, or NULL */
	struct trace_reader *reader; /* if that is open already; it stays the caller's */
	const struct rtapp *rtapp; /* or NULL */
	int64_t duration_ns; /* in place of its own, unless 0 */
	struct workload_run run; /* an rt-app workload uses the CPUs and the seed */
	struct replay_options options;
};

struct feature {
	const char *name;
	const char *help;
	enum replay_subsystem subsystem;
};

extern const struct feature features[NR_ENV_FEATURES];

/*
 * Returns an enum report_status. Unless that is STATUS_BAD_INPUT, which has been
 * reported, the caller owns @json.
 */
int simulate(const struct simulation *simulation, struct json_object **json);

/* Report @error, and return STATUS_BAD_INPUT. */
int simulation_error(const struct trace_error *error);

struct json_object *simulation_json(const struct simulation *simulation,
				    const struct replay_result *result);
void simulation_json_add_counts(struct json_object *json, const struct replay_counts *counts,
				const bool *has_events);

/* simulation_rtapp.c. The first returns an enum report_status; release @rtapp whatever that is. */
int simulation_read_rtapp(const struct simulation *simulation, struct rtapp *rtapp);
int simulation_refuse_remark(const struct simulation *simulation); /* the first, for --strict */
void simulation_replay_rtapp(const struct simulation *simulation,
			     const struct replay_options *options, struct rtapp_run *run,
			     struct replay_result *result);
void simulation_json_add_rtapp(struct json_object *json, const struct rtapp_run *run);

/* The compact form has only the main rows, and no assumptions. */
void simulation_print(struct json_object *json);
void simulation_print_compact(struct json_object *json);

/* Parts of the full form, for a sweep. A figure is three cells: old, new and their ratio. */
struct figure;
struct section;
void simulation_print_heading(struct json_object *json);
void simulation_add_figure(struct report_table *table, struct json_object *json,
			   const struct section *section, const struct figure *figure);
void simulation_print_notes(struct json_object *json, struct json_object *notices);

#endif /* SCHEDLAB_SIMULATION_H */
