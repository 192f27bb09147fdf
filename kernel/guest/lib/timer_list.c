// SPDX-License-Identifier: GPL-2.0-only
#define _GNU_SOURCE
#include "timer_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "controls.h"
#include "support.h"

#define TIMER_LIST "/proc/timer_list"
#define NO_CPU	   (-2)

const char *const timer_counter_names[NR_TIMER_COUNTERS] = {
	[NR_EVENTS] = "nr_events",     [NR_HANGS] = "nr_hangs",
	[NR_PROGRAMS] = "nr_programs", [NR_RESTARTS] = "nr_restarts",
	[NR_IN_PLACE] = "nr_in_place", [NR_EMPTY] = "nr_empty",
	[NR_DEFERRED] = "nr_deferred", [COUPLED_EVENTS] = "coupled_events",
};

struct parser {
	struct timer_list *list;
	bool in_hrtick; /* the latest timer is the hrtick */
};

static void parse_field(struct parser *parser, const char *name, long long value)
{
	struct timer_list *list = parser->list;

	if (!strcmp(name, "hres_active"))
		list->high_resolution = value;
	if (!strcmp(name, "expires_next") || !strcmp(name, "next_event"))
		list->unarmed |= value == INT64_MAX;
	for (int i = 0; i < NR_TIMER_COUNTERS; i++) {
		if (strcmp(name, timer_counter_names[i]) != 0)
			continue;
		if (list->counter[i] == NOT_COUNTED)
			list->counter[i] = 0;
		list->counter[i] += value;
	}
}

static void note_timer(struct parser *parser, int64_t expiry, int64_t distance)
{
	struct timer_list *list = parser->list;

	if (list->nr_listed < MAX_LISTED)
		list->expiries[list->nr_listed++] = expiry;
	if (parser->in_hrtick) {
		list->hrtick_at = expiry;
		list->hrtick_in = distance;
	}
}

static void parse_line(struct parser *parser, const char *line)
{
	char name[32];
	long long expiry, value;

	if (sscanf(line, " #%*d: %*s %31[^,]", name) == 1) {
		parser->in_hrtick = !strcmp(name, "hrtick");
	} else if (sscanf(line, " # expires at %lld-%*s nsecs [in %lld", &expiry, &value) == 2) {
		note_timer(parser, expiry, value);
	} else if (sscanf(line + strspn(line, " ."), "%31[a-z_] : %lld", name, &value) == 2) {
		parse_field(parser, name, value);
	} else {
		sscanf(line, "Clock Event Device: %31s", parser->list->device);
	}
}

void timer_list_read(int cpu, struct timer_list *list)
{
	FILE *file = fopen(TIMER_LIST, "re");
	struct parser parser = { .list = list };
	int section = NO_CPU;
	char line[256];

	need(file, TIMER_LIST);
	memset(list, 0, sizeof(*list));
	for (int i = 0; i < NR_TIMER_COUNTERS; i++)
		list->counter[i] = NOT_COUNTED;

	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "cpu: %d", &section) == 1 ||
		    sscanf(line, "Per CPU device: %d", &section) == 1)
			continue;
		if (!strncmp(line, "Tick Device:", strlen("Tick Device:")))
			section = NO_CPU;
		if (section == NO_CPU)
			sscanf(line, "clock read: %15s", list->clock_read);
		else if (cpu == ALL_CPUS || cpu == section)
			parse_line(&parser, line);
	}
	fclose(file);
	if (list->counter[NR_EVENTS] == NOT_COUNTED)
		fail("%s counts no timer interrupts for CPU %d", TIMER_LIST, cpu);
}

void timer_list_since(const struct timer_list *start, int cpu, struct timer_list *list)
{
	timer_list_read(cpu, list);
	for (int i = 0; i < NR_TIMER_COUNTERS; i++) {
		if (list->counter[i] != NOT_COUNTED)
			list->counter[i] -= start->counter[i];
	}
}

static bool share_a_timer(const struct timer_list *a, const struct timer_list *b)
{
	for (int i = 0; i < a->nr_listed; i++) {
		for (int j = 0; j < b->nr_listed; j++) {
			if (a->expiries[i] == b->expiries[j])
				return true;
		}
	}
	return false;
}

void check_armed(int cpu)
{
	struct timer_list list, later;

	timer_list_read(cpu, &list);
	if (!list.unarmed)
		return;
	/* The timers come first in the file. Without a tick, the last may have gone since. */
	timer_list_read(cpu, &later);
	if (share_a_timer(&list, &later))
		fail("CPU %d runs a task with timers queued and its device unarmed", cpu);
}

static struct timer_list at_start;

static void report_paths(void)
{
	char clocksource[CLOCKSOURCE_NAME_SIZE];
	struct timer_list list;

	current_clocksource(clocksource);
	timer_list_since(&at_start, ALL_CPUS, &list);
	printf("# ran: clocksource=%s clock_read=%s device=%s", clocksource,
	       *list.clock_read ? list.clock_read : "indirect", list.device);
	for (int i = 0; i < NR_TIMER_COUNTERS; i++) {
		if (list.counter[i] != NOT_COUNTED)
			printf(" %s=%lld", timer_counter_names[i], list.counter[i]);
	}
	putchar('\n');
}

void timer_test_plan(int cases)
{
	timer_list_read(ALL_CPUS, &at_start);
	if (!at_start.high_resolution)
		skip_all("the timers are not in high resolution mode");
	tap_plan(cases);
	atexit(report_paths);
}
