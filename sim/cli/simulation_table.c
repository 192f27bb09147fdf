// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>

#include <report_text.h>

#include "figures.h"
#include "simulation.h"

/* Frees @text. */
static void add_cell(struct report_table *table, char *text)
{
	report_table_cell(table, "%s", text);
	free(text);
}

void simulation_add_figure(struct report_table *table, struct json_object *json,
			   const struct section *section, const struct figure *figure)
{
	struct json_object *baseline = get_figure(json, "baseline", section, figure->key);
	struct json_object *new = get_figure(json, "new", section, figure->key);

	add_cell(table, figure_text(figure, baseline));
	add_cell(table, figure_text(figure, new));
	add_cell(table, ratio_text(figure, baseline, new));
}

static void add_row(struct report_table *table, struct json_object *json,
		    const struct section *section, const struct figure *figure)
{
	struct json_object *traced = get_figure(json, "traced", section, figure->key);

	report_table_row(table, STYLE_PLAIN);
	report_table_cell(table, "  %s", figure->label);
	simulation_add_figure(table, json, section, figure);
	if (traced)
		add_cell(table, figure_text(figure, traced));
}

static void add_section(struct report_table *table, struct json_object *json,
			const struct section *section, bool compact)
{
	if (!has_events(json, section)) {
		report_table_note(table, "%s: the %s has no such events", section->title,
				  is_workload(json) ? "workload" : "trace");
		return;
	}
	report_table_note(table, "%s", section->title);
	for (const struct figure *figure = section->figures; figure->key; figure++) {
		if (compact ? figure->flags & FIGURE_MAIN : !(figure->flags & FIGURE_DETAIL))
			add_row(table, json, section, figure);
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
	for (const struct section *section = sections; section->key; section++)
		add_section(table, json, section, compact);
	report_table_print(table, stdout);
	report_table_free(table);
}

static void print_size(struct json_object *json)
{
	char *size = input_size_text(json);

	puts(size);
	free(size);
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

void simulation_print_heading(struct json_object *json)
{
	char *name = report_printable(input_name(json));

	printf("%s: ", name);
	free(name);
	print_size(json);
}

void simulation_print_notes(struct json_object *json, struct json_object *notices)
{
	print_list("The new code ran without", get(json, "without"));
	print_list("Assumptions", get(json, "assumptions"));
	print_list(notices_title(json), notices);
	print_verdict(json);
}

void simulation_print(struct json_object *json)
{
	simulation_print_heading(json);
	putchar('\n');
	print_table(json, false);
	simulation_print_notes(json, get(json, "notices"));
}

void simulation_print_compact(struct json_object *json)
{
	print_size(json);
	print_table(json, true);
	print_verdict(json);
}
