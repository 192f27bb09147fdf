/* SPDX-License-Identifier: GPL-2.0-only */
/* What a bundled capture does to each CPU's timer queue. */
#ifndef SCHEDLAB_BENCH_QUEUE_CAPTURE_H
#define SCHEDLAB_BENCH_QUEUE_CAPTURE_H

#include "../harness/loop.h"

enum capture_op_type {
	CAPTURE_ADD,
	CAPTURE_DEL,
	CAPTURE_MODIFY,
};

struct capture_op {
	int64_t expires;
	uint32_t timer;
	uint16_t cpu;
	uint16_t type;
};

/* The operations leave every queue empty, so they can be repeated. */
struct capture {
	const struct capture_op *ops;
	size_t nr_ops;
	unsigned int nr_cpus, nr_timers;
};

/* In the file that capture.c prints. */
extern const struct capture capture;

#endif /* SCHEDLAB_BENCH_QUEUE_CAPTURE_H */
