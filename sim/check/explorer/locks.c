// SPDX-License-Identifier: GPL-2.0-only
/* Locks, with their holders and the subsystem's lock order. */
#include <string.h>

#include "explorer.h"

#define UNRANKED (-1)

struct known_lock {
	const struct layer_lock *lock;
	const char *name;
	int rank;
	u8 index; /* in locks[], plus one */
	bool is_mutex; /* known once it has been taken */
	bool is_tried;
};

/* Many are never taken, and those need no place among the MAX_LOCKS. */
static struct known_lock initialised[UINT8_MAX];
static unsigned int nr_initialised;

static struct known_lock locks[MAX_LOCKS];
static unsigned int nr_locks;

static int rank_of(const char *name)
{
	const struct lock_rule *order = machine.scenario->subsystem->lock_order;
	size_t length = strlen(name);

	for (int rank = 0; order && order[rank].name; rank++) {
		size_t tail = strlen(order[rank].name);

		if (tail <= length && strcmp(name + length - tail, order[rank].name) == 0)
			return rank;
	}
	return UNRANKED;
}

void lock_init(struct layer_lock *lock, const char *name)
{
	struct shadow *shadow;
	unsigned int index;

	faults_check_address((uintptr_t)lock);
	if (!in_state((uintptr_t)lock))
		machine_fail("CRASH", "a lock is initialised at a wild address");

	shadow = shadow_of((uintptr_t)lock);
	index = shadow->lock ? initialised[shadow->lock - 1].index : 0;
	for (unsigned int i = 0; index && i < machine.nr_contexts; i++) {
		if (machine.contexts[i].locks_held >> (index - 1) & 1)
			machine_fail("LIFETIME", "%s is initialised while it is held", name);
	}
	lock->owner = 0;
	if (shadow->lock)
		return;
	if (nr_initialised == UINT8_MAX)
		machine_give_up(ESCAPE_LIMIT, "there are too many locks");
	initialised[nr_initialised++] = (struct known_lock){ lock, name, .rank = rank_of(name) };
	shadow->lock = nr_initialised;
	machine.lessons++;
}

static unsigned int index_of(struct known_lock *known)
{
	if (known->index)
		return known->index - 1;
	if (nr_locks == MAX_LOCKS)
		machine_give_up(ESCAPE_LIMIT, "too many different locks are taken");
	known->index = nr_locks + 1;
	locks[nr_locks] = *known;
	machine.lessons++;
	return nr_locks++;
}

const struct layer_lock *lock_at(unsigned int index)
{
	return locks[index].lock;
}

static unsigned int lock_index(uintptr_t address)
{
	const struct shadow *shadow = in_state(address) ? shadow_of(address) : NULL;

	if (!shadow)
		faults_check_address(address);
	else if (!shadow->lock && check_adapter.has_static_locks)
		lock_init((struct layer_lock *)address, "a static lock");
	if (!shadow || !shadow->lock)
		machine_fail("LIFETIME", "a lock is used that was never initialised");
	if (shadow->object)
		heap_check_alive(shadow->object - 1);
	return index_of(&initialised[shadow->lock - 1]);
}

bool layer_lock_held(const struct layer_lock *lock)
{
	return lock->owner == machine.context + 1;
}

bool lock_blocks(const struct frame *frame)
{
	unsigned int call = frame_call(frame);

	return (call == CALL_SPIN_LOCK || call == CALL_MUTEX_LOCK) && in_state(frame->a) &&
	       ((const struct layer_lock *)frame->a)->owner;
}

/*
 * Fails if taking the lock breaks the order. Returns false if the order says
 * nothing: the search must then stop here, so that it can find a deadlock.
 */
bool lock_is_ordered(const struct frame *frame)
{
	const struct known_lock *wanted = &locks[lock_index(frame->a)];
	bool ordered = true;

	for (u64 held = machine.contexts[machine.context].locks_held; held; held &= held - 1) {
		const struct known_lock *outer = &locks[__builtin_ctzll(held)];

		if (outer->rank == UNRANKED || wanted->rank == UNRANKED ||
		    outer->rank == wanted->rank)
			ordered = false;
		else if (outer->rank > wanted->rank)
			machine_fail("LOCK-ORDER", "%s is taken inside %s", wanted->name,
				     outer->name);
	}
	return ordered;
}

bool lock_is_mutex(const struct frame *frame)
{
	return locks[lock_index(frame->a)].is_mutex;
}

bool lock_is_tried(const struct frame *frame)
{
	return locks[lock_index(frame->a)].is_tried;
}

/* The search may have run through a time when the lock was held, so it starts again. */
void lock_note_try(const struct frame *frame)
{
	struct known_lock *known = &locks[lock_index(frame->a)];

	if (known->is_tried || machine.context == HOST_CONTEXT || machine_is_serial())
		return;
	known->is_tried = machine.relearnt = true;
	machine.lessons++;
}

void lock_acquire(const struct frame *frame)
{
	const struct lock_rule *order = machine.scenario->subsystem->lock_order;
	struct layer_lock *lock = (struct layer_lock *)frame->a;
	unsigned int index = lock_index(frame->a);
	int rank = locks[index].rank;

	if (lock->owner)
		machine_fail("PROGRESS", "%s is taken while it is held", locks[index].name);
	if (rank != UNRANKED && order[rank].irqs_off && !this_cpu()->irqs_disabled)
		machine_fail(order[rank].irqs_off, "%s is taken with interrupts on",
			     locks[index].name);

	machine.lessons += locks[index].is_mutex != (frame_call(frame) == CALL_MUTEX_LOCK);
	locks[index].is_mutex = frame_call(frame) == CALL_MUTEX_LOCK;
	lock->owner = machine.context + 1;
	if (machine.context == HOST_CONTEXT)
		return;
	machine.contexts[machine.context].locks_held |= 1ULL << index;
	if (machine.weak)
		weak_lock(index);
}

void lock_release(const struct frame *frame)
{
	unsigned int index = lock_index(frame->a);

	((struct layer_lock *)frame->a)->owner = 0;
	if (machine.context == HOST_CONTEXT)
		return;
	machine.contexts[machine.context].locks_held &= ~(1ULL << index);
	if (machine.weak)
		weak_unlock(index);
}
