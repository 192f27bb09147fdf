// SPDX-License-Identifier: GPL-2.0-only
/*
 * Weak memory, for Linux's primitives.
 *
 * A location is a short list of messages, oldest first. Memory holds the value
 * of the newest. A view says, for each location, how far along its list
 * something has come. A message carries the view that a reader gains from it.
 * history.c keeps both.
 *
 * Three rules differ from the view models of C11, and Linux needs each:
 *  A. A store may land before newer messages, but after all that its CPU has
 *     seen, even through plain loads, and after all that a full barrier spread.
 *  B. A release passes on what its CPU has seen, not only what it has acquired.
 *  C. Every store passes on what full barriers have spread.
 *
 * A store never overtakes an earlier load of its CPU, and history is capped. Both
 * can hide a behaviour, but neither invents one.
 *
 * No rule may allow more to a view that is further along: see dominance.c.
 */
#include "history.h"

/* How much of a static or stack object a pointer to it is taken to reach. */
#define UNKNOWN_OBJECT_BYTES 128

enum cpu_view {
	CUR, /* the oldest that it may still read */
	SEEN, /* CUR, and the views of all that it has read */
	OWN, /* the views of all that it has written */
	OUT, /* what its next store passes on */
	UNLOCKED, /* SEEN, at its last unlock */
	IRQ, /* what the senders of its raised interrupts had seen */
	VIEWS_PER_CPU,
};

#define CPU_VIEW(cpu, which) VIEW(VIEWS_OF_CPUS, (which)*NR_CPUS + (cpu))
#define MY(which)	     CPU_VIEW(machine.cpu, which)
#define LOCK_VIEW(lock)	     VIEW(VIEWS_OF_LOCKS, lock)
#define SPREAD		     CPU_VIEW(0, VIEWS_PER_CPU) /* by full barriers */
#define DRAFT		     (SPREAD + 1) /* of the message being written, and otherwise clear */

_Static_assert(DRAFT < 64 && MAX_LOCKS <= 64, "a word for each kind of view");

static uintptr_t addresses[MAX_LOCATIONS];
static unsigned int nr_locations;

/* A plain load finds its stale value in memory. This is what belongs there. */
static struct {
	uintptr_t address;
	size_t size;
	u64 value;
} displaced;

static u64 value_at(unsigned int location, unsigned int age, size_t size)
{
	return age ? history_find(location, age)->value : memory_read(addresses[location], size);
}

static void acquire(unsigned int view)
{
	view_join(MY(CUR), view);
	view_join(MY(SEEN), view);
}

/* Stands in for address dependencies: a pointer orders the object that it points to. */
static void follow_pointer(u64 pointer, unsigned int view)
{
	const struct object *object = heap_object((void *)pointer);
	uintptr_t start = object && !object->percpu ? (uintptr_t)object->start : pointer;
	size_t size = object ? object->size : UNKNOWN_OBJECT_BYTES;

	for (size_t i = 0; i < history.count; i++) {
		unsigned int location = history.old[i].location;

		if (addresses[location] - start >= size)
			continue;
		view_advance(MY(CUR), location, view_age(view, location));
		view_advance(MY(SEEN), location, view_age(view, location));
	}
}

static void come_to(unsigned int location, unsigned int age)
{
	view_advance(MY(CUR), location, age);
	view_advance(MY(SEEN), location, age);
}

static void observe(unsigned int location, unsigned int age, int order)
{
	come_to(location, age);
	view_join(MY(SEEN), MESSAGE_VIEW(location, age));
	if (order == __ATOMIC_ACQUIRE)
		view_join(MY(CUR), MESSAGE_VIEW(location, age));
	if (age)
		machine.read_stale = true;
}

/* Store @value right after the message of that @age. An update has filled DRAFT. */
static void publish(unsigned int location, const struct frame *frame, unsigned int age, u64 value,
		    bool is_update)
{
	struct old_message message = {
		.value = age ? value : memory_read(frame->a, frame_size(frame)),
		.location = location,
		.age = age,
		.size = frame_size(frame),
		.glued = is_update,
	};

	view_join(DRAFT, MY(OUT));
	view_join(DRAFT, SPREAD);
	if (frame_order(frame) == __ATOMIC_RELEASE)
		view_join(DRAFT, MY(SEEN));
	history_insert(message, DRAFT);
	view_clear(DRAFT);

	if (!age && !call_is_plain(frame_call(frame)))
		memory_write(frame->a, frame_size(frame), value);
	come_to(location, age);
	view_join(MY(OWN), MESSAGE_VIEW(location, age));
}

/* Rule A, and an update stays next to what it read. */
static bool can_write_after(const struct old_message *message)
{
	return message->age <= view_age(MY(SEEN), message->location) &&
	       message->age <= view_age(SPREAD, message->location) && !message->glued;
}

/* The age of the message that the access reads, or writes after. The newest is the first choice. */
static unsigned int choose_message(unsigned int location, const struct frame *frame)
{
	unsigned int oldest = view_age(MY(CUR), location);
	unsigned int call = frame_call(frame);
	u8 usable[WEAK_HISTORY] = { 0 };
	unsigned int nr_usable = 1;

	/* We never learn what a plain store writes, so it can only go last. */
	for (unsigned int age = 1; call != CALL_PLAIN_WRITE && age <= oldest; age++) {
		const struct old_message *message = history_find(location, age);
		u64 value;

		if (call == CALL_PLAIN_READ || !access_updates(frame, message->value, &value) ||
		    can_write_after(message))
			usable[nr_usable++] = age;
	}
	return usable[machine_choose(nr_usable)];
}

static unsigned int add_location(uintptr_t address)
{
	if (nr_locations == MAX_LOCATIONS)
		machine_give_up(ESCAPE_LIMIT,
				"the weak model follows at most 255 shared locations");
	addresses[nr_locations] = address;
	shadow_of(address)->location = ++nr_locations;
	machine.lessons++;
	return nr_locations - 1;
}

/* The old values of a location mean nothing to an access that covers other bytes. */
static void check_sizes(uintptr_t address, size_t size)
{
	for (size_t i = history.count; i--;) {
		const struct old_message *message = &history.old[i];
		uintptr_t start = addresses[message->location];

		if (message->age > 1 || start >= address + size ||
		    start + message->size <= address || (start == address && message->size == size))
			continue;
		/* On a stack it is another variable by now. */
		if (stack_owner(address) == HOST_CONTEXT)
			machine_give_up(ESCAPE_LIMIT,
					"the weak model cannot mix sizes at one location");
		history_drop_location(message->location);
	}
}

static void update(unsigned int location, const struct frame *frame, unsigned int age, u64 value)
{
	bool ordered = frame_order(frame) == __ATOMIC_SEQ_CST;

	if (ordered)
		weak_fence(__ATOMIC_SEQ_CST);
	observe(location, age, __ATOMIC_RELAXED);
	view_copy(DRAFT, MESSAGE_VIEW(location, age));
	publish(location, frame, age, value, true);
	if (ordered)
		weak_fence(__ATOMIC_SEQ_CST);
}

u64 weak_access(const struct frame *frame)
{
	unsigned int location = shadow_of(frame->a)->location - 1;
	unsigned int call = frame_call(frame), age;
	size_t size = frame_size(frame);
	u64 old, value;

	/* A copy of a whole struct takes effect at once. */
	if (size > sizeof(u64) || (size & (size - 1))) {
		if (call_writes(call))
			weak_forget_object(frame->a, size);
		return 0;
	}
	check_sizes(frame->a, size);
	if (location >= nr_locations) {
		if (!call_writes(call))
			return memory_read(frame->a, size);
		location = add_location(frame->a);
	}
	age = choose_message(location, frame);

	if (call == CALL_PLAIN_WRITE || call == CALL_STORE) {
		access_updates(frame, 0, &value);
		publish(location, frame, age, value, false);
		return 0;
	}
	old = value_at(location, age, size);
	if (call != CALL_PLAIN_READ && access_updates(frame, old, &value)) {
		update(location, frame, age, value);
		return old;
	}

	observe(location, age, frame_order(frame));
	if (call == CALL_PLAIN_READ && age) {
		displaced = (typeof(displaced)){ frame->a, size, memory_read(frame->a, size) };
		memory_write(frame->a, size, old);
	} else if (call != CALL_PLAIN_READ && size == sizeof(void *) && in_state(old)) {
		follow_pointer(old, MESSAGE_VIEW(location, age));
	}
	return old;
}

void weak_undo_stale_read(void)
{
	if (displaced.address)
		memory_write(displaced.address, displaced.size, displaced.value);
	displaced.address = 0;
}

void weak_fence(int order)
{
	if (order == __ATOMIC_ACQUIRE) {
		view_copy(MY(CUR), MY(SEEN));
	} else if (order == __ATOMIC_RELEASE) {
		view_join(MY(OUT), MY(OWN));
	} else {
		view_join(SPREAD, MY(SEEN));
		/* OWN and UNLOCKED are now below the others, and would only tell states apart. */
		for (unsigned int which = CUR; which <= UNLOCKED; which++)
			view_copy(MY(which), SPREAD);
	}
}

/* An unlock and a later lock order what is around them, but are no full barrier. */
void weak_lock(unsigned int lock)
{
	view_join(LOCK_VIEW(lock), MY(UNLOCKED));
	acquire(LOCK_VIEW(lock));
	view_join(MY(OUT), LOCK_VIEW(lock));
	/* Nobody looks at it before the unlock has set it anew. */
	view_clear(LOCK_VIEW(lock));
}

void weak_unlock(unsigned int lock)
{
	view_copy(LOCK_VIEW(lock), MY(SEEN));
	view_join(LOCK_VIEW(lock), MY(OUT));
	view_join(LOCK_VIEW(lock), SPREAD);
	view_copy(MY(UNLOCKED), MY(SEEN));
}

void weak_send_irq(unsigned int cpu)
{
	view_join(CPU_VIEW(cpu, IRQ), MY(SEEN));
}

void weak_take_irq(void)
{
	acquire(MY(IRQ));
	if (!this_cpu()->raised_vectors)
		view_clear(MY(IRQ));
}

/* Drop the messages that no CPU can read any more. A spare CPU never runs. */
void weak_forget_history(void)
{
	history_drop_passed(((1ULL << check_nr_acting_cpus()) - 1) << CPU_VIEW(0, CUR));
}

void weak_forget_object(uintptr_t start, size_t size)
{
	for (unsigned int location = 0; location < nr_locations; location++) {
		if (addresses[location] - start >= size)
			continue;
		history_drop_location(location);
		view_clear(MESSAGE_VIEW(location, 0));
	}
}

/* Every CPU has had a full barrier since the pointers to @object were overwritten. */
void weak_end_grace_period(const struct object *object)
{
	for (size_t i = 0; i < history.count; i++) {
		const struct old_message *message = &history.old[i];

		if (message->value - (uintptr_t)object->start >= object->size)
			continue;
		for (unsigned int cpu = 0; cpu < machine.nr_cpus; cpu++) {
			view_advance(CPU_VIEW(cpu, CUR), message->location, message->age - 1);
			view_advance(CPU_VIEW(cpu, SEEN), message->location, message->age - 1);
		}
	}
}
