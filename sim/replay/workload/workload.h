/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The built-in workloads. Each is a few programs on one small scheduler, and
 * comes out as a stream of operations that depends on nothing but the workload,
 * the CPU count and the seed.
 */
#ifndef SCHEDLAB_WORKLOAD_H
#define SCHEDLAB_WORKLOAD_H

#ifdef __cplusplus
extern "C" {
#endif

#include "op.h"

#define WORKLOAD_MAX_CPUS 1024

struct task;
struct world;

struct workload {
	const char *name;
	const char *summary;
	const char *assumption; /* whole sentences */
	uint32_t (*max_tasks)(uint32_t cpus); /* alive at once */
	void (*main)(struct world *world, struct task *self);
};

/* Ends with NULL. */
extern const struct workload *const workloads[];

/* What every workload's result rests on, beside its own assumption. */
extern const char workload_scheduler_assumption[];

struct workload_run {
	const struct workload *workload;
	uint32_t cpus; /* 1..WORKLOAD_MAX_CPUS */
	uint64_t seed;
};

/* A replay_generator, whose context is a struct workload_run. */
bool workload_generate(struct machines *machines, void *context);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_WORKLOAD_H */
