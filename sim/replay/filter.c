// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include <scan.h>

#include "filter.h"

static int64_t resolve(const struct filter_time *time, int64_t first_time_ns, int64_t otherwise)
{
	int64_t ns;

	if (!time->given)
		return otherwise;
	if (__builtin_add_overflow(time->ns, time->relative ? first_time_ns : 0, &ns))
		return INT64_MAX;
	return ns;
}

struct time_range filter_range(const struct filter *filter, int64_t first_time_ns)
{
	if (!filter)
		return (struct time_range){ 0, INT64_MAX };
	return (struct time_range){ resolve(&filter->from, first_time_ns, 0),
				    resolve(&filter->to, first_time_ns, INT64_MAX) };
}

bool filter_has_id(const struct filter *filter, int32_t tid, int32_t tgid)
{
	if (!filter || (!filter->nr_pids && !filter->nr_comms))
		return true;
	for (size_t i = 0; tid && i < filter->nr_pids; i++) {
		if (filter->pids[i] == tid || filter->pids[i] == tgid)
			return true;
	}
	return false;
}

/* A user knows a program by its whole name, of which the kernel keeps only the start. */
bool filter_has_comm(const struct filter *filter, const char *comm)
{
	for (size_t i = 0; filter && i < filter->nr_comms; i++) {
		if (strncmp(filter->comms[i], comm, COMM_MAX) == 0)
			return true;
	}
	return false;
}
