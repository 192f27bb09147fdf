// SPDX-License-Identifier: GPL-2.0-only
/*
 * Busy fair tasks with slices shorter than the tick take turns on one CPU. It needs HRTICK.
 *
 * Without an hrtick, the CPU changes hands only at ticks, and three changes span at least a whole
 * tick period. A slow host can make turns longer but never shorter, so the test counts the times
 * that three changes came faster than that.
 */
#include "lib/machine.h"
#include "lib/support.h"
#include "lib/timer_list.h"
#include "lib/timers.h"

#define SYNOPSIS       "[TURNS]"
#define SHORTEST_SLICE (150 * USEC)
#define ROUND_TIME     (50 * MSEC)

static _Atomic(struct worker *) holder;
/* When the CPU last changed hands, and the time before. */
static _Atomic int64_t last_change, change_before;
static int64_t tick;

static long take_turns(struct worker *worker, int64_t longest_span)
{
	int64_t time = now(CLOCK_MONOTONIC), end = time + ROUND_TIME;
	long turns = 0;

	/* Short slices suit a fast machine. On a slow one, the switch alone uses them up. */
	set_fair_slice(SHORTEST_SLICE << random_below(worker, 3));
	while (time < end) {
		int64_t oldest = change_before;
		bool changed = atomic_exchange(&holder, worker) != worker;

		time = now(CLOCK_MONOTONIC);
		if (changed) {
			turns += time - oldest < longest_span;
			change_before = atomic_exchange(&last_change, time);
		}
	}
	return turns;
}

static long quick_turns_round(struct worker *worker)
{
	return take_turns(worker, tick * 3 / 4);
}

static long any_turns_round(struct worker *worker)
{
	long turns = take_turns(worker, INT64_MAX);

	check_armed(worker->cpu);
	return turns;
}

static const struct load quick_turns = { .name = "turns between ticks",
					 .round = quick_turns_round };
static const struct load any_turns = { .name = "turns", .round = any_turns_round };

int main(int argc, char **argv)
{
	long goal = argc > 1 ? number_argument(argv[1], SYNOPSIS) : 30;
	struct timespec resolution;
	int cpu = cpu_count() - 1;

	if (argc > 2)
		usage(SYNOPSIS);
	need(!clock_getres(CLOCK_MONOTONIC_COARSE, &resolution), "clock_getres");
	tick = resolution.tv_nsec;
	timer_test_plan(2);

	tap_begin("slices end between ticks");
	for (int i = 0; i < 2; i++)
		workers_add(&quick_turns, cpu, goal);
	workers_run(0, PATIENCE_SECONDS);
	tap_pass();

	tap_begin("every task gets its turns beside sleepers");
	for (int i = 0; i < 6; i++)
		workers_add(&any_turns, cpu, goal);
	/* One that wanders wakes up from other CPUs, and so starts the hrtick remotely. */
	workers_add(&sleeper_load, cpu, goal);
	workers_add(&sleeper_load, ANY_CPU, goal);
	workers_run(0, PATIENCE_SECONDS);
	tap_pass();
	return 0;
}
