// SPDX-License-Identifier: GPL-2.0-only
/* Tasks, their phases, and the settings of both. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "rtapp_reader.h"

#define ALL_ALIKE "is not simulated: every thread is in the fair class, at nice 0"

static const char *const task_keys[] = { "loop", "cpus", "instance", "delay", "phases", NULL };
static const char *const phase_keys[] = { "loop", "cpus", NULL };

bool read_policy(struct reader *reader, const struct loose_node *policy)
{
	return reader_expect(reader, policy, LOOSE_STRING) &&
	       (strcmp(policy->string, "SCHED_OTHER") == 0 ||
		reader_remark(reader, policy, policy->key, ALL_ALIKE));
}

/* A key of a task or a phase that is neither an event nor one of its own settings. */
static bool read_other_key(struct reader *reader, const struct loose_node *node)
{
	static const char *const class_keys[] = {
		"priority", "dl-runtime", "dl-period", "dl-deadline", NULL,
	};
	static const char *const placement_keys[] = {
		"util_min", "util_max", "taskgroup", "nodes_membind", NULL,
	};

	if (strcmp(node->key, "policy") == 0)
		return read_policy(reader, node);
	if (key_is_among(node, class_keys))
		return reader_expect(reader, node, LOOSE_NUMBER) &&
		       (!node->number || reader_remark(reader, node, node->key, ALL_ALIKE));
	if (key_is_among(node, placement_keys))
		return reader_remark(
			reader, node, node->key,
			"is not simulated: there are no cgroups, nodes or frequencies");
	return reader_unknown_key(reader, node);
}

/* These two leave the value alone if @object does not set it. */
static bool read_count(struct reader *reader, const struct loose_node *object, const char *key,
		       int64_t min, int64_t max, int64_t *count)
{
	const struct loose_node *node = reader_setting(reader, object, key);

	return !node || reader_integer(reader, node, min, max, count);
}

static bool read_cpus(struct reader *reader, const struct loose_node *object,
		      const struct rtapp_cpus **result)
{
	const struct loose_node *list = reader_setting(reader, object, "cpus");
	struct rtapp_cpus cpus = { 0 };

	if (!list)
		return true;
	if (!reader_expect(reader, list, LOOSE_ARRAY))
		return false;
	if (list->size == 1)
		return reader_fail(reader, list, "\"cpus\" names no CPU");

	cpus.line = list->line;
	loose_for_each(node, list) {
		int64_t cpu;

		if (!reader_integer(reader, node, 0, RTAPP_MAX_CPUS - 1, &cpu))
			return false;
		cpus.words[cpu / 64] |= UINT64_C(1) << cpu % 64;
		reader->rtapp->cpus_named = MAX(reader->rtapp->cpus_named, cpu + 1);
	}
	*result = reader_cpus(reader, &cpus);
	return *result;
}

/* @object is a phase or a task, and @settings are the keys that the caller reads. */
static bool read_steps(struct reader *reader, const struct loose_node *object,
		       const char *const *settings, struct rtapp_phase *phase)
{
	const struct loose_node *unknown = NULL;
	size_t nr_events = 0;

	loose_for_each(node, object)
		nr_events += is_event(node);
	phase->steps = reader_alloc(reader,
				    nr_events * MAX_STEPS_PER_EVENT * sizeof(*phase->steps));
	if (!phase->steps)
		return false;

	loose_for_each(node, object) {
		if (key_is_among(node, settings))
			continue;
		if (!(is_event(node) ? read_event(reader, node, phase) :
				       read_other_key(reader, node)))
			return false;
		unknown = node;
	}
	if (nr_events)
		return true;
	if (unknown)
		return reader_fail(reader, unknown, "\"%.64s\" has no events; \"%.64s\" is not one",
				   object->key, unknown->key);
	return reader_fail(reader, object, "\"%.64s\" has no events", object->key);
}

/* rt-app compares a phase's count with "loop" only after a pass, so it never meets 0. */
static int64_t phase_loops(int64_t written)
{
	return written ?: RTAPP_FOREVER;
}

static bool read_phase(struct reader *reader, const struct loose_node *object,
		       struct rtapp_phase *phase)
{
	if (!reader_expect(reader, object, LOOSE_OBJECT) ||
	    !read_count(reader, object, "loop", RTAPP_FOREVER, INT32_MAX, &phase->loops))
		return false;
	phase->loops = phase_loops(phase->loops);
	return read_cpus(reader, object, &phase->cpus) &&
	       read_steps(reader, object, phase_keys, phase);
}

static struct rtapp_phase *new_phase(struct reader *reader, const struct rtapp_cpus *cpus)
{
	struct rtapp_phase *phase = reader_alloc(reader, sizeof(*phase));

	if (phase)
		*phase = (struct rtapp_phase){ .loops = 1, .cpus = cpus };
	return phase;
}

/* Returns where the next phase belongs, or NULL. */
static struct rtapp_phase **read_phases(struct reader *reader, const struct loose_node *phases,
					const struct rtapp_cpus *cpus, struct rtapp_phase **link)
{
	if (!reader_expect(reader, phases, LOOSE_OBJECT))
		return NULL;
	if (phases->size == 1) {
		reader_fail(reader, phases, "\"phases\" is empty");
		return NULL;
	}
	loose_for_each(object, phases) {
		struct rtapp_phase *phase = new_phase(reader, cpus);

		if (!phase || !read_phase(reader, object, phase))
			return NULL;
		*link = phase;
		link = &phase->next;
	}
	return link;
}

static bool read_phased_task(struct reader *reader, const struct loose_node *object,
			     const struct rtapp_cpus *cpus)
{
	struct rtapp_phase **link = &reader->task->phases;

	loose_for_each(node, object) {
		if (strcmp(node->key, "phases") == 0)
			link = read_phases(reader, node, cpus, link);
		else if (is_event(node))
			skip_event(reader, node);
		else if (!key_is_among(node, task_keys))
			read_other_key(reader, node);
		if (trace_failed(reader->error))
			return false;
	}
	return true;
}

static bool read_program(struct reader *reader, const struct loose_node *object)
{
	struct rtapp_task *task = reader->task;
	const struct rtapp_cpus *cpus = NULL;

	if (!read_cpus(reader, object, &cpus))
		return false;
	if (loose_member(object, "phases"))
		return read_phased_task(reader, object, cpus);

	/* The task is its own phase. */
	task->loops = phase_loops(task->loops);
	task->phases = new_phase(reader, cpus);
	return task->phases && read_steps(reader, object, task_keys, task->phases);
}

static double times(int64_t loops)
{
	return loops == RTAPP_FOREVER ? INFINITY : (double)loops;
}

static void measure(struct rtapp_task *task)
{
	for (const struct rtapp_phase *phase = task->phases; phase && task->loops;
	     phase = phase->next)
		task->steps_per_thread += times(task->loops) * times(phase->loops) *
					  phase->nr_steps;
}

static bool read_task(struct reader *reader, const struct loose_node *object)
{
	struct rtapp_object *template = reader_object(reader, object, RTAPP_TEMPLATE, object->key);
	struct rtapp_task *task = reader_alloc(reader, sizeof(*task));
	struct rtapp *rtapp = reader->rtapp;
	int64_t instances = 1;

	if (!template || !task || !reader_expect(reader, object, LOOSE_OBJECT))
		return false;
	*task = (struct rtapp_task){ .name = object->key, .line = object->line };
	task->loops = RTAPP_FOREVER;
	template->task = template->task ?: task;
	reader->task = *reader->next_task = task;
	reader->next_task = &task->next;

	if (!read_count(reader, object, "instance", 0, RTAPP_MAX_THREADS, &instances) ||
	    !read_count(reader, object, "loop", RTAPP_FOREVER, INT32_MAX, &task->loops) ||
	    !reader_time(reader, object, "delay", &task->delay_ns))
		return false;
	task->instances = instances;
	if (!read_program(reader, object))
		return false;
	measure(task);
	rtapp->nr_tasks++;
	rtapp->nr_instances += instances;
	return rtapp->nr_instances <= RTAPP_MAX_THREADS ||
	       trace_fail(reader->error, object->line, "Start fewer instances.",
			  "the workload has more than %d threads", RTAPP_MAX_THREADS);
}

bool read_tasks(struct reader *reader, const struct loose_node *tasks)
{
	loose_for_each(object, tasks) {
		if (!read_task(reader, object))
			return false;
	}
	return true;
}
