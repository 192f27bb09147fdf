// SPDX-License-Identifier: GPL-2.0-only
/*
 * Run any program as one sample: its time, or the hardware's events in it and in its children.
 */
#define _GNU_SOURCE
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/experiment.h"

#define SYNOPSIS "time|events PROGRAM [ARGUMENT...]"

static struct {
	const char *name;
	enum perf_hw_id id;
	int fd;
} events[] = {
	{ "cycles", PERF_COUNT_HW_CPU_CYCLES, -1 },
	{ "instructions", PERF_COUNT_HW_INSTRUCTIONS, -1 },
	{ "branch_misses", PERF_COUNT_HW_BRANCH_MISSES, -1 },
	{ "cache_misses", PERF_COUNT_HW_CACHE_MISSES, -1 },
};

/* They stay off in this process, and start in the child with its exec. */
static void open_events(void)
{
	bool any = false;

	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		struct perf_event_attr attributes = {
			.type = PERF_TYPE_HARDWARE,
			.size = sizeof(attributes),
			.config = events[i].id,
			.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
				       PERF_FORMAT_TOTAL_TIME_RUNNING,
			.disabled = 1,
			.inherit = 1,
			.enable_on_exec = 1,
		};

		events[i].fd = syscall(SYS_perf_event_open, &attributes, 0, -1, -1,
				       PERF_FLAG_FD_CLOEXEC);
		any |= events[i].fd >= 0;
	}
	if (!any)
		skip("there are no hardware counters, or counting in the kernel needs root");
}

/* One that shared a counter, or that only some cores have, would be a guess. It is left out. */
static void print_events(void)
{
	bool any = false;

	for (int i = 0; i < ARRAY_SIZE(events); i++) {
		struct {
			unsigned long long count, enabled, running;
		} value;

		if (events[i].fd < 0)
			continue;
		need(read(events[i].fd, &value, sizeof(value)) == sizeof(value), "read a counter");
		if (!value.count || value.running < value.enabled)
			continue;
		printf(", \"%s\": %llu", events[i].name, value.count);
		any = true;
	}
	if (!any)
		skip("no hardware counter ran for the whole time");
}

int main(int argc, char **argv)
{
	long long start;
	bool counting;
	int code;

	if (argc < 3 || (strcmp(argv[1], "time") != 0 && strcmp(argv[1], "events") != 0))
		usage(SYNOPSIS);
	counting = !strcmp(argv[1], "events");
	if (counting)
		open_events();

	start = now(CLOCK_MONOTONIC);
	code = run_program(argv + 2);
	if (code) {
		/* Not the code itself, which could read as a skip. */
		fprintf(stderr, "exit code %d\n", code);
		return 1;
	}
	/* The program's last line may lack its end. */
	printf("\n{\"elapsed_ns\": %lld", (long long)now(CLOCK_MONOTONIC) - start);
	if (counting)
		print_events();
	puts("}");
	return 0;
}
