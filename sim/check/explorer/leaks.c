// SPDX-License-Identifier: GPL-2.0-only
/*
 * An object is leaked if no chain of pointers leads to it from a static variable.
 * Any word may be a pointer, so a stale one can hide a leak, but none is invented.
 */
#include "explorer.h"

_Static_assert(MAX_OBJECTS <= 64, "a set of objects is one word");

/* The bit of the object that @word points into, as a plain or a per-CPU pointer. */
static u64 target_of(uintptr_t word, uintptr_t percpu_offset)
{
	uintptr_t address = heap_object((void *)word) ? word : word + percpu_offset;
	unsigned int object = in_state(address) ? shadow_of(address)->object : 0;

	return object ? 1ULL << (object - 1) : 0;
}

/* What is pointed to from the words in a range that belong to @owner, or with 0 to no object. */
static u64 targets_in(const char *start, size_t size, unsigned int owner)
{
	uintptr_t percpu_offset = layer_percpu_offset(0);
	u64 targets = 0;

	for (uintptr_t at = (uintptr_t)start; size >= sizeof(at);
	     at += sizeof(at), size -= sizeof(at)) {
		uintptr_t word = memory_read(at, sizeof(word));

		if (word && shadow_of(at)->object == owner)
			targets |= target_of(word, percpu_offset);
	}
	return targets;
}

static u64 targets_of_object(unsigned int index)
{
	const struct object *object = heap_object_at(index);
	u64 targets = 0;

	for (unsigned int cpu = 0; cpu < (object->percpu ? machine.nr_cpus : 1); cpu++)
		targets |= targets_in(object->start + cpu * percpu_unit_bytes(), object->size,
				      index + 1);
	return targets;
}

const char *check_find_leak(void)
{
	u64 reached = targets_in(check_state_start, state_fixed_size(), 0), followed = 0;
	const struct object *object;

	while (reached != followed) {
		unsigned int index = __builtin_ctzll(reached & ~followed);

		followed |= 1ULL << index;
		reached |= targets_of_object(index);
	}
	for (unsigned int i = 0; (object = heap_object_at(i)); i++) {
		if (!(reached >> i & 1) && check_object_alive(object->start))
			return object->type;
	}
	return NULL;
}
