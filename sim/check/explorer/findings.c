// SPDX-License-Identifier: GPL-2.0-only
/* What a search meets and goes on from: data races, broken policy rules, and known bugs. */
#include <stdio.h>
#include <string.h>

#include "explorer.h"
#include "json.h"

#define MAX_RACES 4096UL
#define MAX_NOTES 32
#define MAX_BUGS  32

/* A hash table, in which a free slot has no @first. */
static struct race {
	uintptr_t first, second; /* the return addresses of the accesses, the lower first */
	const char *type; /* of the object; NULL for a variable */
	uintptr_t offset; /* in the object; or the variable's address; or zero on a stack */
} races[2 * MAX_RACES];
static struct env_violation notes[MAX_NOTES];
static const char *avoided[MAX_BUGS];
static unsigned int nr_races, nr_notes, nr_avoided;

/* All objects of a type count as one, and so do all CPUs' copies of a variable. */
static void locate(struct race *race, uintptr_t address)
{
	uintptr_t in_units = address - (uintptr_t)percpu_unit(0);
	const struct object *object;

	if (!in_state(address))
		return;
	if (shadow_of(address)->object) {
		object = heap_object_at(shadow_of(address)->object - 1);
		race->type = object->type;
		race->offset = address - (uintptr_t)object->start;
		if (object->percpu)
			race->offset %= percpu_unit_bytes();
	} else if (in_units < machine.nr_cpus * percpu_unit_bytes()) {
		race->offset = address - layer_percpu_offset(in_units / percpu_unit_bytes());
	} else if (address - (uintptr_t)&check_memory >= sizeof(check_memory)) {
		race->offset = address;
	}
}

void findings_add_race(const struct frame *one, const struct frame *other)
{
	bool in_order = one->pc < other->pc;
	struct race race = { .first = in_order ? one->pc : other->pc,
			     .second = in_order ? other->pc : one->pc };
	size_t slot;

	locate(&race, one->a > other->a ? one->a : other->a);
	for (slot = race.first * 31 + race.second + race.offset;; slot++) {
		slot %= 2 * MAX_RACES;
		if (!races[slot].first)
			break;
		if (memcmp(&races[slot], &race, sizeof(race)) == 0)
			return;
	}
	if (nr_races == MAX_RACES)
		machine_give_up(ESCAPE_LIMIT, "there are too many data races");
	races[slot] = race;
	nr_races++;
	machine.lessons++;
}

bool findings_is_policy(const char *rule)
{
	const char *const *listed = machine.scenario->subsystem->policy_rules;

	while (listed && *listed && strcmp(*listed, rule) != 0)
		listed++;
	return listed && *listed;
}

/* The first of each rule is kept. */
bool findings_add_note(const char *rule, const char *fmt, va_list args)
{
	if (machine.strict || !findings_is_policy(rule))
		return false;
	for (unsigned int i = 0; i < nr_notes; i++) {
		if (strcmp(notes[i].invariant, rule) == 0)
			return true;
	}
	if (nr_notes == MAX_NOTES)
		machine_give_up(ESCAPE_LIMIT, "too many policy rules are broken");
	machine.lessons++;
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
	machine.lessons++;
	return true;
}

void findings_print(void)
{
	json_open("races", '[');
	for (unsigned int i = 0; i < 2 * MAX_RACES; i++) {
		if (!races[i].first)
			continue;
		json_open(NULL, '{');
		json_open("pcs", '[');
		json_number(NULL, races[i].first);
		json_number(NULL, races[i].second);
		json_close(']');
		json_string("type", races[i].type ?: "");
		json_number("offset", races[i].offset);
		json_close('}');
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
