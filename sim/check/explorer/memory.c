// SPDX-License-Identifier: GPL-2.0-only
/*
 * A state is the checked code's statics, the part of the arena that is in use,
 * and the live part of each stack. It is saved and restored in place, so
 * pointers in it stay valid. A successor depends on these bytes and the choice
 * alone.
 */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "explorer.h"

#define GUARD_BYTES 4096UL
#define DEPTH_SLACK 128

struct check_memory check_memory __attribute__((section(".check_memory"), aligned(64)));
struct shadow *shadows;

static size_t arena_used;

/* No context has stopped deeper than this, so dirt further down is in no state. */
static unsigned int clean_depth;

void *explorer_alloc(size_t bytes)
{
	void *memory = calloc(1, bytes ? bytes : 1);

	if (!memory)
		machine_give_up(ESCAPE_LIMIT, "out of memory");
	return memory;
}

void memory_init(void)
{
	size_t bytes = (char *)(&check_memory + 1) - check_state_start;

	shadows = explorer_alloc(bytes * sizeof(*shadows));
	state_add(check_state_start, check_memory.arena - check_state_start);
	/* With larger pages this fails, and stack_note_depth() is the only guard. */
	for (unsigned int i = 0; i < machine.nr_contexts; i++) {
		uintptr_t bottom = (uintptr_t)check_memory.stacks[i];

		mprotect((void *)((bottom + GUARD_BYTES - 1) & -GUARD_BYTES), GUARD_BYTES,
			 PROT_NONE);
	}
}

static void *take(size_t size)
{
	char *start = check_memory.arena + arena_used;

	size = (size + 7) & ~7UL;
	if (arena_used + size > ARENA_BYTES)
		machine_give_up(ESCAPE_LIMIT, "the state is too large");
	arena_used += size;
	machine.lessons++;
	return memset(start, 0, size);
}

void *arena_carve(size_t size)
{
	void *start = take(size);

	state_add(start, size);
	return start;
}

void *arena_reserve(size_t size)
{
	take(-arena_used & (check_adapter.alignment - 1));
	return take(size);
}

void stack_note_depth(unsigned int bytes)
{
	if (bytes <= clean_depth)
		return;
	if (bytes + DEPTH_SLACK > STACK_BYTES - 2 * GUARD_BYTES)
		machine_fail("CRASH", "the stack overflows");
	clean_depth = bytes + DEPTH_SLACK;
	machine.relearnt = true;
}

void stack_clear_always(void)
{
	clean_depth = STACK_BYTES - 2 * GUARD_BYTES;
}

/* Old frames would reappear as holes in new ones. */
void stack_clear_unused(unsigned int context)
{
	unsigned int live = machine.contexts[context].stack_bytes;

	if (live < clean_depth)
		memset(stack_top(context) - clean_depth, 0, clean_depth - live);
}

size_t state_fixed_size(void)
{
	return (check_memory.arena + arena_used - check_state_start + LINE_BYTES - 1) & -LINE_BYTES;
}
