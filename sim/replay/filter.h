/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Chooses the part of a trace that is counted. The rest is replayed all the
 * same, so that the machines are in the state that the whole trace gives them.
 */
#ifndef SCHEDLAB_FILTER_H
#define SCHEDLAB_FILTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FILTER_MAX_TASKS 1024 /* ids, and as many names */

struct filter_time {
	bool given;
	bool relative; /* to the first event */
	int64_t ns; /* not negative */
};

/* With neither ids nor names, every task is chosen. */
struct filter {
	int32_t pids[FILTER_MAX_TASKS];
	size_t nr_pids;
	const char *comms[FILTER_MAX_TASKS];
	size_t nr_comms;
	struct filter_time from, to;
};

/* Both ends are inside. */
struct time_range {
	int64_t from, to;
};

static inline bool time_is_in(const struct time_range *range, int64_t time)
{
	return time >= range->from && time <= range->to;
}

/* In all of these, a NULL @filter chooses everything. */
struct time_range filter_range(const struct filter *filter, int64_t first_time_ns);

/* Is the thread or its process chosen by id? @tgid may be TRACE_UNKNOWN. */
bool filter_has_id(const struct filter *filter, int32_t tid, int32_t tgid);

bool filter_has_comm(const struct filter *filter, const char *comm);

#endif /* SCHEDLAB_FILTER_H */
