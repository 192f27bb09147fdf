// SPDX-License-Identifier: GPL-2.0-only
/*
 * What happened in a replay, as JSON. It holds raw addresses and the map of the
 * arena; `schedlab check` turns those into names and source lines.
 */

#include "json.h"
#include "search.h"

enum entry_kind {
	ENTRY_BEGIN,
	ENTRY_CALL,
	ENTRY_LOOP,
};

struct entry {
	enum entry_kind kind;
	unsigned int cpu, context;
	const char *op, *arg_name;
	unsigned int arg;
	struct frame frame;
	u64 found, stored;
	bool visible, stale, updates, unpublished;
};

struct probe_hit {
	size_t after_entry;
	unsigned int number;
};

#define PROBE_COLLECTED 2

extern char __start_env_percpu[], __stop_env_percpu[];

bool story_on;
static struct vector entries, probe_hits;
static bool plain_write_open;

/*
 * A probe sets its flag to one. Those that are found so have run since the last
 * entry, or before the story, if there is none yet.
 */
static void collect_probes(void)
{
	size_t nr_entries = entries.used / sizeof(struct entry);

	for (struct check_probe *probe = __start_check_probes; probe < __stop_check_probes;
	     probe++) {
		struct probe_hit *hit;

		if (probe->ran != 1)
			continue;
		probe->ran = PROBE_COLLECTED;
		if (!nr_entries)
			continue;
		hit = vector_push(&probe_hits, sizeof(*hit));
		*hit = (struct probe_hit){ nr_entries - 1, probe->number };
	}
}

static struct entry *add_entry(enum entry_kind kind)
{
	struct entry *entry;

	collect_probes();
	entry = vector_push(&entries, sizeof(*entry));
	entry->kind = kind;
	entry->cpu = machine.cpu;
	entry->context = machine.context;
	return entry;
}

void story_begin(const struct check_op *op, unsigned int arg)
{
	struct entry *entry;

	if (!story_on)
		return;
	entry = add_entry(ENTRY_BEGIN);
	entry->op = op->name;
	entry->arg = op->nr_args > 1 ? arg : NO_STATE;
	entry->arg_name = op->arg_name ? op->arg_name(arg) : NULL;
}

void story_loop(void)
{
	if (story_on)
		add_entry(ENTRY_LOOP);
}

static bool has_value(const struct frame *frame)
{
	return frame_size(frame) <= sizeof(u64) && __builtin_popcountl(frame_size(frame)) == 1;
}

void story_call(const struct frame *frame, bool visible, u64 found)
{
	unsigned int call = frame_call(frame);
	struct entry *entry;

	if (!story_on || !machine.step)
		return;
	entry = add_entry(ENTRY_CALL);
	entry->frame = *frame;
	entry->found = found;
	entry->visible = visible;
	if (!call_is_access(call) || !has_value(frame))
		return;

	if (in_state(frame->a) && shadow_of(frame->a)->object)
		entry->unpublished = heap_is_unpublished(shadow_of(frame->a)->object - 1);
	entry->stale = visible && machine.read_stale;
	if (call_is_plain(call))
		entry->found = memory_read(frame->a, frame_size(frame));
	if (call == CALL_PLAIN_WRITE)
		plain_write_open = true;
	else if (call != CALL_PLAIN_READ)
		entry->updates = access_updates(frame, found, &entry->stored);
}

/* A plain store has happened by the time of the next call. */
void story_finish_plain_write(void)
{
	struct entry *entry;

	if (!plain_write_open)
		return;
	entry = (struct entry *)(entries.data + entries.used) - 1;
	entry->stored = memory_read(entry->frame.a, frame_size(&entry->frame));
	entry->updates = true;
	plain_write_open = false;
}

static void print_context(unsigned int context)
{
	char name[16] = "";

	if (context != HOST_CONTEXT)
		context_name(context, name, sizeof(name));
	json_string("context", name);
}

static void print_frame(const struct frame *frame)
{
	json_number("call", frame_call(frame));
	json_number("order", frame_order(frame));
	json_number("size", frame_size(frame));
	json_number("a", frame->a);
	json_number("b", frame->b);
	json_number("pc", frame->pc);
	if (frame_call(frame) == CALL_HARDWARE)
		json_string("what", (const char *)frame->a);
}

static void print_entry(const struct entry *entry)
{
	json_open(NULL, '{');
	json_number("cpu", entry->cpu);
	print_context(entry->context);
	if (entry->kind == ENTRY_LOOP) {
		json_bool("loop", true);
	} else if (entry->kind == ENTRY_BEGIN) {
		json_string("op", entry->op);
		if (entry->arg_name)
			json_string("arg", entry->arg_name);
		else if (entry->arg != NO_STATE)
			json_number("arg", entry->arg);
	} else {
		print_frame(&entry->frame);
		json_number("found", entry->found);
		if (entry->updates)
			json_number("stored", entry->stored);
		json_bool("visible", entry->visible);
		json_bool("unpublished", entry->unpublished);
		json_bool("stale", entry->stale);
	}
	json_close('}');
}

static void print_contexts(void)
{
	json_open("contexts", '[');
	for (unsigned int i = 0; i < machine.nr_contexts; i++) {
		json_open(NULL, '{');
		print_context(i);
		json_number("stack", (uintptr_t)check_memory.stacks[i]);
		json_number("stack_end", (uintptr_t)stack_top(i));
		/* The one that failed is not stopped at its frame any more. */
		if (context_frame(i) && i != machine.failed_context) {
			json_open("stopped_at", '{');
			print_frame(context_frame(i));
			json_close('}');
		}
		json_bool("preempted", context_is_preempted(i));
		json_open("locks", '[');
		for (u64 held = machine.contexts[i].locks_held; held; held &= held - 1)
			json_number(NULL, (uintptr_t)lock_at(__builtin_ctzll(held)));
		json_close(']');
		json_close('}');
	}
	json_close(']');
}

static void print_memory_map(void)
{
	const struct object *object;

	json_number("percpu_template", (uintptr_t)__start_env_percpu);
	json_number("percpu_template_end", (uintptr_t)__stop_env_percpu);
	json_number("percpu_units", (uintptr_t)percpu_unit(0));
	json_number("percpu_unit_bytes", percpu_unit_bytes());
	json_open("objects", '[');
	for (unsigned int i = 0; (object = heap_object_at(i)); i++) {
		json_open(NULL, '{');
		json_number("start", (uintptr_t)object->start);
		json_number("size", object->size);
		json_string("type", object->type);
		json_bool("percpu", object->percpu);
		print_context(object->context);
		json_close('}');
	}
	json_close(']');
}

static void print_probe_hits(void)
{
	const struct probe_hit *hits;

	collect_probes();
	hits = (const struct probe_hit *)probe_hits.data;
	json_open("probes", '[');
	for (size_t i = 0; i < probe_hits.used / sizeof(*hits); i++) {
		json_open(NULL, '[');
		json_number(NULL, hits[i].after_entry);
		json_number(NULL, hits[i].number);
		json_close(']');
	}
	json_close(']');
}

void story_print(void)
{
	json_open("story", '{');
	json_open("entries", '[');
	for (size_t i = 0; i < entries.used / sizeof(struct entry); i++)
		print_entry((const struct entry *)entries.data + i);
	json_close(']');
	print_probe_hits();
	print_contexts();
	print_memory_map();
	json_close('}');
}
