// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <report_table.h>
#include <report_text.h>

#include "commands.h"
#include "simulation.h"

enum row_flags {
	MAIN = 1, /* in the compact form too */
	NO_RATIO = 2,
	SHARE = 4,
};

struct row {
	const char *key;
	const char *label;
	unsigned int flags;
};

static const struct row cid_rows[] = {
	{ "switches", "context switches", NO_RATIO },
	{ "atomics_in_switch", "atomic operations inside switches", MAIN },
	{ "atomics_in_upkeep", "atomic operations at fork, exit etc.", MAIN },
	{ "atomics_per_switch", "all atomic operations, per switch", MAIN },
	{ "barriers_per_switch", "all barriers, per switch", MAIN },
	{ "line_transfers_per_switch", "all cache-line transfers, per switch", MAIN },
	{ "mode_changes", "mode changes", NO_RATIO },
	{ "highest_id", "highest ID", NO_RATIO },
	{ 0 },
};

static const struct row timer_rows[] = {
	{ "clockevent_programs", "device writes", MAIN },
	{ "counter_reads", "counter reads", 0 },
	{ "tree_operations", "tree operations", MAIN },
	{ "in_place_share", "restarts kept in place", SHARE | NO_RATIO },
	{ "interrupts", "interrupts", 0 },
	{ "empty_interrupts", "interrupts that ran nothing", MAIN | NO_RATIO },
	{ 0 },
};

static const struct row tlb_rows[] = {
	{ "ipis", "IPIs", MAIN },
	{ "full_flushes", "full flushes", 0 },
	{ "partial_flushes", "partial flushes", 0 },
	{ "switch_full_flushes", "full flushes at a switch", 0 },
	{ "waits_preempt_off", "waits with preemption off", MAIN },
	{ 0 },
};

static const struct section {
	const char *key;
	const char *title;
	const struct row *rows;
} sections[] = {
	{ "cid", "Concurrency IDs", cid_rows },
	{ "timer", "Timers", timer_rows },
	{ "tlb", "TLB", tlb_rows },
};

/* NULL for a member that is absent or null. */
static struct json_object *get(struct json_object *json, const char *key)
{
	return json_object_object_get(json, key);
}

static const char *get_text(struct json_object *json, const char *key)
{
	return json_object_get_string(get(json, key));
}

static uint64_t get_count(struct json_object *json, const char *key)
{
	return json_object_get_uint64(get(json, key));
}

static bool is_workload(struct json_object *json)
{
	return get(get(json, "input"), "seed");
}

static struct json_object *figure(struct json_object *json, const char *variant,
				  const struct section *section, const char *key)
{
	return get(get(get(json, variant), section->key), key);
}

static void add_figure(struct report_table *table, struct json_object *value, unsigned int flags)
{
	if (!value)
		report_table_cell(table, "-");
	else if (flags & SHARE)
		report_table_cell(table, "%.1f%%", 100 * json_object_get_double(value));
	else if (json_object_is_type(value, json_type_double))
		report_table_cell(table, "%.3f", json_object_get_double(value));
	else
		report_table_count(table, json_object_get_uint64(value));
}

static void add_ratio(struct report_table *table, double baseline, double new)
{
	if (new > 0)
		report_table_cell(table, "%.2fx", baseline / new);
	else
		report_table_cell(table, "%s", baseline > 0 ? "all gone" : "-");
}

static void add_row(struct report_table *table, struct json_object *json,
		    const struct section *section, const struct row *row)
{
	struct json_object *baseline = figure(json, "baseline", section, row->key);
	struct json_object *new = figure(json, "new", section, row->key);
	struct json_object *traced = figure(json, "traced", section, row->key);

	report_table_row(table, STYLE_PLAIN);
	report_table_cell(table, "  %s", row->label);
	add_figure(table, baseline, row->flags);
	add_figure(table, new, row->flags);
	if (row->flags & NO_RATIO)
		report_table_cell(table, "%s", "");
	else
		add_ratio(table, json_object_get_double(baseline), json_object_get_double(new));
	if (traced)
		add_figure(table, traced, row->flags);
}

static void add_section(struct report_table *table, struct json_object *json,
			const struct section *section, bool compact)
{
	if (!json_object_get_boolean(figure(json, "new", section, "has_events"))) {
		report_table_note(table, "%s: the %s has no such events", section->title,
				  is_workload(json) ? "workload" : "trace");
		return;
	}
	report_table_note(table, "%s", section->title);
	for (const struct row *row = section->rows; row->key; row++) {
		if (!compact || row->flags & MAIN)
			add_row(table, json, section, row);
	}
}

static void print_table(struct json_object *json, bool compact)
{
	struct report_table *table = report_table_new("lrrrr");

	report_table_row(table, STYLE_BOLD);
	report_table_cell(table, "%s", "");
	report_table_cell(table, "Linux 6.12");
	report_table_cell(table, "%9s", "new");
	report_table_cell(table, "6.12 / new");
	if (!is_workload(json))
		report_table_cell(table, "traced");
	for (size_t i = 0; i < ARRAY_SIZE(sections); i++)
		add_section(table, json, &sections[i], compact);
	report_table_print(table, stdout);
	report_table_free(table);
}

static void print_amount(uint64_t count, const char *noun)
{
	char *digits = report_grouped(count);

	printf("%s %s%s, ", digits, noun, count == 1 ? "" : "s");
	free(digits);
}

static void print_size(struct json_object *json)
{
	struct json_object *input = get(json, "input");

	print_amount(get_count(input, "cpus"), "CPU");
	print_amount(get_count(input, "tasks"), "task");
	if (is_workload(json))
		printf("seed %" PRIu64 ", ", get_count(input, "seed"));
	else
		print_amount(get_count(input, "total_events"), "event");
	if (get_count(input, "lost_events"))
		print_amount(get_count(input, "lost_events"), "lost event");
	printf("%.3f s\n", (double)get_count(input, "span_ns") / 1e9);
}

static void print_list(const char *title, struct json_object *texts)
{
	if (!json_object_array_length(texts))
		return;
	printf("\n%s\n", title);
	for (size_t i = 0; i < json_object_array_length(texts); i++)
		report_paragraph(stdout, "  - ",
				 json_object_get_string(json_object_array_get_idx(texts, i)));
}

static void print_verdict(struct json_object *json)
{
	struct json_object *violation = get(json, "violation");

	if (json_object_get_boolean(get(json, "verified")))
		printf("\n%sVerified:%s no check found a broken invariant.\n",
		       report_style(stdout, STYLE_GOOD), report_style(stdout, STYLE_PLAIN));
	if (!violation)
		return;

	printf("\n%sViolation:%s %s in the %s code, at operation %" PRIu64,
	       report_style(stdout, STYLE_BAD), report_style(stdout, STYLE_PLAIN),
	       get_text(violation, "invariant"), get_text(violation, "variant"),
	       get_count(violation, "operation"));
	if (get(violation, "line"))
		printf(", line %" PRIu64, get_count(violation, "line"));
	puts(". The counts end there.");
	report_paragraph(stdout, "  ", get_text(violation, "detail"));
}

void simulation_print(struct json_object *json)
{
	const char *path = get_text(get(json, "input"), "name");
	char *name = report_printable(strcmp(path, "-") != 0 ? path : "<stdin>");

	printf("%s: ", name);
	free(name);
	print_size(json);
	putchar('\n');
	print_table(json, false);
	print_list("The new code ran without", get(json, "without"));
	print_list("Assumptions", get(json, "assumptions"));
	print_list("Problems in the trace", get(json, "notices"));
	print_verdict(json);
}

void simulation_print_compact(struct json_object *json)
{
	print_size(json);
	print_table(json, true);
	print_verdict(json);
}
