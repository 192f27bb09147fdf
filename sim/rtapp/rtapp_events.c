// SPDX-License-Identifier: GPL-2.0-only
/* Turns a key such as "run2" or "suspend" into steps. */
#include <string.h>

#include "rtapp_reader.h"

/* What rt-app calls a timer, a condition or a mutex that the event does not name. */
#define DEFAULT_NAME "unknown"

/* The event being read. @step is the first of the steps that it adds to @phase. */
struct event {
	struct reader *reader;
	const struct loose_node *node;
	const struct event_type *type;
	struct rtapp_phase *phase;
	struct rtapp_step step;
};

struct event_type {
	const char *name;
	bool (*read)(struct event *event);
	enum rtapp_action action;
	enum rtapp_kind kind; /* of the object that it names */
};

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool add_step(struct event *event, enum rtapp_action action)
{
	event->step.action = action;
	event->phase->steps[event->phase->nr_steps++] = event->step;
	return true;
}

static bool add_own_step(struct event *event)
{
	return add_step(event, event->type->action);
}

static struct rtapp_object *named_by(struct event *event, const struct loose_node *node,
				     enum rtapp_kind kind)
{
	if (!reader_expect(event->reader, node, LOOSE_STRING))
		return NULL;
	return reader_object(event->reader, node, kind, node->string);
}

static bool read_time(struct event *event)
{
	struct rtapp *rtapp = event->reader->rtapp;

	if (!reader_microseconds(event->reader, event->node, &event->step.ns))
		return false;
	if (event->type->action == RTAPP_RUN)
		rtapp->run_us += event->step.ns / NS_PER_US;
	if (event->type->action == RTAPP_RUNTIME)
		rtapp->runtime_us += event->step.ns / NS_PER_US;
	return add_own_step(event);
}

static bool read_name(struct event *event)
{
	event->step.object = event->step.mutex = named_by(event, event->node, event->type->kind);
	return event->step.object && add_own_step(event);
}

static bool read_fork(struct event *event)
{
	event->reader->rtapp->forks = true;
	return read_name(event);
}

/* rt-app counts the mentions of a barrier, and not the threads that mention it. */
static bool read_barrier(struct event *event)
{
	struct rtapp_object *barrier = named_by(event, event->node, RTAPP_BARRIER_OBJECT);
	struct rtapp_task *task = event->reader->task;

	if (!barrier)
		return false;
	barrier->parties += task->instances;
	task->barrier_line = task->barrier_line ?: event->node->line;
	event->step.object = barrier;
	return add_own_step(event);
}

/* The event's value is an object, whose other keys are remarked upon. */
static bool expect_fields(struct event *event, const char *const *keys)
{
	struct reader *reader = event->reader;

	if (!reader_expect(reader, event->node, LOOSE_OBJECT))
		return false;
	loose_for_each(node, event->node) {
		if (!key_is_among(node, keys) && !reader_unknown_key(reader, node))
			return false;
	}
	return true;
}

static bool read_timer_mode(struct event *event, struct rtapp_object *timer)
{
	const char *mode = "relative";

	if (!reader_string(event->reader, event->node, "mode", &mode))
		return false;
	if (strcmp(mode, "absolute") == 0)
		timer->absolute = true;
	else if (strcmp(mode, "relative") != 0)
		return reader_fail(event->reader, loose_member(event->node, "mode"),
				   "a timer's mode is \"relative\" or \"absolute\", not \"%.64s\"",
				   mode);
	return true;
}

static bool read_timer(struct event *event)
{
	static const char *const keys[] = { "ref", "period", "mode", NULL };
	struct reader *reader = event->reader;
	const char *ref = DEFAULT_NAME;
	struct rtapp_object *timer;

	if (!expect_fields(event, keys) || !reader_string(reader, event->node, "ref", &ref) ||
	    !reader_time(reader, event->node, "period", &event->step.ns))
		return false;
	timer = reader_object(reader, event->node,
			      starts_with(ref, "unique") ? RTAPP_OWN_TIMER : RTAPP_SHARED_TIMER,
			      ref);
	event->step.object = timer;
	return timer && read_timer_mode(event, timer) && add_own_step(event);
}

/* sync is a signal and then a wait. */
static bool read_wait(struct event *event)
{
	static const char *const keys[] = { "ref", "mutex", NULL };
	const char *ref = DEFAULT_NAME, *mutex = DEFAULT_NAME;
	struct reader *reader = event->reader;

	if (!expect_fields(event, keys) || !reader_string(reader, event->node, "ref", &ref) ||
	    !reader_string(reader, event->node, "mutex", &mutex))
		return false;
	event->step.object = reader_object(reader, event->node, RTAPP_CONDITION, ref);
	event->step.mutex = reader_object(reader, event->node, RTAPP_MUTEX, mutex);
	if (event->type->action == RTAPP_SIGNAL)
		add_step(event, RTAPP_SIGNAL);
	add_step(event, RTAPP_WAIT);
	add_step(event, RTAPP_LOCK);
	return event->step.object && event->step.mutex;
}

/* suspend and resume use the condition and the mutex that have their name. */
static bool add_under_lock(struct event *event, const char *name)
{
	event->step.object = reader_object(event->reader, event->node, RTAPP_CONDITION, name);
	event->step.mutex = reader_object(event->reader, event->node, RTAPP_MUTEX, name);
	add_step(event, RTAPP_LOCK);
	add_own_step(event);
	if (event->type->action == RTAPP_WAIT)
		add_step(event, RTAPP_LOCK);
	add_step(event, RTAPP_UNLOCK);
	return event->step.object && event->step.mutex;
}

static bool read_resume(struct event *event)
{
	return reader_expect(event->reader, event->node, LOOSE_STRING) &&
	       add_under_lock(event, event->node->string);
}

/*
 * rt-app used to wait on the value, and now waits on the task's name. A file
 * shows which it was written for by whether anything wakes that value.
 */
static bool read_suspend(struct event *event)
{
	const struct loose_node *node = event->node;
	const char *own_name = event->reader->task->name;
	const struct rtapp_object *named;

	if (node->type != LOOSE_STRING || strcmp(node->string, own_name) == 0)
		return add_under_lock(event, own_name);
	named = named_by(event, node, RTAPP_CONDITION);
	if (!named || !named->signalled)
		return named && add_under_lock(event, own_name);
	return reader_remark(event->reader, node, "suspend",
			     "waits on its value, as in rt-app until 2025, and not on its task's "
			     "name") &&
	       add_under_lock(event, node->string);
}

static bool read_unsupported(struct event *event)
{
	return reader_remark(event->reader, event->node, event->type->name,
			     "is not simulated, and takes no time") &&
	       add_own_step(event);
}

/* A key matches by its beginning, so the longer of two such names comes first. */
static const struct event_type types[RTAPP_NR_EVENT_NAMES] = {
	{ "runtime", read_time, .action = RTAPP_RUNTIME },
	{ "run", read_time, .action = RTAPP_RUN },
	{ "sleep", read_time, .action = RTAPP_SLEEP },
	{ "timer", read_timer, .action = RTAPP_TIMER },
	{ "lock", read_name, RTAPP_LOCK, RTAPP_MUTEX },
	{ "unlock", read_name, RTAPP_UNLOCK, RTAPP_MUTEX },
	{ "wait", read_wait, .action = RTAPP_WAIT },
	{ "sync", read_wait, .action = RTAPP_SIGNAL },
	{ "signal", read_name, RTAPP_SIGNAL, RTAPP_CONDITION },
	{ "broad", read_name, RTAPP_BROADCAST, RTAPP_CONDITION },
	{ "suspend", read_suspend, .action = RTAPP_WAIT },
	{ "resume", read_resume, .action = RTAPP_BROADCAST },
	{ "barrier", read_barrier, .action = RTAPP_BARRIER },
	{ "sem_post", read_name, RTAPP_SEM_POST, RTAPP_SEMAPHORE },
	{ "sem_wait", read_name, RTAPP_SEM_WAIT, RTAPP_SEMAPHORE },
	{ "fork", read_fork, RTAPP_FORK, RTAPP_TEMPLATE },
	{ "yield", add_own_step, .action = RTAPP_YIELD },
	{ "memrun", read_unsupported, .action = RTAPP_NOTHING },
	{ "mem", read_unsupported, .action = RTAPP_NOTHING },
	{ "iorun", read_unsupported, .action = RTAPP_NOTHING },
};

static const struct event_type *type_of(const struct loose_node *node)
{
	for (size_t i = 0; node->key && i < RTAPP_NR_EVENT_NAMES; i++) {
		if (*node->key == *types[i].name && starts_with(node->key, types[i].name))
			return &types[i];
	}
	return NULL;
}

bool is_event(const struct loose_node *node)
{
	return type_of(node);
}

/* The node with the name of the condition that @node wakes, or NULL. */
static const struct loose_node *signalled_by(const struct loose_node *node)
{
	const struct event_type *type = type_of(node);

	if (!type || (type->action != RTAPP_SIGNAL && type->action != RTAPP_BROADCAST))
		return NULL;
	node = loose_member(node, "ref") ?: node;
	return node->type == LOOSE_STRING ? node : NULL;
}

bool note_signals(struct reader *reader, const struct loose_node *root)
{
	for (const struct loose_node *node = root; node < root + root->size; node++) {
		const struct loose_node *name = signalled_by(node);
		struct rtapp_object *condition;

		if (!name)
			continue;
		condition = reader_object(reader, name, RTAPP_CONDITION, name->string);
		if (!condition)
			return false;
		condition->signalled = true;
	}
	return true;
}

static const struct event_type *count_event(struct reader *reader, const struct loose_node *node)
{
	const struct event_type *type = type_of(node);
	struct trace_event_count *count = &reader->rtapp->events[type - types];

	count->name = type->name;
	count->count++;
	return type;
}

bool read_event(struct reader *reader, const struct loose_node *node, struct rtapp_phase *phase)
{
	struct event event = { reader, node, count_event(reader, node), phase,
			       .step.line = node->line };

	return event.type->read(&event);
}

bool skip_event(struct reader *reader, const struct loose_node *node)
{
	return reader_remark(reader, node, count_event(reader, node)->name,
			     "stands beside \"phases\", where rt-app does not run it either");
}
