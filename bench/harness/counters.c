// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <linux/perf_event.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "counters.h"

const char *const counter_names[NR_COUNTERS] = {
	[COUNTER_CYCLES] = "cycles",
	[COUNTER_INSTRUCTIONS] = "instructions",
	[COUNTER_BRANCH_MISSES] = "branch_misses",
	[COUNTER_CACHE_MISSES] = "cache_misses",
};

static const uint64_t events[NR_COUNTERS] = {
	[COUNTER_CYCLES] = PERF_COUNT_HW_CPU_CYCLES,
	[COUNTER_INSTRUCTIONS] = PERF_COUNT_HW_INSTRUCTIONS,
	[COUNTER_BRANCH_MISSES] = PERF_COUNT_HW_BRANCH_MISSES,
	[COUNTER_CACHE_MISSES] = PERF_COUNT_HW_CACHE_MISSES,
};

/* As read_format lays it out. */
struct reading {
	uint64_t count, enabled_ns, running_ns;
};

static struct counter_state {
	bool is_open, is_started;
	int fd;
	struct reading start;
} counters[NR_COUNTERS];

static int open_event(uint64_t event)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = event,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = true,
		.exclude_hv = true,
	};

	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

const char *counters_open(unsigned int pmu)
{
	bool any = false;

	for (enum counter i = 0; i < NR_COUNTERS; i++) {
		counters[i].fd = open_event((uint64_t)pmu << PERF_PMU_TYPE_SHIFT | events[i]);
		counters[i].is_open = counters[i].fd >= 0;
		any |= counters[i].is_open;
	}
	if (any)
		return NULL;
	if (errno == EACCES || errno == EPERM)
		return "they are forbidden; see kernel.perf_event_paranoid";
	return "this machine offers none";
}

static bool read_counter(const struct counter_state *counter, struct reading *reading)
{
	return counter->is_open && read(counter->fd, reading, sizeof(*reading)) == sizeof(*reading);
}

void counters_start(void)
{
	for (enum counter i = 0; i < NR_COUNTERS; i++)
		counters[i].is_started = read_counter(&counters[i], &counters[i].start);
}

static double count_since_start(const struct counter_state *counter)
{
	const struct reading *start = &counter->start;
	struct reading end;

	if (!counter->is_started || !read_counter(counter, &end))
		return NAN;
	/* With too few counters the kernel takes turns. Scaling the count up would be a guess. */
	if (end.running_ns - start->running_ns != end.enabled_ns - start->enabled_ns)
		return NAN;
	return (double)(end.count - start->count);
}

void counters_stop(double counts[NR_COUNTERS])
{
	for (enum counter i = 0; i < NR_COUNTERS; i++)
		counts[i] = count_since_start(&counters[i]);
}
