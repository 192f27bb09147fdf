// SPDX-License-Identifier: GPL-2.0-only
/* Loads, stores and read-modify-writes: are they allowed, do they race, and what do they do. */
#include <linux/compiler.h>

#include "explorer.h"

/* From the linker: the constants lie between these. */
extern char __executable_start[], __data_start[];

u64 memory_read(uintptr_t address, size_t size)
{
	switch (size) {
	case 1:
		return *(u8 *)address;
	case 2:
		return *(u16 *)address;
	case 4:
		return *(u32 *)address;
	default:
		return *(u64 *)address;
	}
}

void memory_write(uintptr_t address, size_t size, u64 value)
{
	switch (size) {
	case 1:
		*(u8 *)address = value;
		break;
	case 2:
		*(u16 *)address = value;
		break;
	case 4:
		*(u32 *)address = value;
		break;
	default:
		*(u64 *)address = value;
	}
}

/* Whether a marked access that finds @old writes anything, and what. */
bool access_updates(const struct frame *frame, u64 old, u64 *value)
{
	u64 mask = ~0ULL >> (64 - 8 * frame_size(frame));

	switch (frame_call(frame)) {
	case CALL_LOAD:
		return false;
	case CALL_ADD:
		*value = (old + frame->b) & mask;
		return true;
	case CALL_OR:
		*value = (old | frame->b) & mask;
		return true;
	case CALL_AND:
		*value = old & frame->b;
		return true;
	default:
		*value = frame->b & mask;
		return frame_call(frame) != CALL_CMPXCHG || old == (frame->c & mask);
	}
}

static noinline void check_outside_state(const struct frame *frame)
{
	bool constant = frame->a >= (uintptr_t)__executable_start &&
			frame->a < (uintptr_t)__data_start;

	faults_check_address(frame->a);
	/* On the explorer's stack, checked code has its locals outside the state. */
	if (machine.context == HOST_CONTEXT || (constant && !call_writes(frame_call(frame))))
		return;
	if (frame->a < (uintptr_t)__executable_start)
		machine_fail("LIFETIME", "a NULL pointer is followed");
	machine_fail("CRASH", "an access goes to a wild address");
}

static noinline void fail_outside_object(const struct frame *frame)
{
	const struct object *object = heap_object((void *)frame->a);

	if (!frame_size(frame) || machine_ignores("BOUNDS"))
		return;
	object = object ?: heap_object((char *)(frame->a & -sizeof(u64)) - 1);
	if (object)
		machine_fail("BOUNDS", "an access goes past the end of a %s", object->type);
	machine_fail("BOUNDS", "an access goes outside every object");
}

static void check_stack_access(uintptr_t address)
{
	unsigned int owner = stack_owner(address);

	if (owner != machine.context && (owner >= machine.nr_contexts || !context_frame(owner) ||
					 address < (uintptr_t)context_frame(owner)))
		machine_fail("LIFETIME", "a stack variable is used after its function returned");
}

/* Fails on an access that nothing may make. Returns false for one that needs no watching. */
bool access_is_tracked(const struct frame *frame)
{
	uintptr_t last = frame->a + frame_size(frame) - 1;
	const struct shadow *shadow;

	if (!in_state(frame->a)) {
		check_outside_state(frame);
		return false;
	}

	shadow = shadow_of(frame->a);
	if (shadow->object) {
		heap_check_alive(shadow->object - 1);
		if (!in_state(last) || shadow_of(last)->object != shadow->object)
			fail_outside_object(frame);
	} else if (stack_owner(frame->a) != HOST_CONTEXT) {
		check_stack_access(frame->a);
	} else if (frame->a >= (uintptr_t)check_memory.arena && !shadow->is_percpu_variable) {
		fail_outside_object(frame);
	}
	return machine.step;
}

/* An interrupt and what it interrupted take turns, which is no race. */
static bool shares_cpu(unsigned int context)
{
	return context == this_cpu()->task_context ||
	       (context / (MAX_NESTING + 1) == machine.cpu && context % (MAX_NESTING + 1));
}

/*
 * A context always stops before a plain access that is not guarded. So if
 * another access can race with it, some step makes that one while it waits.
 */
void access_check_race(const struct frame *frame)
{
	unsigned int call = frame_call(frame);

	for (unsigned int i = 0; i < machine.nr_contexts; i++) {
		const struct frame *other = context_frame(i);
		char name[16];

		if (!other || i == machine.context || !call_is_access(frame_call(other)))
			continue;
		if (other->a >= frame->a + frame_size(frame) ||
		    frame->a >= other->a + frame_size(other) || shares_cpu(i))
			continue;
		if (!call_writes(call) && !call_writes(frame_call(other)))
			continue;
		if (!call_is_plain(call) && !call_is_plain(frame_call(other)))
			continue;
		if (machine.contexts[i].races_allowed ||
		    machine.contexts[machine.context].races_allowed)
			continue;
		if (check_adapter.lists_races) {
			/* A preempted task's access comes after a context switch. */
			if (!context_is_preempted(i))
				findings_add_race(frame, other);
			continue;
		}
		if (machine_ignores("DATA-RACE"))
			return;

		story_call(frame, true, memory_read(frame->a, frame_size(frame)));
		context_name(i, name, sizeof(name));
		machine_fail("DATA-RACE", "the last access races with the next one of %s, and %s",
			     name, call_is_plain(call) ? "it is not marked" : "that is not marked");
	}
}

/* A plain access is only announced: the checked code makes it once we return. */
u64 access_perform(const struct frame *frame, bool visible)
{
	size_t size = frame_size(frame);
	u64 old = 0, value;

	/* The clock is hardware, and no reading of it is stale. */
	if (machine.weak && visible && machine.context != HOST_CONTEXT &&
	    frame->a != (uintptr_t)&check_now) {
		old = weak_access(frame);
	} else if (!call_is_plain(frame_call(frame))) {
		old = memory_read(frame->a, size);
		if (access_updates(frame, old, &value)) {
			memory_write(frame->a, size, value);
			/* Nobody else looks here, but the barrier still orders the rest. */
			if (machine.weak && machine.step && frame_order(frame) == __ATOMIC_SEQ_CST)
				weak_fence(__ATOMIC_SEQ_CST);
		}
	}
	if (story_on)
		story_call(frame, visible, old);
	return old;
}

void finish_plain_access(void)
{
	if (story_on)
		story_finish_plain_write();
	if (machine.weak)
		weak_undo_stale_read();
}
