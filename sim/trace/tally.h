/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds the summary of a trace, whatever its format. */
#ifndef SCHEDLAB_TALLY_H
#define SCHEDLAB_TALLY_H

#include "trace_reader.h"

#define TALLY_SLOT_BITS 14
#define TALLY_SLOTS	(1 << TALLY_SLOT_BITS) /* twice TRACE_MAX_EVENT_NAMES */

/* Zeroed, then passed to tally_init(). Pages that a trace does not need stay untouched. */
struct tally {
	struct trace_summary summary;
	struct trace_event_count counts[TRACE_MAX_EVENT_NAMES];
	char names[TRACE_MAX_EVENT_NAMES][TRACE_MAX_EVENT_NAME_LEN + 1];
	uint16_t slots[TALLY_SLOTS]; /* a hash table of indexes into @counts, plus one */
	uint64_t seen_tids[TRACE_MAX_TID / 64 + 1];
};

void tally_init(struct tally *tally, const char *format);

/*
 * Count an event, of which only the CPU and time are used. @length is at most
 * TRACE_MAX_EVENT_NAME_LEN. Returns false for one distinct name too many.
 */
bool tally_event(struct tally *tally, const char *name, size_t length,
		 const struct trace_event *event);

/* Note the tasks and CPUs that a decoded event names. */
void tally_fields(struct tally *tally, const struct trace_event *event);

/* These return false when the number of lost events overflows. */
bool tally_loss_marker(struct tally *tally, const struct trace_event *event);
bool tally_overwritten(struct tally *tally, uint64_t count);

void tally_unreadable(struct tally *tally, uint64_t line, const char *text, const char *cause);
void tally_forget_unreadable(struct tally *tally);

#endif /* SCHEDLAB_TALLY_H */
