// SPDX-License-Identifier: GPL-2.0-only
/* What a search meets and goes on from: data races, broken policy rules, and known bugs. */
#include <stdio.h>
#include <string.h>

#include "explorer.h"
#include "json.h"

#define MAX_RACES 1024
#define MAX_NOTES 32
#define MAX_BUGS  32

/* The return addresses of two accesses, the lower first. */
static struct race {
	uintptr_t first, second;
} races[MAX_RACES];
static struct env_violation notes[MAX_NOTES];
static const char *avoided[MAX_BUGS];
static unsigned int nr_races, nr_notes, nr_avoided;

void findings_add_race(const struct frame *one, const struct frame *other)
{
	bool in_order = one->pc < other->pc;
	struct race race = { in_order ? one->pc : other->pc, in_order ? other->pc : one->pc };

	for (unsigned int i = 0; i < nr_races; i++) {
		if (races[i].first == race.first && races[i].second == race.second)
			return;
	}
	if (nr_races == MAX_RACES)
		machine_give_up(ESCAPE_LIMIT, "there are too many data races");
	races[nr_races++] = race;
}

static bool is_policy(const char *rule)
{
	const char *const *listed = machine.scenario->subsystem->policy_rules;

	while (listed && *listed && strcmp(*listed, rule) != 0)
		listed++;
	return listed && *listed;
}

/* The first of each rule is kept. */
bool findings_add_note(const char *rule, const char *fmt, va_list args)
{
	if (machine.strict || !is_policy(rule))
		return false;
	for (unsigned int i = 0; i < nr_notes; i++) {
		if (strcmp(notes[i].invariant, rule) == 0)
			return true;
	}
	if (nr_notes == MAX_NOTES)
		machine_give_up(ESCAPE_LIMIT, "too many policy rules are broken");
	notes[nr_notes].invariant = rule;
	vsnprintf(notes[nr_notes++].detail, sizeof(notes->detail), fmt, args);
	return true;
}

bool findings_avoid(const char *bug)
{
	if (is_listed(bug, machine.exposed))
		return false;
	for (unsigned int i = 0; i < nr_avoided; i++) {
		if (strcmp(avoided[i], bug) == 0)
			return true;
	}
	if (nr_avoided == MAX_BUGS)
		machine_give_up(ESCAPE_LIMIT, "there are too many known bugs");
	avoided[nr_avoided++] = bug;
	return true;
}

void findings_print(void)
{
	json_open("races", '[');
	for (unsigned int i = 0; i < nr_races; i++) {
		json_open(NULL, '[');
		json_number(NULL, races[i].first);
		json_number(NULL, races[i].second);
		json_close(']');
	}
	json_close(']');

	json_open("notes", '{');
	for (unsigned int i = 0; i < nr_notes; i++)
		json_string(notes[i].invariant, notes[i].detail);
	json_close('}');

	json_open("avoided", '[');
	for (unsigned int i = 0; i < nr_avoided; i++)
		json_string(NULL, avoided[i]);
	json_close(']');
}
