// SPDX-License-Identifier: GPL-2.0-only
/*
 * Objects and per-CPU data in the arena. An allocation takes the lowest free
 * slot of its type, and a free slot is all zeroes, so that equal states have
 * equal bytes. Slots are carved when first needed and stay for the whole run.
 */
#include <string.h>

#include "explorer.h"

extern char __start_env_percpu[], __stop_env_percpu[];

/* Nothing lies right behind an object, so an access that runs off its end is seen. */
#define RED_ZONE_BYTES 8

/* The offsets of CPUs that do not exist lead here, where nothing is mapped. */
#define ABSENT_UNITS	  (1UL << 62)
#define ABSENT_UNIT_SHIFT 28

static struct object objects[MAX_OBJECTS];
static unsigned int nr_objects;

static u64 *allocated; /* in the state */

/* It lasts for one step, and so need not be in the state. */
static struct {
	u64 step;
	unsigned int countdown;
} failure;

static char *units;
static size_t unit_bytes, unit_used;

static size_t aligned(size_t size)
{
	return (size + check_adapter.alignment - 1) & -check_adapter.alignment;
}

void heap_init(void)
{
	size_t template_bytes = __stop_env_percpu - __start_env_percpu;

	allocated = arena_carve(sizeof(*allocated));
	unit_used = aligned(template_bytes + RED_ZONE_BYTES);
	unit_bytes = unit_used + check_adapter.percpu_bytes * (machine.nr_cpus + 1);
	units = arena_reserve(machine.nr_cpus * unit_bytes);
	for (unsigned int cpu = 0; cpu < machine.nr_cpus; cpu++) {
		state_add(percpu_unit(cpu), template_bytes);
		memcpy(percpu_unit(cpu), __start_env_percpu, template_bytes);
		for (size_t i = 0; i < template_bytes; i++)
			shadow_of((uintptr_t)percpu_unit(cpu) + i)->is_percpu_variable = true;
	}
}

char *percpu_unit(unsigned int cpu)
{
	return units + cpu * unit_bytes;
}

size_t percpu_unit_bytes(void)
{
	return unit_bytes;
}

/* Only following the pointer is wrong: a loop may well work out one more than it uses. */
uintptr_t layer_percpu_offset(unsigned int cpu)
{
	if (cpu >= machine.nr_cpus)
		return ABSENT_UNITS + ((uintptr_t)cpu << ABSENT_UNIT_SHIFT);
	return (uintptr_t)percpu_unit(cpu) - (uintptr_t)__start_env_percpu;
}

void percpu_check_exists(uintptr_t address)
{
	uintptr_t cpu = (address - ABSENT_UNITS) >> ABSENT_UNIT_SHIFT;

	if (cpu <= UINT32_MAX)
		machine_fail("BOUNDS", "the per-CPU data of CPU %d is used, but there are %u CPUs",
			     (int)cpu, machine.nr_cpus);
}

static unsigned int nr_copies(const struct object *object)
{
	return object->percpu ? machine.nr_cpus : 1;
}

static void add_slot(size_t size, const char *type, bool percpu)
{
	struct object *object = &objects[nr_objects];
	size_t room = size + RED_ZONE_BYTES;

	if (nr_objects == MAX_OBJECTS || (percpu && unit_used + room > unit_bytes))
		machine_give_up(ESCAPE_LIMIT, "too many objects are allocated at once");

	*object = (struct object){ .size = size, .type = type, .percpu = percpu };
	object->start = percpu ? units + unit_used : arena_reserve(room);
	if (percpu)
		unit_used += aligned(room);

	object->is_task = strcmp(type, "struct task_struct") == 0;
	if (object->is_task)
		object->context = machine_new_task_context();

	nr_objects++;
	machine.lessons++;
	for (unsigned int cpu = 0; cpu < nr_copies(object); cpu++) {
		char *copy = object->start + cpu * unit_bytes;

		state_add(copy, size);
		for (size_t i = 0; i < size; i++)
			shadow_of((uintptr_t)copy + i)->object = nr_objects;
	}
}

void check_fail_allocation(unsigned int nth)
{
	failure.step = machine.nr_steps;
	failure.countdown = nth;
}

void *heap_alloc(size_t size, const char *type, bool percpu)
{
	unsigned int i = 0;

	if (failure.step == machine.nr_steps && failure.countdown && !--failure.countdown)
		return NULL;
	while (i < nr_objects && ((*allocated >> i & 1) || objects[i].percpu != percpu ||
				  objects[i].size != size || strcmp(objects[i].type, type) != 0))
		i++;
	if (i == nr_objects)
		add_slot(size, type, percpu);

	*allocated |= 1ULL << i;
	if (machine.context != HOST_CONTEXT)
		machine.contexts[machine.context].unpublished |= 1ULL << i;
	return (void *)((uintptr_t)objects[i].start - (percpu ? layer_percpu_offset(0) : 0));
}

static void note_free(struct object *object)
{
	if (!machine.step)
		return;
	machine.relearnt |= !object->ever_freed;
	object->ever_freed = true;
}

/* A free conflicts with every access, also with one to a field that nobody writes. */
bool heap_may_be_freed(uintptr_t address)
{
	const struct object *object = heap_object((void *)address);

	if (!object || !object->ever_freed || heap_is_unpublished(object - objects))
		return false;
	/* The scheduler keeps a task that runs here, or whose runqueue we have locked. */
	return !object->is_task || (object->start != (char *)this_cpu()->task &&
				    !model_task_guards((const struct task_struct *)object->start));
}

void heap_free(uintptr_t address, bool percpu)
{
	const struct object *object;

	if (!address)
		return;
	if (percpu)
		address += layer_percpu_offset(0);
	object = heap_object((void *)address);
	if (!object || address != (uintptr_t)object->start)
		machine_fail("LIFETIME", "something is freed that was never allocated");
	heap_check_alive(object - objects);

	note_free(&objects[object - objects]);
	*allocated &= ~(1ULL << (object - objects));
	if (machine.weak && object->is_task)
		weak_end_grace_period(object);
	for (unsigned int cpu = 0; cpu < nr_copies(object); cpu++) {
		memset(object->start + cpu * unit_bytes, 0, object->size);
		if (machine.weak)
			weak_forget_object(address + cpu * unit_bytes, object->size);
	}
}

const struct object *heap_object(const void *ptr)
{
	unsigned int index = in_state((uintptr_t)ptr) ? shadow_of((uintptr_t)ptr)->object : 0;

	return index ? &objects[index - 1] : NULL;
}

const struct object *heap_object_at(unsigned int index)
{
	return index < nr_objects ? &objects[index] : NULL;
}

void heap_check_alive(unsigned int object)
{
	if (!(*allocated >> object & 1))
		machine_fail("LIFETIME", "a %s is used after it was freed", objects[object].type);
}

bool check_object_alive(const void *ptr)
{
	const struct object *object = heap_object(ptr);

	return !object || (*allocated >> (object - objects) & 1);
}

bool heap_is_unpublished(unsigned int object)
{
	return machine.context != HOST_CONTEXT &&
	       machine.contexts[machine.context].unpublished >> object & 1;
}

/*
 * A guarded store of a pointer goes unnoticed. So others may know of an object
 * after anything that can tell them to look: a store that they see, an
 * interrupt sent to them, or the end of a guard.
 */
void heap_publish_all(void)
{
	if (machine.context != HOST_CONTEXT)
		machine.contexts[machine.context].unpublished = 0;
}

void heap_publish(u64 pointer)
{
	const struct object *object = heap_object((void *)pointer);

	/* What it points to is published with it. */
	if (object && heap_is_unpublished(object - objects))
		heap_publish_all();
}
