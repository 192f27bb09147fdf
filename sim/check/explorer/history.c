// SPDX-License-Identifier: GPL-2.0-only
/*
 * A view says, for each location, how far along its messages something has come.
 * Few locations have more than one message at a time, so the views are kept the
 * other way round: each old message has a bit for every view. With no old
 * messages there is nothing to keep.
 */
#include <string.h>

#include "history.h"

#define for_each_old(message)                                                                  \
	for (struct old_message *message = history.old; message < history.old + history.count; \
	     message++)

struct history history;
bool history_overflowed;

static bool has_passed(const struct old_message *message, unsigned int view)
{
	return message->passed_by[view / 64] >> view % 64 & 1;
}

static void set_passed(struct old_message *message, unsigned int view, bool passed)
{
	u64 *word = &message->passed_by[view / 64];

	*word = (*word & ~(1ULL << view % 64)) | (u64)passed << view % 64;
}

/* Where the message is, or would be. */
static struct old_message *place_of(unsigned int location, unsigned int age)
{
	for_each_old(message) {
		if (message->location > location ||
		    (message->location == location && message->age >= age))
			return message;
	}
	return history.old + history.count;
}

static bool is_of(const struct old_message *place, unsigned int location)
{
	return place < history.old + history.count && place->location == location;
}

const struct old_message *history_find(unsigned int location, unsigned int age)
{
	const struct old_message *place = place_of(location, age);

	return is_of(place, location) ? place : NULL;
}

unsigned int view_age(unsigned int view, unsigned int location)
{
	unsigned int age = 0;

	for_each_old(message)
		age += message->location == location && !has_passed(message, view);
	return age;
}

void view_advance(unsigned int view, unsigned int location, unsigned int age)
{
	for_each_old(message) {
		if (message->location == location && message->age > age)
			set_passed(message, view, true);
	}
}

void view_join(unsigned int view, unsigned int other)
{
	for_each_old(message)
		message->passed_by[view / 64] |= (u64)has_passed(message, other) << view % 64;
}

void view_copy(unsigned int view, unsigned int other)
{
	for_each_old(message)
		set_passed(message, view, has_passed(message, other));
}

void view_clear(unsigned int view)
{
	for_each_old(message)
		set_passed(message, view, false);
}

static void drop(struct old_message *message)
{
	view_clear(MESSAGE_VIEW(message->location, message->age));
	history.count--;
	memmove(message, message + 1, (history.old + history.count - message) * sizeof(*message));
}

/*
 * Think of the message at that age as split in two. The older half is what it was,
 * and the newer half is the new message. A view that had not passed it has passed
 * neither half.
 */
void history_insert(struct old_message message, unsigned int view)
{
	unsigned int location = message.location, age = message.age;
	struct old_message *place = place_of(location, age);
	struct old_message *oldest = place_of(location, WEAK_HISTORY - 1);
	bool is_full = is_of(oldest, location);
	struct old_message older = message;

	if (age) {
		older = *place;
		older.glued = message.glued;
		place->value = message.value;
		place++;
	}
	if (is_full)
		machine_note(&history_overflowed);
	if (age < WEAK_HISTORY - 1) {
		history.count += !is_full;
		memmove(place + 1, place,
			((is_full ? oldest : history.old + history.count - 1) - place) *
				sizeof(*place));
		*place = older;
		for (; is_of(place, location); place++)
			place->age++;
	}

	for (unsigned int n = WEAK_HISTORY - 1; n > age; n--)
		view_copy(MESSAGE_VIEW(location, n), MESSAGE_VIEW(location, n - 1));
	view_copy(MESSAGE_VIEW(location, age), view);
	view_advance(MESSAGE_VIEW(location, age), location, age);
}

void history_drop_location(unsigned int location)
{
	for (size_t i = history.count; i--;) {
		if (history.old[i].location == location)
			drop(&history.old[i]);
	}
}

void history_drop_passed(u64 views)
{
	for (size_t i = history.count; i--;) {
		if ((history.old[i].passed_by[VIEWS_OF_CPUS] & views) == views)
			drop(&history.old[i]);
	}
}

static bool is_same_message(const struct old_message *a, const struct old_message *b)
{
	return a->location == b->location && a->age == b->age && a->value == b->value &&
	       a->size == b->size && a->glued == b->glued;
}

static const struct old_message *message_at(struct message_list list, size_t index)
{
	if (list.numbers)
		return (const struct old_message *)((const u64 *)list.base + list.numbers[index]);
	return (const struct old_message *)list.base + index;
}

bool history_covers(struct message_list wide, struct message_list narrow)
{
	u64 ahead[VIEW_WORDS] = { 0 }, any = 0;

	if (wide.count < narrow.count)
		return false;
	for (size_t i = 0, at = 0; i < narrow.count; i++, at++) {
		const struct old_message *theirs = message_at(narrow, i), *ours;

		while (at < wide.count && message_at(wide, at)->location < theirs->location)
			at++;
		if (at == wide.count)
			return false;
		ours = message_at(wide, at);
		if (!is_same_message(ours, theirs))
			return false;
		for (unsigned int word = 0; word < VIEW_WORDS; word++)
			ahead[word] |= ours->passed_by[word] & ~theirs->passed_by[word];
		for (unsigned int word = 0; word < VIEWS_OF_MESSAGES + LOCATION_WORDS; word++)
			any |= ahead[word];
		if (any)
			return false;
	}
	/* The view of a message that only @wide has does not count. */
	for (size_t i = 0; i < narrow.count; i++) {
		const struct old_message *theirs = message_at(narrow, i);
		unsigned int view = MESSAGE_VIEW(theirs->location, theirs->age);

		if (ahead[view / 64] >> view % 64 & 1)
			return false;
	}
	return true;
}
