// SPDX-License-Identifier: GPL-2.0-only
/* What a search has reached, so that it cannot pass by doing nothing. */
#include <string.h>

#include "search.h"

#define MAX_MARKS 64

#define EVENT_KEY(name, key) key,

static const char *const event_keys[] = { ENV_EVENTS(EVENT_KEY) };
static bool event_reached[NR_ENV_EVENTS];
static const char *marks[MAX_MARKS];
static struct vector outcomes;

/* Whatever the setup does is not the search's doing. */
static bool searching(void)
{
	return machine.nr_steps;
}

void layer_event(enum env_event event)
{
	if (searching())
		machine_note(&event_reached[event]);
}

void check_reach(const char *what)
{
	unsigned int i = 0;

	while (i < MAX_MARKS - 1 && marks[i] && marks[i] != what)
		i++;
	if (searching() && marks[i] != what) {
		marks[i] = what;
		machine.lessons++;
	}
}

bool coverage_reached(const char *what)
{
	for (unsigned int i = 0; i < NR_ENV_EVENTS; i++) {
		if (event_reached[i] && strcmp(event_keys[i], what) == 0)
			return true;
	}
	for (unsigned int i = 0; i < MAX_MARKS && marks[i]; i++) {
		if (strcmp(marks[i], what) == 0)
			return true;
	}
	return false;
}

const u64 *coverage_outcomes(size_t *count)
{
	*count = outcomes.used / sizeof(u64);
	return (const u64 *)outcomes.data;
}

u64 coverage_outcome(void)
{
	u64 (*describe)(void) = machine.scenario->subsystem->outcome;

	return describe ? describe() : 0;
}

void coverage_note_rest(u64 outcome)
{
	size_t count, low = 0, high;
	const u64 *known = coverage_outcomes(&count);
	u64 *slot;

	totals.states_at_rest++;
	if (!machine.scenario->subsystem->outcome)
		return;
	for (high = count; low < high;) {
		size_t middle = (low + high) / 2;

		if (known[middle] == outcome)
			return;
		if (known[middle] < outcome)
			low = middle + 1;
		else
			high = middle;
	}
	vector_push(&outcomes, sizeof(outcome));
	slot = (u64 *)outcomes.data + low;
	memmove(slot + 1, slot, (count - low) * sizeof(*slot));
	*slot = outcome;
}

/* A probe is one instruction, and cannot count itself. */
u64 lessons_learnt(void)
{
	u64 lessons = machine.lessons;

	for (struct check_probe *probe = __start_check_probes; probe < __stop_check_probes; probe++)
		lessons += probe->ran;
	return lessons;
}
