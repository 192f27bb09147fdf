/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Linux 6.12 starts the hrtick in the pick, before sched_switch. The hrtick series,
 * like Linux 7.1, updates it at the end of schedule(), after that event. As events
 * enter the look-ahead window, this tells which kind of kernel wrote them, and
 * hands a late update back to its switch.
 */
#ifndef SCHEDLAB_LATE_HRTICK_H
#define SCHEDLAB_LATE_HRTICK_H

#include <stdbool.h>
#include <stdint.h>

struct event;

enum hrtick_update {
	HRTICK_UNCHANGED,
	HRTICK_STARTED,
	HRTICK_CANCELLED,
};

struct late_hrtick {
	struct late_hrtick_cpu *cpus;
	int64_t votes; /* what speaks for a late update, less what speaks against it */
	bool certain; /* the trace has events that only such a kernel has */
	bool has_cancels;
};

/* Returns false if out of memory. */
bool late_hrtick_init(struct late_hrtick *late);
void late_hrtick_destroy(struct late_hrtick *late);

/* @event has its symbol, and stays at its address while it is in the window. */
void late_hrtick_note(struct late_hrtick *late, struct event *event);

static inline bool hrtick_is_late(const struct late_hrtick *late)
{
	return late->certain || late->votes > 0;
}

#endif /* SCHEDLAB_LATE_HRTICK_H */
