/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One variant's machine, seen from outside its module. The sources in this
 * folder are built twice, with the components of src/ that baseline.txt and new.txt list.
 */
#ifndef SCHEDLAB_VARIANT_H
#define SCHEDLAB_VARIANT_H

#include <env/violation.h>

#include "../replay.h"

#define MACHINE_OUT_OF_MEMORY "OUT-OF-MEMORY"

/* A module may be built from other sources than its loader, but the two must agree on this. */
struct machine_interface {
	const char *names; /* of the counters and the mechanisms, in order */
	size_t sizes[4];
};

#define MACHINE_EVENT_NAME(id, key)	     key " "
#define MACHINE_FEATURE_NAME(id, name, help) name " "
#define MACHINE_INTERFACE                                                                   \
	{                                                                                   \
		.names = ENV_EVENTS(MACHINE_EVENT_NAME) ENV_FEATURES(MACHINE_FEATURE_NAME), \
		.sizes = { sizeof(struct machine), sizeof(struct op),                       \
			   sizeof(struct replay_options), sizeof(struct replay_counts) },   \
	}

/* A call that fails returns false, and then only halt() may follow. */
struct machine {
	struct machine_interface interface;
	bool (*boot)(enum replay_variant variant, uint32_t nr_cpus,
		     const struct replay_options *options);
	bool (*execute)(const struct op *op);
	/* Let every CPU reach @time, and check the whole machine. */
	bool (*finish)(int64_t time);
	/* Why a call failed. */
	const struct env_violation *(*violation)(void);
	/*
	 * Add to @counts and free the machine. Returns how often a task had to be
	 * allowed on a CPU because it ran there.
	 */
	uint64_t (*halt)(struct replay_counts *counts);
};

/* All that a module exports. */
__attribute__((visibility("default"))) extern const struct machine schedlab_machine;

#endif /* SCHEDLAB_VARIANT_H */
