/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notices disorder that began too late for the line sorter. trace_pipe gives a
 * single event early or late whenever a CPU stalls, and that is harmless. So the
 * order counts as lost only when several events in a row are earlier than all
 * of a whole block of those before them.
 */
#ifndef SCHEDLAB_ORDER_WATCH_H
#define SCHEDLAB_ORDER_WATCH_H

#include <sys/param.h>

#include "trace_event.h"

#define ORDER_BLOCK_EVENTS 32
#define ORDER_LATE_EVENTS  4

/* Starts zeroed. */
struct order_watch {
	int64_t floor_ns; /* the earliest time of the last whole block */
	int64_t block_ns; /* and of this one */
	unsigned int in_block, late;
	int64_t times[TRACE_MAX_CPUS];
};

/* Returns false once the order is lost. */
static inline bool order_watch_event(struct order_watch *watch, uint32_t cpu, int64_t time_ns)
{
	/* A CPU's own time steps back where another recording begins. */
	if (watch->times[cpu] - time_ns >= TRACE_REWIND_NS)
		watch->floor_ns = watch->in_block = 0;
	watch->times[cpu] = time_ns;

	if (time_ns < watch->floor_ns)
		return ++watch->late < ORDER_LATE_EVENTS;
	watch->late = 0;
	watch->block_ns = watch->in_block++ ? MIN(watch->block_ns, time_ns) : time_ns;
	if (watch->in_block == ORDER_BLOCK_EVENTS) {
		watch->floor_ns = watch->block_ns;
		watch->in_block = 0;
	}
	return true;
}

#endif /* SCHEDLAB_ORDER_WATCH_H */
