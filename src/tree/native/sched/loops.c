// SPDX-License-Identifier: GPL-2.0-only
/* Two tasks that call schedule() in turn, each on a stack of its own. Only a tree has this path. */
#include "../cid/cid_callers.h"

#include "../../../../bench/loops/loop_support.h"

static struct task_struct *first, *second;
static u64 second_turns;

static void answer(void)
{
	for (;;) {
		second_turns++;
		schedule_to(first);
	}
}

static const char *setup(unsigned int processes)
{
	if (env_boot(8, 0))
		return NO_MEMORY;
	first = new_process(nr_cpu_ids);
	schedule_to(first);
	second = processes == 1 ? new_thread(first) : new_process(nr_cpu_ids);
	give_stack(second, answer);
	return NULL;
}

static void run_round_trip(uint64_t operations)
{
	while (operations--)
		schedule_to(second);
}

static const char *check(uint64_t operations, struct bench_outcome *outcome)
{
	outcome->digest = second_turns;
	if (current != first || second_turns != operations || second->nivcsw != operations)
		return "the tasks have not taken turns";
	return NULL;
}

/* The size is the number of processes. */
static const struct bench_loop loops[] = {
	{ "sched/round-trip/threads", 1, setup, run_round_trip, check },
	{ "sched/round-trip/processes", 2, setup, run_round_trip, check },
	{},
};

BENCH_MODULE(.loops = loops, .teardown = env_shutdown);
