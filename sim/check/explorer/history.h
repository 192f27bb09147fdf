/* SPDX-License-Identifier: GPL-2.0-only */
/* What weak memory remembers: the stores that have been overwritten, and who knows that. */
#ifndef _CHECK_HISTORY_H
#define _CHECK_HISTORY_H

#include "explorer.h"

#define MAX_LOCATIONS 255

/* A location has at most this many messages. The newest has age 0, and its value is in memory. */
#define WEAK_HISTORY	 3
#define MAX_OLD_MESSAGES (MAX_LOCATIONS * (WEAK_HISTORY - 1))

/* A view is a number. These are its words of bits in an old message. */
enum view_kind {
	VIEWS_OF_CPUS,
	VIEWS_OF_LOCKS,
	VIEWS_OF_MESSAGES
};

#define LOCATION_WORDS		    ((MAX_LOCATIONS + 63) / 64)
#define VIEW(kind, n)		    (64 * (kind) + (n))
#define MESSAGE_VIEW(location, age) VIEW(VIEWS_OF_MESSAGES + (age)*LOCATION_WORDS, location)
#define VIEW_WORDS		    (VIEWS_OF_MESSAGES + WEAK_HISTORY * LOCATION_WORDS)

struct old_message {
	u64 passed_by[VIEW_WORDS]; /* the views that have come to a newer one */
	u64 value;
	u16 location;
	u16 age;
	u16 size;
	u16 glued; /* the next message is an update of this one, and nothing can come between */
};

/* Equal histories have equal bytes, up to history_size(). */
struct history {
	size_t count;
	struct old_message old[MAX_OLD_MESSAGES]; /* by location, then by age */
};

extern struct history history;
extern bool history_overflowed;

static inline size_t history_size(const struct history *of)
{
	return offsetof(struct history, old) + of->count * sizeof(*of->old);
}

/* NULL if @location has no message of that @age, which is not 0. */
const struct old_message *history_find(unsigned int location, unsigned int age);

/* The age of the oldest message of @location that @view has not passed. */
unsigned int view_age(unsigned int view, unsigned int location);
void view_advance(unsigned int view, unsigned int location, unsigned int age);
void view_join(unsigned int view, unsigned int other);
void view_copy(unsigned int view, unsigned int other);
void view_clear(unsigned int view);

/*
 * Put a message, which passes on @view, right after the one that has @message's age.
 * It gets that age. The value in @message is the one that now is not in memory.
 */
void history_insert(struct old_message message, unsigned int view);

void history_drop_location(unsigned int location);

/* Drop what has been passed by all of @views, which are bits among VIEWS_OF_CPUS. */
void history_drop_passed(u64 views);

/* The old messages of a history where they lie: in a row, or each at its number of words. */
struct message_list {
	size_t count;
	const void *base;
	const u32 *numbers;
};

/* Whether @wide has every message of @narrow, and no view that is further along. */
bool history_covers(struct message_list wide, struct message_list narrow);

#endif /* _CHECK_HISTORY_H */
