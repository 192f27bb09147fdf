// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two processes on one CPU pass a byte to and fro. Each hand-over is a write, a switch of the mm
 * and a read.
 *
 * With "ibpb" they ask to be shielded from each other's indirect branches, so that the kernel
 * flushes the predictor on each switch. A kernel with time-switch.patch also says how long its
 * finish_task_switch() took meanwhile.
 */
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

#include "../guest/lib/pipes.h"
#include "lib/experiment.h"

#define SYNOPSIS      "plain|ibpb ROUND_TRIPS [CPU]"
#define SWITCH_TIME   "/proc/switch_time"
#define WARM_UP_TRIPS 500

struct switch_time {
	unsigned long long switches, tail, empty;
};

static void choose_mitigation(bool wanted)
{
	int state = prctl(PR_GET_SPECULATION_CTRL, PR_SPEC_INDIRECT_BRANCH, 0, 0, 0);
	bool on = state > 0 && (state & (PR_SPEC_DISABLE | PR_SPEC_FORCE_DISABLE));

	if (on == wanted)
		return;
	if (prctl(PR_SET_SPECULATION_CTRL, PR_SPEC_INDIRECT_BRANCH,
		  wanted ? PR_SPEC_DISABLE : PR_SPEC_ENABLE, 0, 0))
		skip(wanted ? "this CPU or kernel offers no indirect-branch barrier to a process" :
			      "the indirect-branch mitigation is forced on");
}

static bool read_switch_time(int cpu, struct switch_time *time)
{
	FILE *file = fopen(SWITCH_TIME, "re");
	int listed;

	if (!file)
		return false;
	do {
		if (fscanf(file, " cpu%d %llu %llu %llu", &listed, &time->switches, &time->tail,
			   &time->empty) != 4)
			fail("%s has no line for CPU %d", SWITCH_TIME, cpu);
	} while (listed != cpu);
	fclose(file);
	return true;
}

int main(int argc, char **argv)
{
	struct switch_time before, after;
	long long elapsed;
	struct echo echo;
	bool timed;
	long trips;
	int cpu;

	if (argc < 3 || argc > 4 || (strcmp(argv[1], "plain") != 0 && strcmp(argv[1], "ibpb") != 0))
		usage(SYNOPSIS);
	trips = number_argument(argv[2], SYNOPSIS);
	cpu = argc > 3 ? cpu_argument(argv[3], SYNOPSIS) : last_cpu();
	pin(cpu);
	choose_mitigation(!strcmp(argv[1], "ibpb"));

	/* One trip is kept for later, so that the child's exit is not measured. */
	echo_start(&echo, WARM_UP_TRIPS + trips + 1);
	echo_round_trips(&echo, WARM_UP_TRIPS);
	timed = read_switch_time(cpu, &before);
	elapsed = now(CLOCK_MONOTONIC);
	echo_round_trips(&echo, trips);
	elapsed = now(CLOCK_MONOTONIC) - elapsed;
	timed = timed && read_switch_time(cpu, &after);
	echo_round_trips(&echo, 1);
	echo_finish(&echo);

	printf("{\"cpu\": %d, \"hand_overs\": %lld, \"elapsed_ns\": %lld", cpu, 2LL * trips,
	       elapsed);
	if (timed)
		printf(", \"timed_switches\": %llu, \"tail_ticks\": %llu, \"empty_ticks\": %llu",
		       after.switches - before.switches, after.tail - before.tail,
		       after.empty - before.empty);
	puts("}");
	return 0;
}
