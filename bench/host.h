/* SPDX-License-Identifier: GPL-2.0-only */
/* The topology of the machine that runs the benchmarks, and pinning to its CPUs. */
#ifndef SCHEDLAB_BENCH_HOST_H
#define SCHEDLAB_BENCH_HOST_H

#include <pthread.h>
#include <stdbool.h>

#include <hwloc.h>

/* What two CPUs have in common, nearest first. */
enum distance {
	SAME_CORE,
	SHARED_CACHE,
	SAME_PACKAGE,
	OTHER_PACKAGE,
	NR_DISTANCES,
};

extern const char *const distance_names[NR_DISTANCES];

/* The CPU of a benchmark's second thread. */
struct partner {
	unsigned int cpu;
	enum distance distance;
};

/* CPUs go by the kernel's numbers. */
struct host {
	hwloc_topology_t topology;
	const char *cpu_model;
	unsigned int nr_cpus;
	unsigned int nr_usable_cores;
	unsigned int cpu; /* of the timed thread */
	struct partner partners[NR_DISTANCES]; /* at most one at each distance */
	unsigned int nr_partners;
};

/*
 * Take the CPUs from @pin, the value of --pin, or choose them if it is NULL.
 * Returns false after reporting an error. host_close() must follow either way.
 */
bool host_open(struct host *host, const char *pin);
void host_close(struct host *host);

/* Returns false after reporting an error. */
bool host_pin(const struct host *host, pthread_t thread, unsigned int cpu);

#endif /* SCHEDLAB_BENCH_HOST_H */
