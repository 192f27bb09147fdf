// SPDX-License-Identifier: GPL-2.0-only
/*
 * How late a sleeper wakes on a CPU where another process unmaps memory without pause. That
 * process has a thread on every other CPU, so each of its flushes waits for them all.
 *
 * The sleeper is a real-time task if the user may have one.
 */
#define _GNU_SOURCE
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "../guest/lib/timers.h"
#include "lib/experiment.h"

#define SYNOPSIS "MILLISECONDS"
#define PERIOD	 (200 * USEC)
#define PAGES	 16

static void *map(size_t size, int sharing)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    sharing | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	need(memory != MAP_FAILED, "mmap");
	return memory;
}

static _Noreturn void storm(int ready, atomic_long *unmaps)
{
	size_t size = (size_t)PAGES * getpagesize();

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	start_spinners(INT_MAX);
	need(write(ready, "", 1) == 1, "write to a pipe");
	for (;;) {
		need(!munmap(map(size, MAP_PRIVATE), size), "munmap");
		++*unmaps;
	}
}

static pid_t start_storm(atomic_long *unmaps)
{
	int ready[2];
	pid_t pid;
	char byte;

	need(!pipe(ready), "pipe");
	pid = fork();
	need(pid >= 0, "fork");
	if (!pid)
		storm(ready[1], unmaps);
	close(ready[1]);
	/* Otherwise it has failed or skipped, and said why. */
	if (read(ready[0], &byte, 1) != 1)
		exit(wait_for_child(pid));
	return pid;
}

int main(int argc, char **argv)
{
	atomic_long *unmaps = map(sizeof(*unmaps), MAP_SHARED);
	int64_t duration, end, *lateness;
	struct spread spread;
	size_t wakeups = 0;
	bool realtime;
	pid_t pid;

	if (argc != 2)
		usage(SYNOPSIS);
	duration = number_argument(argv[1], SYNOPSIS) * MSEC;
	pid = start_storm(unmaps);
	lateness = map((duration / PERIOD + 1) * sizeof(*lateness), MAP_PRIVATE);
	pin(last_cpu());
	prctl(PR_SET_TIMERSLACK, 1);
	realtime = !sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });

	*unmaps = 0;
	end = now(CLOCK_MONOTONIC) + duration;
	do {
		lateness[wakeups++] = sleep_until(now(CLOCK_MONOTONIC) + PERIOD);
	} while (now(CLOCK_MONOTONIC) < end);
	kill(pid, SIGKILL);
	if (wait_for_child(pid) != 128 + SIGKILL)
		fail("the storm ended early");

	spread = spread_of(lateness, wakeups);
	printf("{\"realtime\": %d, \"unmaps\": %ld, \"wakeups\": %zu, ", realtime, (long)*unmaps,
	       wakeups);
	printf("\"median_ns\": %lld, \"p99_ns\": %lld, \"longest_ns\": %lld}\n", spread.median,
	       spread.p99, spread.longest);
	return 0;
}
