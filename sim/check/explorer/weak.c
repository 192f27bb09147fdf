// SPDX-License-Identifier: GPL-2.0-only
/*
 * Weak memory, for Linux's primitives.
 *
 * A location is a short list of messages, oldest first. Memory holds the value
 * of the newest. A view says, for each location, how far along its list
 * something has come. A message carries the view that a reader gains from it.
 *
 * Three rules differ from the view models of C11, and Linux needs each:
 *  A. A store may land before newer messages, but after all that its CPU has
 *     seen, even through plain loads, and after all that a full barrier spread.
 *  B. A release passes on what its CPU has seen, not only what it has acquired.
 *  C. Every store passes on what full barriers have spread.
 *
 * A store never overtakes an earlier load of its CPU, and history is capped. Both
 * can hide a behaviour, but neither invents one.
 */
#include <string.h>

#include "explorer.h"

#define MAX_LOCATIONS 64

/* How much of a static or stack object a pointer to it is taken to reach. */
#define UNKNOWN_OBJECT_BYTES 128

/* A location's bit is set in plane n once its position is above n, so a join is an OR. */
struct view {
	u64 planes[WEAK_HISTORY - 1];
};

struct cpu_views {
	struct view cur; /* the oldest that it may still read */
	struct view seen; /* cur, and the views of all that it has read */
	struct view own; /* the views of all that it has written */
	struct view out; /* what its next store passes on */
	struct view unlocked; /* seen, at its last unlock */
	struct view irq; /* what the senders of its raised interrupts had seen */
};

#define VIEWS_PER_CPU (sizeof(struct cpu_views) / sizeof(struct view))

/* All zeroes is one message that passes nothing on. */
struct location {
	struct view views[WEAK_HISTORY];
	u64 old_values[WEAK_HISTORY - 1];
	u8 newest;
	u8 glued; /* bit n: message n is an update of n - 1, and nothing can come between */
	u8 size; /* of the old values */
};

struct message {
	struct view view;
	u64 value;
	bool glued;
};

bool weak_history_overflowed;

/* These point into the state. */
static struct cpu_views *cpu_views;
static struct view *spread;
static struct view *lock_views[MAX_LOCKS];
static struct location *locations[MAX_LOCATIONS];

static uintptr_t addresses[MAX_LOCATIONS];
static unsigned int nr_locations;

/* A plain load finds its stale value in memory. This is what belongs there. */
static struct {
	uintptr_t address;
	size_t size;
	u64 value;
} displaced;

static void join(struct view *view, const struct view *other)
{
	for (unsigned int n = 0; n < WEAK_HISTORY - 1; n++)
		view->planes[n] |= other->planes[n];
}

static unsigned int position(const struct view *view, unsigned int location)
{
	unsigned int at = 0;

	for (unsigned int n = 0; n < WEAK_HISTORY - 1; n++)
		at += view->planes[n] >> location & 1;
	return at;
}

static void set_position(struct view *view, unsigned int location, unsigned int at)
{
	for (unsigned int n = 0; n < WEAK_HISTORY - 1; n++)
		view->planes[n] = (view->planes[n] & ~(1ULL << location)) | (u64)(at > n)
										    << location;
}

static void remap_views(struct view *views, size_t count, unsigned int location, const u8 *map)
{
	for (size_t i = 0; i < count; i++)
		set_position(&views[i], location, map[position(&views[i], location)]);
}

/* The list of @location has changed: position n is now @map[n], in every view. */
static void renumber(unsigned int location, const u8 *map)
{
	remap_views(&cpu_views->cur, machine.nr_cpus * VIEWS_PER_CPU, location, map);
	remap_views(spread, 1, location, map);
	for (unsigned int i = 0; i < MAX_LOCKS; i++) {
		if (lock_views[i])
			remap_views(lock_views[i], 1, location, map);
	}
	for (unsigned int i = 0; i < nr_locations; i++)
		remap_views(locations[i]->views, locations[i]->newest + 1, location, map);
}

static unsigned int read_messages(unsigned int index, size_t size, struct message *list)
{
	const struct location *location = locations[index];

	for (unsigned int n = 0; n <= location->newest; n++) {
		list[n].view = location->views[n];
		list[n].glued = location->glued >> n & 1;
		list[n].value = n < location->newest ? location->old_values[n] :
						       memory_read(addresses[index], size);
	}
	return location->newest + 1;
}

/* Leaves memory alone. */
static void write_messages(unsigned int index, size_t size, const struct message *list,
			   unsigned int count)
{
	struct location *location = locations[index];

	memset(location, 0, sizeof(*location));
	location->newest = count - 1;
	location->size = count > 1 ? size : 0;
	for (unsigned int n = 0; n < count; n++) {
		location->views[n] = list[n].view;
		if (n && list[n].glued)
			location->glued |= 1U << n;
		if (n < location->newest)
			location->old_values[n] = list[n].value;
	}
}

static void drop_oldest(unsigned int index, unsigned int dropped)
{
	size_t size = locations[index]->size;
	struct message list[WEAK_HISTORY];
	unsigned int count = read_messages(index, size, list);
	u8 map[WEAK_HISTORY];

	write_messages(index, size, list + dropped, count - dropped);
	for (unsigned int n = 0; n < WEAK_HISTORY; n++)
		map[n] = n > dropped ? n - dropped : 0;
	renumber(index, map);
}

/* Put @message right after position @after, and return where it ended up. */
static unsigned int insert(unsigned int index, size_t size, unsigned int after,
			   const struct message *message)
{
	struct message list[WEAK_HISTORY + 1];
	unsigned int count = read_messages(index, size, list);
	unsigned int dropped = count == WEAK_HISTORY;
	unsigned int at = after + 1 - dropped;
	u8 map[WEAK_HISTORY];

	memmove(&list[after + 2], &list[after + 1], (count - after - 1) * sizeof(*list));
	list[after + 1] = *message;
	weak_history_overflowed |= dropped;
	write_messages(index, size, list + dropped, count + 1 - dropped);

	for (unsigned int n = 0; n < WEAK_HISTORY; n++) {
		unsigned int moved = n + (n > after);

		map[n] = moved > dropped ? moved - dropped : 0;
	}
	renumber(index, map);
	set_position(&locations[index]->views[at], index, at);
	return at;
}

static struct cpu_views *my_views(void)
{
	return &cpu_views[machine.cpu];
}

static void acquire(const struct view *view)
{
	join(&my_views()->cur, view);
	join(&my_views()->seen, view);
}

/* Stands in for address dependencies: a pointer orders the object that it points to. */
static void follow_pointer(u64 pointer, const struct view *view)
{
	const struct object *object = heap_object((void *)pointer);
	uintptr_t start = object && !object->percpu ? (uintptr_t)object->start : pointer;
	size_t size = object ? object->size : UNKNOWN_OBJECT_BYTES;
	struct view within = { 0 };

	for (unsigned int i = 0; i < nr_locations; i++) {
		if (addresses[i] - start < size)
			set_position(&within, i, position(view, i));
	}
	acquire(&within);
}

static void observe(unsigned int index, unsigned int at, const struct message *message, int order)
{
	struct cpu_views *me = my_views();

	set_position(&me->cur, index, at);
	join(&me->seen, &me->cur);
	join(&me->seen, &message->view);
	if (order == __ATOMIC_ACQUIRE)
		acquire(&message->view);
	if (at != locations[index]->newest)
		machine.read_stale = true;
}

static void publish(unsigned int index, const struct frame *frame, unsigned int after,
		    struct message *message)
{
	struct cpu_views *me = my_views();
	unsigned int at;

	join(&message->view, &me->out);
	join(&message->view, spread);
	if (frame_order(frame) == __ATOMIC_RELEASE)
		join(&message->view, &me->seen);

	at = insert(index, frame_size(frame), after, message);
	if (at == locations[index]->newest && !call_is_plain(frame_call(frame)))
		memory_write(frame->a, frame_size(frame), message->value);
	set_position(&me->cur, index, at);
	join(&me->seen, &me->cur);
	join(&me->own, &locations[index]->views[at]);
}

/* Rule A, and an update stays next to what it read. */
static bool can_write_after(unsigned int index, unsigned int at)
{
	return at >= position(&my_views()->seen, index) && at >= position(spread, index) &&
	       !(locations[index]->glued >> (at + 1) & 1);
}

/* The message that the access reads, or writes after. The newest is the first choice. */
static unsigned int choose_message(unsigned int index, const struct frame *frame,
				   const struct message *list, unsigned int count)
{
	unsigned int oldest = position(&my_views()->cur, index);
	unsigned int call = frame_call(frame);
	u8 usable[WEAK_HISTORY] = { count - 1 };
	unsigned int nr_usable = 1;

	/* We never learn what a plain store writes, so it can only go last. */
	for (unsigned int at = count - 1; call != CALL_PLAIN_WRITE && at-- > oldest;) {
		u64 value;

		if (call == CALL_PLAIN_READ || !access_updates(frame, list[at].value, &value) ||
		    can_write_after(index, at))
			usable[nr_usable++] = at;
	}
	return usable[machine_choose(nr_usable)];
}

static unsigned int add_location(uintptr_t address)
{
	if (nr_locations == MAX_LOCATIONS)
		machine_give_up(ESCAPE_LIMIT, "the weak model follows at most 64 shared locations");
	addresses[nr_locations] = address;
	locations[nr_locations] = arena_carve(sizeof(struct location));
	shadow_of(address)->location = ++nr_locations;
	return nr_locations - 1;
}

/* The old values of a location mean nothing to an access that covers other bytes. */
static void check_sizes(uintptr_t address, size_t size)
{
	for (uintptr_t start = address & -sizeof(u64); start < address + size; start++) {
		unsigned int index = shadow_of(start)->location - 1;
		const struct location *location = index < nr_locations ? locations[index] : NULL;

		if (!location || !location->newest || start + location->size <= address ||
		    (start == address && location->size == size))
			continue;
		/* On a stack it is another variable by now. */
		if (stack_owner(address) == HOST_CONTEXT)
			machine_give_up(ESCAPE_LIMIT,
					"the weak model cannot mix sizes at one location");
		drop_oldest(index, location->newest);
	}
}

static u64 update(unsigned int index, const struct frame *frame, unsigned int at,
		  const struct message *old, u64 value)
{
	struct message message = { old->view, value, true };
	bool ordered = frame_order(frame) == __ATOMIC_SEQ_CST;

	if (ordered)
		weak_fence(__ATOMIC_SEQ_CST);
	observe(index, at, old, __ATOMIC_RELAXED);
	publish(index, frame, at, &message);
	if (ordered)
		weak_fence(__ATOMIC_SEQ_CST);
	return old->value;
}

u64 weak_access(const struct frame *frame)
{
	unsigned int index = shadow_of(frame->a)->location - 1;
	unsigned int call = frame_call(frame), at;
	struct message list[WEAK_HISTORY], message = { 0 };
	size_t size = frame_size(frame);

	/* A copy of a whole struct takes effect at once. */
	if (size > sizeof(u64) || (size & (size - 1))) {
		if (call_writes(call))
			weak_forget_object(frame->a, size);
		return 0;
	}
	check_sizes(frame->a, size);
	if (index >= nr_locations) {
		if (!call_writes(call))
			return memory_read(frame->a, size);
		index = add_location(frame->a);
	}
	at = choose_message(index, frame, list, read_messages(index, size, list));

	if (call == CALL_PLAIN_WRITE || call == CALL_STORE) {
		access_updates(frame, 0, &message.value);
		publish(index, frame, at, &message);
		return 0;
	}
	if (call != CALL_PLAIN_READ && access_updates(frame, list[at].value, &message.value))
		return update(index, frame, at, &list[at], message.value);

	observe(index, at, &list[at], frame_order(frame));
	if (call == CALL_PLAIN_READ) {
		displaced = (typeof(displaced)){ frame->a, size, memory_read(frame->a, size) };
		memory_write(frame->a, size, list[at].value);
	} else if (size == sizeof(void *) && in_state(list[at].value)) {
		follow_pointer(list[at].value, &list[at].view);
	}
	return list[at].value;
}

void weak_undo_stale_read(void)
{
	if (displaced.address)
		memory_write(displaced.address, displaced.size, displaced.value);
	displaced.address = 0;
}

void weak_fence(int order)
{
	struct cpu_views *me = my_views();

	if (order == __ATOMIC_ACQUIRE) {
		me->cur = me->seen;
	} else if (order == __ATOMIC_RELEASE) {
		join(&me->out, &me->own);
	} else {
		join(spread, &me->seen);
		/* The other two are now below these, and would only tell equal states apart. */
		me->cur = me->seen = me->out = me->own = me->unlocked = *spread;
	}
}

static struct view *lock_view(unsigned int lock)
{
	if (!lock_views[lock])
		lock_views[lock] = arena_carve(sizeof(struct view));
	return lock_views[lock];
}

/* An unlock and a later lock order what is around them, but are no full barrier. */
void weak_lock(unsigned int lock)
{
	struct cpu_views *me = my_views();
	struct view gained = *lock_view(lock);

	join(&gained, &me->unlocked);
	acquire(&gained);
	join(&me->out, &gained);
}

void weak_unlock(unsigned int lock)
{
	struct view *view = lock_view(lock);

	*view = my_views()->seen;
	join(view, &my_views()->out);
	join(view, spread);
	my_views()->unlocked = my_views()->seen;
}

void weak_send_irq(unsigned int cpu)
{
	join(&cpu_views[cpu].irq, &my_views()->seen);
}

void weak_take_irq(void)
{
	acquire(&my_views()->irq);
	if (!this_cpu()->raised_vectors)
		my_views()->irq = (struct view){ 0 };
}

/* Drop the messages that no CPU can read any more. */
void weak_forget_history(void)
{
	struct view all = cpu_views[0].cur;

	for (unsigned int cpu = 1; cpu < machine.nr_cpus; cpu++) {
		for (unsigned int n = 0; n < WEAK_HISTORY - 1; n++)
			all.planes[n] &= cpu_views[cpu].cur.planes[n];
	}
	for (u64 behind = all.planes[0]; behind; behind &= behind - 1) {
		unsigned int index = __builtin_ctzll(behind);

		drop_oldest(index, position(&all, index));
	}
}

void weak_forget_object(uintptr_t start, size_t size)
{
	for (unsigned int i = 0; i < nr_locations; i++) {
		if (addresses[i] - start >= size)
			continue;
		drop_oldest(i, locations[i]->newest);
		memset(locations[i], 0, sizeof(struct location));
	}
}

void weak_init(void)
{
	if (!machine.weak)
		return;
	cpu_views = arena_carve(machine.nr_cpus * sizeof(*cpu_views));
	spread = arena_carve(sizeof(*spread));
}
