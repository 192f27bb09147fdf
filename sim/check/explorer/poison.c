// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads of what was never written. The compiler fills each new variable with one
 * byte, and layer_poison() fills memory that Linux would not have cleared with
 * another. A read that finds nothing but such a byte is a use of that value. The
 * mark is the value itself, so it follows copies and costs no room in a state.
 *
 * The verdict waits for the next call. If that stores to the same place, this was
 * a counter going up or a bit field being set, and only the harm can tell.
 */
#include "explorer.h"

uintptr_t poisoned_read;

/* Clang copies a struct through registers piece by piece, and its padding is such a piece. */
static bool may_be_padding(const struct frame *frame)
{
#ifdef __clang__
	/* Padding ends where something larger begins. */
	return call_is_plain(frame_call(frame)) && frame_size(frame) < sizeof(u64) &&
	       frame->a & frame_size(frame);
#else
	return false;
#endif
}

/* One byte can have any value by right, so it counts only where that fill is made. */
static bool could_be_filled(uintptr_t address, u8 byte)
{
	if (byte == ENV_POISON)
		return heap_object((void *)address);
	return in_state(address) && stack_owner(address) != HOST_CONTEXT;
}

static bool is_poison(const struct frame *frame, u64 value)
{
	size_t size = frame_size(frame);

	if (size > sizeof(u64) || __builtin_popcountl(size) != 1)
		return false;
	if (call_is_plain(frame_call(frame)))
		value = memory_read(frame->a, size);
	return value == POISON_WORD((u8)value) >> (64 - 8 * size) &&
	       (size > 1 || could_be_filled(frame->a, value));
}

void poison_note_access(const struct frame *frame, u64 value)
{
	unsigned int call = frame_call(frame);

	if (call > CALL_LOAD || !is_poison(frame, value))
		return;
	if (call != CALL_PLAIN_WRITE) {
		if (may_be_padding(frame) || machine_ignores("UNINITIALISED"))
			return;
		poisoned_read = frame->a;
	}
	/*
	 * A bit field may be given the bits that it has, and would still look unwritten. So
	 * other rubbish goes there first. Clang loads it before it announces the store.
	 */
	if (call_is_plain(call))
		memory_write(frame->a, frame_size(frame),
			     ~memory_read(frame->a, frame_size(frame)));
}

void poison_judge_read(const struct frame *next)
{
	uintptr_t address = poisoned_read;

	poisoned_read = 0;
	if (next && call_is_access(frame_call(next)) && call_writes(frame_call(next)) &&
	    next->a == address)
		return;
	machine_fail("UNINITIALISED", "a value is read that was never initialised");
}

/* The pointer was in a register, so no read of it was seen. A member's offset is added. */
void poison_check_pointer(uintptr_t address)
{
	if (address >> 32 == (u32)POISON_WORD(VARIABLE_FILL) ||
	    address >> 32 == (u32)POISON_WORD(ENV_POISON))
		machine_fail("UNINITIALISED", "a pointer is followed that was never initialised");
}
