/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Whoever draws a replay is shown the machines' state as it changes. A report may
 * repeat the last one. Tasks have the numbers of op.h, and times are the operations'.
 */
#ifndef SCHEDLAB_OBSERVER_H
#define SCHEDLAB_OBSERVER_H

#include "replay.h"

#define NOT_ARMED (-1)

/* An ID's owner is nobody, a task by its number, or a CPU. */
#define OWNER_NONE     0
#define OWNER_IS_CPU   (UINT32_C(1) << 31)
#define OWNER_CPU(cpu) (OWNER_IS_CPU | (cpu))

struct seen_cpu {
	enum replay_variant variant;
	int64_t time;
	uint32_t cpu;
	uint32_t task;
	int64_t armed_for; /* its timer device; or NOT_ARMED */
	uint64_t device_writes; /* of all CPUs, since the boot */
};

struct seen_process {
	enum replay_variant variant;
	int64_t time;
	uint64_t id; /* the same in both variants, and not used again until the next boot */
	uint32_t nr_threads; /* 0 in the last report */
	uint32_t a_thread;
	bool cpus_own_ids;
	const uint32_t *owners; /* by ID */
	uint32_t nr_owners; /* no higher ID has one */
};

struct replay_observer {
	/* There can be several pairs of these. Tasks and processes end with their machine. */
	void (*boot)(struct replay_observer *observer, uint32_t nr_cpus);
	void (*halt)(struct replay_observer *observer);
	void (*fork)(struct replay_observer *observer, const struct op_fork *fork);
	/* What a trace calls a task. @comm is NULL if only the id is known. */
	void (*name)(struct replay_observer *observer, uint32_t task, int32_t tid,
		     const char *comm);
	void (*cpu)(struct replay_observer *observer, const struct seen_cpu *seen);
	void (*process)(struct replay_observer *observer, const struct seen_process *seen);
};

#endif /* SCHEDLAB_OBSERVER_H */
