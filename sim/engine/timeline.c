// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "message.h"
#include "sketch.h"
#include "span_log.h"

struct timeline_task {
	struct who who;
	struct timeline_process *leads; /* or NULL */
};

struct device {
	int64_t armed_for;
	int64_t since;
};

struct timeline_cpu {
	struct track running;
	struct device devices[NR_REPLAY_VARIANTS];
};

struct timeline {
	struct replay_observer observer;
	FILE *span_log;
	struct sketch *sketch;

	bool has_origin; /* since the last boot */
	int64_t origin; /* on the operations' clock */
	int64_t latest;

	struct timeline_cpu *cpus;
	uint32_t nr_cpus;
	uint64_t device_writes[NR_REPLAY_VARIANTS];
	struct timeline_task *tasks; /* by number */
	uint32_t nr_tasks;
	int32_t nr_forks;
	struct table processes;
	uint64_t nr_processes;
};

static struct timeline *timeline_of(struct replay_observer *observer)
{
	return (struct timeline *)observer;
}

/* Make an array at least @wanted long. The new items are zero. */
static void *lengthen(void *items, uint32_t *count, uint32_t wanted, size_t size)
{
	if (wanted <= *count)
		return items;
	items = need(reallocarray(items, wanted, size));
	memset((char *)items + *count * size, 0, (wanted - *count) * size);
	*count = wanted;
	return items;
}

/* A recording that begins before the last one ended is drawn after it. */
static int64_t elapsed(struct timeline *timeline, int64_t time)
{
	if (!timeline->has_origin &&
	    (!timeline->latest || time - timeline->origin < timeline->latest))
		timeline->origin = time - timeline->latest;
	timeline->has_origin = true;
	time = MIN(MAX(time - timeline->origin, 0), OP_MAX_TIME);
	timeline->latest = MAX(timeline->latest, time);
	return time;
}

/* End the span of @span's track at its @end, and begin one for @owner, unless that is no change. */
static void hand_over(struct timeline *timeline, struct span span, uint32_t owner)
{
	struct track *track = span.track;
	struct who cpu = { .is_cpu = true, .id = track->owner & ~OWNER_IS_CPU };

	if (owner == track->owner)
		return;
	span.start = track->since;
	span.end = MAX(span.start, span.end);
	if (track->owner != OWNER_NONE) {
		span.who = track->owner & OWNER_IS_CPU ? &cpu : &timeline->tasks[track->owner].who;
		if (timeline->span_log)
			span_log_span(timeline->span_log, &span);
		if (timeline->sketch)
			sketch_span(timeline->sketch, &span);
	}
	track->owner = owner;
	track->since = span.end;
}

static void run_on(struct timeline *timeline, uint32_t cpu, uint32_t task, int64_t time)
{
	struct track *track = &timeline->cpus[cpu].running;

	hand_over(timeline, (struct span){ SPAN_RUN, .track = track, .row = cpu, .end = time },
		  task);
}

static void follow_device(struct timeline *timeline, const struct seen_cpu *seen, int64_t time)
{
	struct device *device = &timeline->cpus[seen->cpu].devices[seen->variant];

	if (!timeline->span_log || seen->armed_for == device->armed_for)
		return;
	device->armed_for = seen->armed_for;
	device->since = MAX(device->since, time);
	span_log_armed(timeline->span_log, seen->variant, seen->cpu, device->since,
		       seen->armed_for == NOT_ARMED ? 0 : MAX(seen->armed_for - seen->time, 0));
}

static void on_cpu(struct replay_observer *observer, const struct seen_cpu *seen)
{
	struct timeline *timeline = timeline_of(observer);
	uint64_t *writes = &timeline->device_writes[seen->variant];
	int64_t time = elapsed(timeline, seen->time);

	/* Both variants have the same schedule. */
	if (seen->variant == REPLAY_BASELINE)
		run_on(timeline, seen->cpu, seen->task, time);
	follow_device(timeline, seen, time);
	if (timeline->sketch)
		sketch_writes(timeline->sketch, seen->variant, time,
			      (int64_t)(seen->device_writes - *writes));
	*writes = seen->device_writes;
}

static void follow_ids(struct timeline *timeline, struct timeline_process *process,
		       const struct seen_process *seen, int64_t time)
{
	struct tracks *ids = &process->ids[seen->variant];
	struct span span = { SPAN_ID, seen->variant, process, .end = time };

	ids->items = lengthen(ids->items, &ids->count, seen->nr_owners, sizeof(*ids->items));
	for (; span.row < ids->count; span.row++) {
		uint32_t owner = span.row < seen->nr_owners ? seen->owners[span.row] : OWNER_NONE;

		span.track = &ids->items[span.row];
		if (owner != span.track->owner)
			hand_over(timeline, span, owner);
	}
}

static void set_mode(struct timeline *timeline, struct timeline_process *process, bool cpus_own_ids,
		     int64_t time)
{
	struct span span = { SPAN_CPU_MODE, REPLAY_NEW, process, &process->mode, .end = time };

	hand_over(timeline, span, cpus_own_ids ? OWNER_IS_CPU : OWNER_NONE);
}

static void follow_mode(struct timeline *timeline, struct timeline_process *process,
			bool cpus_own_ids, int64_t time)
{
	if (cpus_own_ids == (process->mode.owner != OWNER_NONE))
		return;
	process->mode_changes++;
	set_mode(timeline, process, cpus_own_ids, time);
	if (timeline->sketch)
		sketch_mode_change(timeline->sketch, process, process->mode.since);
}

static struct timeline_process *begin_process(struct timeline *timeline,
					      const struct seen_process *seen)
{
	struct timeline_process *process = need(table_add(&timeline->processes, seen->id));
	struct timeline_task *leader = &timeline->tasks[seen->a_thread];

	process->serial = ++timeline->nr_processes;
	process->leader = leader->who;
	process->leader_task = seen->a_thread;
	leader->leads = process;
	return process;
}

static void end_process(struct timeline *timeline, struct timeline_process *process, int64_t time)
{
	struct timeline_task *leader = &timeline->tasks[process->leader_task];

	for (int v = 0; v < NR_REPLAY_VARIANTS; v++)
		follow_ids(timeline, process, &(struct seen_process){ .variant = v }, time);
	set_mode(timeline, process, false, time);
	if (timeline->span_log)
		span_log_process_ends(timeline->span_log, process);
	if (timeline->sketch)
		sketch_process_ends(timeline->sketch, process);

	if (leader->leads == process)
		leader->leads = NULL;
	for (int v = 0; v < NR_REPLAY_VARIANTS; v++)
		free(process->ids[v].items);
	process->serial = 0;
	table_remove(&timeline->processes, &process->entry);
}

static void on_process(struct replay_observer *observer, const struct seen_process *seen)
{
	struct timeline *timeline = timeline_of(observer);
	struct timeline_process *process = table_find(&timeline->processes, seen->id);
	int64_t time = elapsed(timeline, seen->time);

	if (!seen->nr_threads) {
		if (process)
			end_process(timeline, process, time);
		return;
	}
	if (!process)
		process = begin_process(timeline, seen);
	process->most_threads = MAX(process->most_threads, seen->nr_threads);
	follow_ids(timeline, process, seen, time);
	if (seen->variant == REPLAY_NEW)
		follow_mode(timeline, process, seen->cpus_own_ids, time);
}

static void on_name(struct replay_observer *observer, uint32_t number, int32_t tid,
		    const char *comm)
{
	struct timeline_task *task = &timeline_of(observer)->tasks[number];

	task->who.id = tid;
	if (comm)
		snprintf(task->who.name, sizeof(task->who.name), "%s", comm);
	if (task->leads)
		task->leads->leader = task->who;
}

static void on_fork(struct replay_observer *observer, const struct op_fork *fork)
{
	struct timeline *timeline = timeline_of(observer);
	uint32_t highest = MAX(fork->child, fork->parent);
	struct who parent;

	if (highest >= timeline->nr_tasks)
		timeline->tasks = lengthen(timeline->tasks, &timeline->nr_tasks, 2 * highest + 1,
					   sizeof(*timeline->tasks));
	parent = timeline->tasks[fork->parent].who;
	timeline->tasks[fork->child] = (struct timeline_task){ .who = parent };
	on_name(observer, fork->child, timeline->nr_forks++, fork->name);
}

static void on_boot(struct replay_observer *observer, uint32_t nr_cpus)
{
	struct timeline *timeline = timeline_of(observer);

	timeline->has_origin = false;
	timeline->cpus = lengthen(timeline->cpus, &timeline->nr_cpus, nr_cpus,
				  sizeof(*timeline->cpus));
	memset(timeline->device_writes, 0, sizeof(timeline->device_writes));
	if (timeline->span_log)
		span_log_cpus(timeline->span_log, nr_cpus);
}

static void on_halt(struct replay_observer *observer)
{
	struct timeline *timeline = timeline_of(observer);

	for (uint32_t cpu = 0; cpu < timeline->nr_cpus; cpu++)
		run_on(timeline, cpu, OP_IDLE_TASK, timeline->latest);
	for (uint32_t number = 1; number <= timeline->processes.nr_records; number++) {
		struct timeline_process *process = table_at(&timeline->processes, number);

		if (process->serial)
			end_process(timeline, process, timeline->latest);
	}
}

struct replay_observer *timeline_new(FILE *span_log, struct sketch *sketch)
{
	struct timeline *timeline = need(malloc(sizeof(*timeline)));

	*timeline = (struct timeline){
		.observer = { on_boot, on_halt, on_fork, on_name, on_cpu, on_process },
		.span_log = span_log,
		.sketch = sketch,
		.processes.record_size = sizeof(struct timeline_process),
	};
	return &timeline->observer;
}

void timeline_free(struct replay_observer *observer)
{
	struct timeline *timeline = timeline_of(observer);

	table_clear(&timeline->processes);
	free(timeline->tasks);
	free(timeline->cpus);
	free(timeline);
}
