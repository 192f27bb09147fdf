/* SPDX-License-Identifier: GPL-2.0-only */
/* One workload on machines of several sizes. */
#ifndef SCHEDLAB_SWEEP_H
#define SCHEDLAB_SWEEP_H

#include "simulation.h"

struct sweep {
	uint32_t cpus[WORKLOAD_MAX_CPUS];
	size_t count;
};

/* Add the counts in "cpus=8,64,512". Returns false after reporting an error. */
bool sweep_parse(struct sweep *sweep, const char *text);

/* As simulate(). The object has a list, "runs", which a violation ends. */
int sweep_run(const struct sweep *sweep, const struct simulation *simulation,
	      struct json_object **json);
void sweep_print(struct json_object *json);

/* A header, and a line for each run. @json is a sweep's, or that of a single run. */
void sweep_write_csv(FILE *out, struct json_object *json);

#endif /* SCHEDLAB_SWEEP_H */
