// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two loads that are mostly context switches. Each prints one line of JSON, which covers the
 * messages and leaves out the forks.
 *
 * ping-pong: two processes pass one byte to and fro.
 * groups:    as hackbench with pipes. In each group, every sender writes LOOPS messages to every
 *            receiver.
 */
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/controls.h"
#include "lib/pipes.h"
#include "lib/support.h"

#define SYNOPSIS      "ping-pong ROUND_TRIPS | groups GROUPS PAIRS LOOPS BYTES"
#define WARM_UP_TRIPS 500
#define MAX_PAIRS     100

struct shape {
	long groups, pairs, loops, bytes;
};

static int ready[2], go[2];
static int64_t start_time;
static long long start_switches;

static void begin(void)
{
	start_switches = context_switches();
	start_time = now(CLOCK_MONOTONIC);
}

static void end(const char *unit, long long count)
{
	long long elapsed = now(CLOCK_MONOTONIC) - start_time;

	printf("{\"format_version\": 1, \"%s\": %lld, \"elapsed_ns\": %lld, \"switches\": %lld}\n",
	       unit, count, elapsed, context_switches() - start_switches);
}

static void ping_pong(long trips)
{
	struct echo echo;

	/* One trip is kept for later, so that the child's exit is not measured. */
	echo_start(&echo, WARM_UP_TRIPS + trips + 1);
	echo_round_trips(&echo, WARM_UP_TRIPS);
	begin();
	echo_round_trips(&echo, trips);
	end("round_trips", trips);
	echo_round_trips(&echo, 1);
	echo_finish(&echo);
}

/* True in the child, once every process exists. */
static bool fork_worker(void)
{
	pid_t pid = fork();
	char byte = 0;

	need(pid >= 0, "fork");
	if (pid)
		return false;
	close(go[1]);
	pipe_send(ready[1], &byte, 1);
	need(read(go[0], &byte, 1) == 0, "wait for the start");
	return true;
}

static void start_group(const struct shape *shape)
{
	static char message[PIPE_BUF];
	int outputs[MAX_PAIRS];

	for (int receiver = 0; receiver < shape->pairs; receiver++) {
		int ends[2];

		need(!pipe(ends), "pipe");
		if (fork_worker()) {
			close(ends[1]);
			for (long long left = (long long)shape->pairs * shape->loops; left; left--)
				pipe_receive(ends[0], message, shape->bytes);
			_exit(0);
		}
		close(ends[0]);
		outputs[receiver] = ends[1];
	}
	for (int sender = 0; sender < shape->pairs; sender++) {
		if (!fork_worker())
			continue;
		for (long loop = 0; loop < shape->loops; loop++) {
			for (int receiver = 0; receiver < shape->pairs; receiver++)
				pipe_send(outputs[receiver], message, shape->bytes);
		}
		_exit(0);
	}
	for (int receiver = 0; receiver < shape->pairs; receiver++)
		close(outputs[receiver]);
}

static void groups(const struct shape *shape)
{
	long processes = 2 * shape->groups * shape->pairs;
	char byte;

	if (shape->pairs > MAX_PAIRS || shape->bytes > PIPE_BUF)
		usage(SYNOPSIS "\nPAIRS is at most 100, and BYTES 4096.");
	need(!pipe(ready) && !pipe(go), "pipe");
	for (long i = 0; i < shape->groups; i++)
		start_group(shape);
	for (long i = 0; i < processes; i++)
		pipe_receive(ready[0], &byte, 1);

	begin();
	close(go[1]);
	for (long i = 0; i < processes; i++) {
		if (wait_for_child(ANY_CHILD))
			fail("a worker failed");
	}
	end("messages", (long long)shape->groups * shape->pairs * shape->pairs * shape->loops);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "ping-pong"))
		ping_pong(number_argument(argv[2], SYNOPSIS));
	else if (argc == 6 && !strcmp(argv[1], "groups"))
		groups(&(struct shape){
			.groups = number_argument(argv[2], SYNOPSIS),
			.pairs = number_argument(argv[3], SYNOPSIS),
			.loops = number_argument(argv[4], SYNOPSIS),
			.bytes = number_argument(argv[5], SYNOPSIS),
		});
	else
		usage(SYNOPSIS);
	return 0;
}
