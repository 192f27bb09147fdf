/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs the variants in step, and records how that ends in the result. */
#ifndef SCHEDLAB_MACHINES_H
#define SCHEDLAB_MACHINES_H

#include "machine/variant.h"

/* Starts zeroed, but for @options and @result. */
struct machines {
	const struct replay_options *options;
	struct replay_result *result;
	const struct machine *booted[NR_REPLAY_MACHINES];
	uint64_t line; /* of the last operation */
	int64_t first_time, last_time;
	uint32_t forks;
	uint64_t widened_affinities;
};

/* As replay_load_machine() has set them. */
extern const struct machine *loaded_machines[NR_REPLAY_MACHINES];

/* Where the replay is, for a signal handler that must tell whose code crashed or hangs. */
struct machine_call {
	bool running;
	enum replay_variant variant;
	uint64_t operation, line;
};

extern volatile struct machine_call machine_call;

/* Counts add up over several boots. Returns machines_running(). */
bool machines_boot(struct machines *machines, uint32_t nr_cpus);
void machines_halt(struct machines *machines);

static inline bool machines_running(const struct machines *machines)
{
	return machines->result->status == REPLAY_OK;
}

/* These end the replay with an error. */
void machines_out_of_memory(struct machines *machines);
void machines_refuse(struct machines *machines, uint64_t line, const char *what, uint32_t limit);

#endif /* SCHEDLAB_MACHINES_H */
