/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TEST_QUEUE_DRIVER_H
#define TEST_QUEUE_DRIVER_H

#include <choices.h>

#define QUEUE_DRIVER_MAX_TIMERS 512

struct queue_tally {
	unsigned int kept_in_place, moved;
};

/*
 * Add, delete and change timers in a linked queue, a plain one and a sorted
 * array. It stops after @steps, when the choices run out, or at the first
 * difference, which it reports with env_violation().
 */
struct queue_tally drive_queues(struct choices *choices, unsigned int nr_timers,
				unsigned int steps);

#endif /* TEST_QUEUE_DRIVER_H */
