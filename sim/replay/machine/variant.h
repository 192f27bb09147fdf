/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One variant's machine, seen from outside its module. The sources in this
 * folder are built twice: with Linux 6.12's algorithms, and with the new ones.
 */
#ifndef SCHEDLAB_VARIANT_H
#define SCHEDLAB_VARIANT_H

#include <env/violation.h>

#include "../replay.h"

#define MACHINE_OUT_OF_MEMORY "OUT-OF-MEMORY"

/* A call that fails returns false, and then only halt() may follow. */
struct machine {
	bool (*boot)(uint32_t nr_cpus, const struct replay_options *options);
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

__attribute__((visibility("default"))) const struct machine *schedlab_baseline_machine(void);
__attribute__((visibility("default"))) const struct machine *schedlab_new_machine(void);

#endif /* SCHEDLAB_VARIANT_H */
