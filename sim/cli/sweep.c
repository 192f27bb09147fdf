// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "commands.h"
#include "figures.h"
#include "sweep.h"

#define PREFIX "cpus="

static bool add_count(struct sweep *sweep, const char *text)
{
	uint64_t cpus;

	if (!report_parse_number("--sweep cpus", text + strspn(text, " "), 1, WORKLOAD_MAX_CPUS,
				 &cpus))
		return false;
	for (size_t i = 0; i < sweep->count; i++) {
		if (sweep->cpus[i] == cpus) {
			report_error(NULL, "--sweep has cpus=%" PRIu64 " twice", cpus);
			return false;
		}
	}
	sweep->cpus[sweep->count++] = cpus;
	return true;
}

bool sweep_parse(struct sweep *sweep, const char *text)
{
	char *list, *rest;
	bool valid = true;

	if (strncmp(text, PREFIX, strlen(PREFIX)) != 0) {
		report_error("For example: --sweep cpus=8,64,512",
			     "--sweep takes cpus=LIST, not '%s'", text);
		return false;
	}
	list = rest = report_need(strdup(text + strlen(PREFIX)));
	while (valid && rest)
		valid = add_count(sweep, strsep(&rest, ","));
	free(list);
	return valid;
}

int sweep_run(const struct sweep *sweep, const struct simulation *simulation,
	      struct json_object **json)
{
	struct json_object *root = report_json_new(), *runs;
	struct simulation sized = *simulation;
	int status = STATUS_OK;

	report_json_string(root, "sweep", "cpus");
	runs = report_json_array(root, "runs");
	for (size_t i = 0; i < sweep->count && status == STATUS_OK; i++) {
		struct json_object *run;

		sized.options.cpus = sized.run.cpus = sweep->cpus[i];
		status = simulate(&sized, &run);
		if (status == STATUS_BAD_INPUT) {
			json_object_put(root);
			return status;
		}
		report_json_add(runs, NULL, run);
	}
	*json = root;
	return status;
}

static void add_figure(struct report_table *table, struct json_object *runs,
		       const struct section *section, const struct figure *figure)
{
	for (size_t i = 0; i < json_object_array_length(runs); i++) {
		struct json_object *run = json_object_array_get_idx(runs, i);

		report_table_row(table, STYLE_PLAIN);
		report_table_cell(table, "  %s", i ? "" : figure->label);
		report_table_count(table, get_count(get(run, "input"), "cpus"));
		simulation_add_figure(table, run, section, figure);
	}
}

static bool any_has_events(struct json_object *runs, const struct section *section)
{
	for (size_t i = 0; i < json_object_array_length(runs); i++) {
		if (has_events(json_object_array_get_idx(runs, i), section))
			return true;
	}
	return false;
}

static void print_table(struct json_object *runs)
{
	static const char *const titles[] = { "", "CPUs", "Linux 6.12", "new", "6.12 / new" };
	struct report_table *table = report_table_new("lrrrr");

	report_table_row(table, STYLE_BOLD);
	for (size_t i = 0; i < ARRAY_SIZE(titles); i++)
		report_table_cell(table, "%s", titles[i]);
	for (const struct section *section = sections; section->key; section++) {
		bool shown = any_has_events(runs, section);

		report_table_note(table, "%s%s", section->title,
				  shown ? "" : ": the workload has no such events");
		for (const struct figure *figure = section->figures; shown && figure->key;
		     figure++) {
			if (figure->flags & FIGURE_MAIN)
				add_figure(table, runs, section, figure);
		}
	}
	report_table_print(table, stdout);
	report_table_free(table);
}

/* Those of all runs, each once. An object is a set of its keys, and keeps their order. */
static void merge_notices(struct json_object *runs, struct json_object *merged)
{
	struct json_object *seen = report_need(json_object_new_object());

	for (size_t i = 0; i < json_object_array_length(runs); i++) {
		struct json_object *notices = get(json_object_array_get_idx(runs, i), "notices");

		for (size_t n = 0; n < json_object_array_length(notices); n++)
			report_json_add(
				seen, json_object_get_string(json_object_array_get_idx(notices, n)),
				NULL);
	}
	json_object_object_foreach(seen, text, unused) {
		(void)unused;
		report_json_string(merged, NULL, text);
	}
	json_object_put(seen);
}

void sweep_print(struct json_object *json)
{
	struct json_object *runs = get(json, "runs"), *run = NULL;
	struct json_object *notices = report_need(json_object_new_array());

	for (size_t i = 0; i < json_object_array_length(runs); i++) {
		run = json_object_array_get_idx(runs, i);
		simulation_print_heading(run);
	}
	putchar('\n');
	print_table(runs);
	merge_notices(runs, notices);
	simulation_print_notes(run, notices);
	json_object_put(notices);
}

static void put_field(FILE *out, const char *group, const char *key, struct json_object *value,
		      bool header)
{
	if (header)
		fprintf(out, ",%s.%s", group, key);
	else
		fprintf(out, ",%s", value ? json_object_get_string(value) : "");
}

/* Every field is a number or a boolean, so none needs quoting. */
static void put_line(FILE *out, struct json_object *run, bool header)
{
	static const char *const input_keys[] = { "cpus", "tasks", "span_ns" };
	static const char *const variants[] = { "baseline", "new" };

	for (size_t i = 0; i < ARRAY_SIZE(input_keys); i++)
		fprintf(out, "%s,",
			header ? input_keys[i] : get_text(get(run, "input"), input_keys[i]));
	fputs(header ? "format_version" : get_text(run, "format_version"), out);
	for (size_t v = 0; v < ARRAY_SIZE(variants); v++) {
		for (const struct section *section = sections; section->key; section++) {
			char *group = report_format("%s.%s", variants[v], section->key);

			json_object_object_foreach(get(get(run, variants[v]), section->key), key,
						   value)
				put_field(out, group, key, value, header);
			free(group);
		}
	}
	fputc('\n', out);
}

void sweep_write_csv(FILE *out, struct json_object *json)
{
	struct json_object *runs = get(json, "runs");

	for (size_t i = 0; i < (runs ? json_object_array_length(runs) : 1); i++) {
		struct json_object *run = runs ? json_object_array_get_idx(runs, i) : json;

		if (!i)
			put_line(out, run, true);
		put_line(out, run, false);
	}
}
