// SPDX-License-Identifier: GPL-2.0-only
/* The top level of a workload, and the reading of single values. */
#include "rtapp_reader.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define HINT_OTHER_JSON "The only JSON that is read is an rt-app workload."

#define NS_PER_S 1e9

struct rtapp_block {
	struct rtapp_block *next;
	max_align_t data[];
};

static void *out_of_memory(struct reader *reader)
{
	trace_fail(reader->error, 0, HINT_MEMORY, "out of memory");
	return NULL;
}

void *reader_alloc(struct reader *reader, size_t size)
{
	struct rtapp_block *block = calloc(1, sizeof(*block) + size);

	if (!block)
		return out_of_memory(reader);
	block->next = reader->rtapp->blocks;
	reader->rtapp->blocks = block;
	return block->data;
}

static int compare_objects(const void *left, const void *right)
{
	const struct rtapp_object *a = left, *b = right;

	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	if (a->kind == RTAPP_OWN_TIMER && a->task != b->task)
		return (uintptr_t)a->task < (uintptr_t)b->task ? -1 : 1;
	return strcmp(a->name, b->name);
}

struct rtapp_object *reader_object(struct reader *reader, const struct loose_node *where,
				   enum rtapp_kind kind, const char *name)
{
	bool own = kind == RTAPP_OWN_TIMER;
	struct rtapp_object wanted = { kind, name, .task = own ? reader->task : NULL };
	struct rtapp_object **found = tfind(&wanted, &reader->objects, compare_objects);
	struct rtapp_object *object;

	if (found)
		return *found;
	if (reader->nr_names++ == RTAPP_MAX_NAMES) {
		trace_fail(reader->error, where->line, "Use \"instance\" for tasks that are alike.",
			   "the workload has more than %d names", RTAPP_MAX_NAMES);
		return NULL;
	}
	object = reader_alloc(reader, sizeof(*object));
	if (!object)
		return NULL;
	*object = wanted;
	object->index = own ? reader->task->nr_own_timers++ : reader->rtapp->nr_objects++;
	return tsearch(object, &reader->objects, compare_objects) ? object : out_of_memory(reader);
}

static int compare_cpus(const void *left, const void *right)
{
	const struct rtapp_cpus *a = left, *b = right;

	return memcmp(a->words, b->words, sizeof(a->words));
}

const struct rtapp_cpus *reader_cpus(struct reader *reader, const struct rtapp_cpus *cpus)
{
	struct rtapp_cpus **found = tfind(cpus, &reader->cpu_sets, compare_cpus);
	struct rtapp_cpus *copy;

	if (found)
		return *found;
	copy = reader_alloc(reader, sizeof(*copy));
	if (!copy)
		return NULL;
	*copy = *cpus;
	return tsearch(copy, &reader->cpu_sets, compare_cpus) ? copy : out_of_memory(reader);
}

bool reader_remark(struct reader *reader, const struct loose_node *where, const char *key,
		   const char *reason)
{
	struct rtapp_object *object = reader_object(reader, where, RTAPP_UNUSED_KEY, key);
	struct rtapp_remark *remark;

	if (!object)
		return false;
	for (remark = object->remark; remark; remark = remark->same_key) {
		if (remark->reason == reason) {
			remark->count++;
			return true;
		}
	}
	remark = reader_alloc(reader, sizeof(*remark));
	if (!remark)
		return false;
	*remark = (struct rtapp_remark){ NULL, object->remark, key, reason, where->line, 1 };
	object->remark = *reader->next_remark = remark;
	reader->next_remark = &remark->next;
	return true;
}

bool reader_unknown_key(struct reader *reader, const struct loose_node *node)
{
	return reader_remark(reader, node, node->key,
			     "is no event or setting in that place, and was left out");
}

bool reader_expect(struct reader *reader, const struct loose_node *node, enum loose_type type)
{
	return node->type == type ||
	       reader_fail(reader, node, "\"%.64s\" needs %s, but has %s", node->key ?: "cpus",
			   loose_type_name(type), loose_type_name(node->type));
}

bool reader_integer(struct reader *reader, const struct loose_node *node, int64_t min, int64_t max,
		    int64_t *value)
{
	if (!reader_expect(reader, node, LOOSE_NUMBER))
		return false;
	if (node->number >= (double)min && node->number <= (double)max) {
		*value = (int64_t)node->number;
		if ((double)*value == node->number)
			return true;
	}
	return reader_fail(reader, node,
			   "\"%.64s\" needs a whole number from %" PRId64 " to %" PRId64
			   ", not %.15g",
			   node->key ?: "cpus", min, max, node->number);
}

/* rt-app keeps them in an int. */
bool reader_microseconds(struct reader *reader, const struct loose_node *node, int64_t *ns)
{
	if (!reader_integer(reader, node, 0, INT32_MAX, ns))
		return false;
	*ns *= NS_PER_US;
	return true;
}

const struct loose_node *reader_setting(struct reader *reader, const struct loose_node *object,
					const char *key)
{
	const struct loose_node *last = loose_member(object, key);

	loose_for_each(member, object) {
		if (member != last && strcmp(member->key, key) == 0)
			reader_remark(reader, member, key,
				      "is set again further on, and the last value holds");
	}
	return last && last->type != LOOSE_NULL ? last : NULL;
}

bool reader_string(struct reader *reader, const struct loose_node *object, const char *key,
		   const char **string)
{
	const struct loose_node *node = reader_setting(reader, object, key);

	if (!node)
		return true;
	if (!reader_expect(reader, node, LOOSE_STRING))
		return false;
	*string = node->string;
	return true;
}

bool reader_time(struct reader *reader, const struct loose_node *object, const char *key,
		 int64_t *ns)
{
	const struct loose_node *node = reader_setting(reader, object, key);

	return !node || reader_microseconds(reader, node, ns);
}

bool key_is_among(const struct loose_node *node, const char *const *keys)
{
	while (*keys && strcmp(*keys, node->key) != 0)
		keys++;
	return *keys;
}

static bool read_duration(struct reader *reader, const struct loose_node *node)
{
	if (!reader_expect(reader, node, LOOSE_NUMBER))
		return false;
	if (node->number == RTAPP_FOREVER || node->number == 0) {
		reader->rtapp->duration_ns = RTAPP_FOREVER;
		return true;
	}
	if (node->number * NS_PER_S < 1 || node->number > RTAPP_MAX_SECONDS)
		return reader_fail(reader, node,
				   "\"duration\" needs -1, or up to %d seconds, not %.15g",
				   RTAPP_MAX_SECONDS, node->number);
	reader->rtapp->duration_ns = (int64_t)(node->number * NS_PER_S + 0.5);
	return true;
}

static bool read_global_key(struct reader *reader, const struct loose_node *node)
{
	static const char *const no_load[] = {
		"calibration", "cumulative_slack", "frag",
		"ftrace",      "gnuplot",	   "io_device",
		"lock_pages",  "log_basename",	   "log_size",
		"logdir",      "mem_buffer_size",  NULL,
	};

	if (strcmp(node->key, "default_policy") == 0)
		return read_policy(reader, node);
	if (strcmp(node->key, "pi_enabled") == 0)
		return (node->type == LOOSE_BOOL && !node->number) ||
		       reader_remark(reader, node, node->key,
				     "is not simulated: a mutex lends no priority");
	return strcmp(node->key, "duration") == 0 || key_is_among(node, no_load) ||
	       reader_unknown_key(reader, node);
}

static bool read_global(struct reader *reader, const struct loose_node *global)
{
	const struct loose_node *duration = reader_setting(reader, global, "duration");

	loose_for_each(node, global) {
		if (!read_global_key(reader, node))
			return false;
	}
	return !duration || read_duration(reader, duration);
}

/* An event says what its resources are, so a declaration adds nothing. */
static bool read_resources(struct reader *reader, const struct loose_node *resources)
{
	loose_for_each(resource, resources) {
		if (!reader_expect(reader, resource, LOOSE_OBJECT))
			return false;
		loose_for_each(node, resource) {
			if (strcmp(node->key, "type") != 0 && !reader_unknown_key(reader, node))
				return false;
		}
	}
	return true;
}

static bool read_section(struct reader *reader, const struct loose_node *section)
{
	static const struct {
		const char *key;
		bool (*read)(struct reader *reader, const struct loose_node *section);
	} sections[] = {
		{ "tasks", read_tasks },
		{ "global", read_global },
		{ "resources", read_resources },
	};

	for (size_t i = 0; i < sizeof(sections) / sizeof(sections[0]); i++) {
		if (strcmp(section->key, sections[i].key) == 0)
			return reader_expect(reader, section, LOOSE_OBJECT) &&
			       sections[i].read(reader, section);
	}
	return reader_unknown_key(reader, section);
}

static bool check_forks(struct reader *reader, const struct rtapp_phase *phase)
{
	for (uint32_t i = 0; i < phase->nr_steps; i++) {
		const struct rtapp_step *step = &phase->steps[i];

		if (step->action != RTAPP_FORK)
			continue;
		if (!step->object->task)
			return reader_fail(reader, step, "there is no task \"%.64s\" to fork",
					   step->object->name);
		if (step->object->task->barrier_line)
			return trace_fail(
				reader->error, step->object->task->barrier_line,
				"Start its threads with \"instance\", or use semaphores.",
				"\"%.64s\" is forked in line %u, but a barrier counts only the "
				"threads that exist at the start",
				step->object->name, step->line);
	}
	return true;
}

static bool read_workload(struct reader *reader, const struct loose_node *root)
{
	const struct loose_node *tasks = loose_member(root, "tasks");

	if (!tasks)
		return trace_fail(reader->error, root->line, HINT_OTHER_JSON,
				  "this JSON has no \"tasks\" object");
	if (!note_signals(reader, root))
		return false;
	loose_for_each(section, root) {
		if (!read_section(reader, section))
			return false;
	}
	for (const struct rtapp_task *task = reader->rtapp->tasks; task; task = task->next) {
		for (const struct rtapp_phase *phase = task->phases; phase; phase = phase->next)
			check_forks(reader, phase);
	}
	if (!reader->rtapp->nr_instances)
		return reader_fail(reader, tasks, "\"tasks\" starts no thread");
	return !trace_failed(reader->error);
}

static void keep_object(void *object)
{
}

bool rtapp_parse(struct rtapp *rtapp, char *text, size_t length, struct trace_error *error)
{
	struct reader reader = {
		.rtapp = rtapp,
		.error = error,
		.next_task = &rtapp->tasks,
		.next_remark = &rtapp->remarks,
	};
	struct loose_node *root;
	bool valid;

	*rtapp = (struct rtapp){ .duration_ns = RTAPP_FOREVER, .text = text };
	if (length > RTAPP_MAX_BYTES)
		return trace_fail(error, 0, HINT_OTHER_JSON, "this JSON is larger than %d MiB",
				  RTAPP_MAX_BYTES >> 20);
	root = loose_json_parse(text, length, error);
	valid = root && read_workload(&reader, root);
	tdestroy(reader.objects, keep_object);
	tdestroy(reader.cpu_sets, keep_object);
	free(root);
	return valid;
}

void rtapp_release(struct rtapp *rtapp)
{
	for (struct rtapp_block *block = rtapp->blocks, *next; block; block = next) {
		next = block->next;
		free(block);
	}
	free(rtapp->text);
	*rtapp = (struct rtapp){ 0 };
}
