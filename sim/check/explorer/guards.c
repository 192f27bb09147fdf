// SPDX-License-Identifier: GPL-2.0-only
/*
 * Guarded data is not a scheduling point. A guard is something that only one
 * context has at a time: a lock, a CPU with interrupts off, being a certain task,
 * owning the stack, or one of the guards that follow a task from CPU to CPU. An
 * access is unseen if it has a guard in common with every access to that byte
 * that it conflicts with.
 *
 * The accesses met so far are kept outside the state. When a new one shows that a
 * search ran through an access that was not guarded after all, it starts again.
 */
#include "explorer.h"

#define GUARD_OWN_STACK	   (1ULL << MAX_LOCKS)
#define GUARD_OF_TASK(set) ((u64)(set) << (MAX_LOCKS + 1))
#define GUARD_CPU(cpu)	   (GUARD_OF_TASK(1) << NR_TASK_GUARDS << (cpu))
#define GUARD_CONTEXT(n)   (GUARD_CPU(NR_CPUS) << (n))

_Static_assert(MAX_LOCKS + 1 + NR_TASK_GUARDS + NR_CPUS + CHECK_MAX_TASKS <= 64, "one word");

#define TABLE_BITS 17

/* One way in which a byte has been accessed. */
struct habit {
	u64 guards;
	const struct shadow *byte;
	struct habit *next; /* of the same byte */
	bool write;
	bool visible;
};

static struct habit habits[1 << TABLE_BITS];
static unsigned int nr_habits;

static u64 guards_held(uintptr_t address)
{
	const struct object *object = heap_object((void *)address);
	unsigned int first_task = machine.nr_contexts - machine.nr_tasks;
	u64 held;

	if (machine.context == HOST_CONTEXT)
		return 0;

	held = machine.contexts[machine.context].locks_held;
	if (this_cpu()->irqs_disabled)
		held |= GUARD_CPU(machine.cpu);
	if (machine.context >= first_task)
		held |= GUARD_CONTEXT(machine.context - first_task);
	if (stack_owner(address) == machine.context)
		held |= GUARD_OWN_STACK;
	if (object && object->is_task)
		held |= GUARD_OF_TASK(model_task_guards((const struct task_struct *)object->start));
	return held;
}

static void learn(struct habit *habit, struct shadow *byte, u64 guards, bool write)
{
	*habit = (struct habit){ guards, byte, byte->habits, write, write && !guards };
	byte->habits = habit;
	nr_habits++;

	for (struct habit *other = habit->next; other; other = other->next) {
		if ((other->guards & guards) || (!write && !other->write))
			continue;
		machine.relearnt |= !other->visible;
		other->visible = true;
		habit->visible = true;
	}
}

static bool byte_is_visible(struct shadow *byte, u64 guards, bool write)
{
	u64 hash = ((guards ^ guards >> 29) * 0xbf58476d1ce4e5b9ULL + (uintptr_t)byte + write) *
		   0x9e3779b97f4a7c15ULL;

	for (u64 i = hash >> (64 - TABLE_BITS);; i++) {
		struct habit *habit = &habits[i % (1 << TABLE_BITS)];

		if (!habit->byte) {
			if (nr_habits > 3U << (TABLE_BITS - 2))
				machine_give_up(ESCAPE_LIMIT, "there are too many kinds of access");
			learn(habit, byte, guards, write);
		}
		if (habit->byte == byte && habit->guards == guards && habit->write == write)
			return habit->visible;
	}
}

bool guards_access_is_visible(uintptr_t address, size_t size, bool write)
{
	struct shadow *shadow = shadow_of(address);
	bool visible = false;
	u64 guards;

	if (!machine.reduce)
		return true;
	if (shadow->object && heap_is_unpublished(shadow->object - 1))
		return false;

	guards = guards_held(address);
	/* A field is known by its first byte. A wider access may span several fields. */
	if (size <= sizeof(u64))
		return byte_is_visible(shadow, guards, write);
	for (size_t i = 0; i < size; i++)
		visible |= byte_is_visible(shadow + i, guards, write);
	return visible;
}
