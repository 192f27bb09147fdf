// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two cgroups share one CPU. A group's slice is the shortest of its tasks', so the hrtick of a task
 * with a long one must still end the group's short one. It needs HRTICK.
 */
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "lib/controls.h"
#include "lib/support.h"
#include "lib/timer_list.h"
#include "lib/workers.h"

#define CGROUPS	    "/cpu-groups"
#define LONG_SLICE  (100 * MSEC)
#define SHORT_SLICE (2 * MSEC)
#define SAMPLES	    100

static atomic_long too_far;

static void join_group(const char *name, int64_t slice)
{
	char path[64];

	set_fair_slice(slice);
	snprintf(path, sizeof(path), CGROUPS "/%s/tasks", name);
	write_text(path, "0");
}

static void observer_setup(struct worker *worker)
{
	(void)worker;
	join_group("first", LONG_SLICE);
}

static void neighbour_setup(struct worker *worker)
{
	(void)worker;
	join_group("first", SHORT_SLICE);
}

static void rival_setup(struct worker *worker)
{
	(void)worker;
	join_group("second", SHORT_SLICE);
}

static long observer_round(struct worker *worker)
{
	struct timer_list list;

	timer_list_read(worker->cpu, &list);
	/* The group's first slice may still be a long one. A reading can outlast many. */
	if (worker->steps >= SAMPLES && worker->steps < 2 * SAMPLES &&
	    list.hrtick_at - now(CLOCK_MONOTONIC) > 5 * SHORT_SLICE)
		too_far++;
	return list.hrtick_at > 0;
}

static long busy_round(struct worker *worker)
{
	(void)worker;
	return 1;
}

static const struct load observer = { "hrticks seen queued", observer_setup, observer_round };
static const struct load neighbour = { "neighbour", neighbour_setup, busy_round };
static const struct load rival = { "rival", rival_setup, busy_round };

static void make_groups(void)
{
	mkdir(CGROUPS, 0755);
	if (mount("cgroup", CGROUPS, "cgroup", 0, "cpu"))
		skip_all("this kernel has no group scheduling; try --with isolation");
	need(!mkdir(CGROUPS "/first", 0755) && !mkdir(CGROUPS "/second", 0755), "mkdir");
}

int main(void)
{
	int cpu = cpu_count() - 1;
	struct timer_list list;

	make_groups();
	timer_test_plan(2);

	tap_begin("both groups get their turns, under an hrtick");
	workers_add(&neighbour, cpu, 1);
	workers_add(&rival, cpu, 1);
	workers_add(&observer, cpu, 2 * SAMPLES);
	workers_run(0, PATIENCE_SECONDS);
	tap_pass();

	tap_begin("the hrtick ends a group's slice");
	timer_list_read(cpu, &list);
	/* Aimed at the task's own deadline, nine in ten are too far. */
	if (list.counter[NR_PROGRAMS] == NOT_COUNTED)
		tap_skip("this kernel has Linux's own hrtick");
	else if (too_far > SAMPLES / 2)
		fail("%ld of %d hrticks were due after the group's slice", (long)too_far, SAMPLES);
	else
		tap_pass();
	return 0;
}
