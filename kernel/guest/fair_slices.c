// SPDX-License-Identifier: GPL-2.0-only
/* Busy fair tasks share one CPU, with slices longer and shorter than the tick. It needs HRTICK. */
#include <string.h>

#include "lib/controls.h"
#include "lib/support.h"
#include "lib/timer_list.h"
#include "lib/timers.h"

#define LONG_SLICE     (100 * MSEC)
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

static void observer_setup(struct worker *worker)
{
	(void)worker;
	set_fair_slice(LONG_SLICE);
}

static long observer_round(struct worker *worker)
{
	struct timer_list list;

	timer_list_read(worker->cpu, &list);
	return list.hrtick_in > LONG_SLICE / 4 && list.hrtick_in <= LONG_SLICE;
}

static const struct load quick_turns = { .name = "quick turns", .round = quick_turns_round };
static const struct load any_turns = { .name = "turns", .round = any_turns_round };
static const struct load observer = { "hrticks seen queued", observer_setup, observer_round };

static void test_armed(int cpu)
{
	tap_begin("the hrtick is armed for the slice");
	for (int i = 0; i < 2; i++)
		workers_add(&observer, cpu, 5);
	workers_run(0, PATIENCE_SECONDS);
	tap_pass();
}

static void test_turns(int cpu)
{
	tap_begin("every task gets its turns beside sleepers");
	for (int i = 0; i < 4; i++)
		workers_add(&any_turns, cpu, 15);
	/* One that wanders wakes up from other CPUs, and so starts the hrtick remotely. */
	workers_add(&sleeper_load, cpu, 1);
	workers_add(&sleeper_load, ANY_CPU, 1);
	workers_run(3 * SEC, 3 * PATIENCE_SECONDS);
	tap_pass();
}

/*
 * Without an hrtick, the CPU changes hands only at ticks, and three changes span at least a whole
 * tick period. So count the times that they came faster. A loaded host seldom delivers interrupts
 * that fast, and can make this take many minutes.
 */
static void test_between_ticks(int cpu)
{
	struct timespec resolution;

	tap_begin("slices end between ticks");
	need(!clock_getres(CLOCK_MONOTONIC_COARSE, &resolution), "clock_getres");
	tick = resolution.tv_nsec;
	for (int i = 0; i < 2; i++)
		workers_add(&quick_turns, cpu, 30);
	workers_run(0, 3 * PATIENCE_SECONDS);
	tap_pass();
}

int main(int argc, char **argv)
{
	bool between_ticks = argc == 2 && !strcmp(argv[1], "between-ticks");
	int cpu = cpu_count() - 1;

	if (argc > 1 && !between_ticks)
		usage("[between-ticks]");
	timer_test_plan(between_ticks ? 1 : 2);
	if (between_ticks) {
		test_between_ticks(cpu);
	} else {
		test_armed(cpu);
		test_turns(cpu);
	}
	return 0;
}
