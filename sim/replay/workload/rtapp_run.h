/* SPDX-License-Identifier: GPL-2.0-only */
/* An rt-app workload, as one process on the scheduler of the built-in workloads. */
#ifndef SCHEDLAB_RTAPP_RUN_H
#define SCHEDLAB_RTAPP_RUN_H

#include <rtapp.h>

#include "workload.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RTAPP_MAX_EVENTS	500000000 /* the threads' steps and the machines' operations */
#define RTAPP_MAX_INSTANT_STEPS 100000 /* of one thread, while no time passes */

struct rtapp_thread_result {
	const struct rtapp_task *task;
	uint64_t passes; /* through its phases, one that was cut short included */
	int64_t run_ns; /* on a CPU, without the kernel's part */
};

struct rtapp_run {
	const struct rtapp *rtapp;
	uint32_t cpus;
	uint64_t seed;
	int64_t duration_ns; /* or RTAPP_FOREVER */
	uint64_t max_events;

	/* The results start zeroed. If @error has a hint, the others mean nothing. */
	struct trace_error error;
	struct rtapp_thread_result *threads; /* in order of creation; the caller frees them */
	uint32_t nr_threads;
	uint32_t missing_cpu_line; /* of the first "cpus" that names one beyond the machine */
	uint32_t shared_timer_line; /* of the first timer that a second thread used */
	char standstill[256]; /* who waits for what, if nothing could run before the end */
};

extern const char rtapp_assumption[];

/* A replay_generator, whose context is a struct rtapp_run. */
bool rtapp_generate(struct machines *machines, void *context);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_RTAPP_RUN_H */
