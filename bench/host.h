/* SPDX-License-Identifier: GPL-2.0-only */
/* The machine that runs the benchmarks, and pinning to its CPUs. */
#ifndef SCHEDLAB_BENCH_HOST_H
#define SCHEDLAB_BENCH_HOST_H

#include <pthread.h>
#include <stdbool.h>

#include <hwloc.h>

#define MAX_PINS 2

struct host {
	hwloc_topology_t topology;
	const char *cpu_model;
	unsigned int nr_cpus;
	unsigned int pins[MAX_PINS]; /* the kernel's numbers: the timed thread, then the target */
	unsigned int nr_pins;
	double load; /* the one-minute average at the start, or -1 */
};

/*
 * Take the CPUs from @pin, the value of --pin, or choose them if it is NULL, and
 * pin the calling thread. Returns false after reporting an error. host_close()
 * must follow either way.
 */
bool host_open(struct host *host, const char *pin);
void host_close(struct host *host);

/* Returns false after reporting an error. */
bool host_pin(const struct host *host, pthread_t thread, unsigned int cpu);

#endif /* SCHEDLAB_BENCH_HOST_H */
