/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One replay, as the JSON object that `sim --json` prints. The table is drawn
 * from that same object, so the two cannot disagree.
 */
#ifndef SCHEDLAB_SIMULATION_H
#define SCHEDLAB_SIMULATION_H

#include <replay.h>
#include <report_json.h>
#include <workload.h>

struct simulation {
	const char *path; /* of the trace, or NULL */
	struct workload_run run; /* otherwise */
	struct replay_options options;
};

struct feature {
	const char *name;
	const char *help;
};

extern const struct feature features[NR_ENV_FEATURES];

/*
 * Returns an enum report_status. Unless that is STATUS_BAD_INPUT, which has been
 * reported, the caller owns @json.
 */
int simulate(const struct simulation *simulation, struct json_object **json);

struct json_object *simulation_json(const struct simulation *simulation,
				    const struct replay_result *result);

/* The compact form has only the main rows, and no assumptions. */
void simulation_print(struct json_object *json);
void simulation_print_compact(struct json_object *json);

#endif /* SCHEDLAB_SIMULATION_H */
