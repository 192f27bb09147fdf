// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <sys/utsname.h>

#include <report_json.h>
#include <report_table.h>
#include <report_text.h>

#include "render.h"

#define MAX_NOTES 16

static const struct {
	const char *text;
	enum report_style style;
} verdicts[] = {
	[VERDICT_SAME] = { "no measurable difference", STYLE_PLAIN },
	[VERDICT_FASTER] = { "faster", STYLE_GOOD },
	[VERDICT_SLOWER] = { "slower", STYLE_BAD },
};

/* Fills @notes, which has room for MAX_NOTES, and returns their number. */
static size_t collect_notes(const struct run *run, const char **notes)
{
	size_t count = 0;

	notes[count++] = "Unless a note says otherwise, linux-6.12 is schedlab's model of that "
			 "kernel. These are userspace times, not kernel speed-ups.";
	if (!BENCH_BUILD_IS_FIT)
		notes[count++] = "Warning: a debug or sanitizer build. Its times mean nothing.";
	if (run->host.load >= run->host.nr_cpus)
		notes[count++] = "Warning: the load average was at or above the number of CPUs.";

	/* A family's benchmarks are neighbours. */
	for (size_t i = 0; i < run->nr_results && count < MAX_NOTES; i++) {
		const char *note = run->results[i].benchmark->family->note;

		if (!run->results[i].skipped && note != notes[count - 1])
			notes[count++] = note;
	}
	return count;
}

static void add_heading(struct report_table *table)
{
	static const char *const titles[] = { "benchmark", "against",  "ns",	  "new ns",
					      "speedup",   "interval", "control", "new code is" };

	report_table_row(table, STYLE_BOLD);
	for (size_t i = 0; i < sizeof(titles) / sizeof(*titles); i++)
		report_table_cell(table, "%s", titles[i]);
}

static void add_row(struct report_table *table, const struct result *result,
		    const struct comparison *comparison)
{
	const char *verdict = verdicts[comparison->verdict].text;

	report_table_row(table, verdicts[comparison->verdict].style);
	report_table_cell(table, "%s", result->benchmark->name);
	report_table_cell(table, "%s", comparison->against);
	report_table_cell(table, "%.1f", comparison->ns);
	report_table_cell(table, "%.1f", result->ns);
	report_table_cell(table, "%.2fx", comparison->speedup.median);
	report_table_cell(table, "%.2f-%.2f", comparison->speedup.low, comparison->speedup.high);
	report_table_cell(table, "%.2f-%.2f", result->control.low, result->control.high);
	if (result->in_place_share > 0)
		report_table_cell(table, "%s (%.0f%% in place)", verdict,
				  100 * result->in_place_share);
	else
		report_table_cell(table, "%s", verdict);
}

static void print_conditions(const struct run *run)
{
	const struct host *host = &run->host;

	printf("%s, pinned to CPU %u", host->cpu_model, host->pins[0]);
	if (host->nr_pins > 1)
		printf(" (flush target: CPU %u)", host->pins[1]);
	printf("; %s; %u interleaved rounds\n\n", BENCH_COMPILER, run->effort.rounds);
}

static void print_notes(const struct run *run)
{
	const char *notes[MAX_NOTES];
	size_t nr_notes = collect_notes(run, notes);
	char *legend =
		report_format("The speedup is their time over ours, with its %d%% confidence "
			      "interval. The control is that interval for the new code "
			      "against a copy of itself.",
			      CONFIDENCE_PERCENT);

	putchar('\n');
	report_paragraph(stdout, "", legend);
	for (size_t i = 0; i < nr_notes; i++)
		report_paragraph(stdout, "- ", notes[i]);
	free(legend);
}

void render_table(const struct run *run)
{
	struct report_table *table = report_table_new("llrrrrrl");

	add_heading(table);
	for (size_t i = 0; i < run->nr_results; i++) {
		const struct result *result = &run->results[i];

		if (result->skipped)
			report_table_note(table, "%s skipped: %s", result->benchmark->name,
					  result->skipped);
		for (unsigned int peer = 0; peer < result->nr_comparisons; peer++)
			add_row(table, result, &result->comparisons[peer]);
	}

	print_conditions(run);
	report_table_print(table, stdout);
	print_notes(run);
	report_table_free(table);
}

static void add_machine(struct json_object *machine, const struct host *host)
{
	struct json_object *pinned;
	struct utsname system;

	report_json_string(machine, "cpu", host->cpu_model);
	report_json_count(machine, "cpus", host->nr_cpus);
	pinned = report_json_array(machine, "pinned");
	for (unsigned int i = 0; i < host->nr_pins; i++)
		report_json_count(pinned, NULL, host->pins[i]);
	if (host->load >= 0)
		report_json_real(machine, "load_average", host->load);
	if (uname(&system) == 0) {
		report_json_string(machine, "arch", system.machine);
		report_json_string(machine, "kernel", system.release);
	}
	report_json_string(machine, "compiler", BENCH_COMPILER);
	report_json_string(machine, "flags", BENCH_FLAGS);
}

static void add_speedup(struct json_object *parent, struct estimate speedup)
{
	report_json_real(parent, "speedup", speedup.median);
	report_json_real(parent, "ci_low", speedup.low);
	report_json_real(parent, "ci_high", speedup.high);
}

static void add_comparison(struct json_object *row, const struct result *result,
			   const struct comparison *comparison)
{
	report_json_string(row, "name", result->benchmark->name);
	report_json_string(row, "against", comparison->against);
	add_speedup(row, comparison->speedup);
	report_json_string(row, "verdict", verdicts[comparison->verdict].text);
	report_json_real(row, "ns", result->ns);
	report_json_real(row, "against_ns", comparison->ns);
	report_json_count(row, "operations", result->operations);
	if (result->in_place_share > 0)
		report_json_real(row, "in_place_share", result->in_place_share);
	add_speedup(report_json_object(row, "control"), result->control);
}

static void add_results(struct json_object *root, const struct run *run)
{
	struct json_object *comparisons = report_json_array(root, "comparisons");
	struct json_object *skipped = report_json_array(root, "skipped");

	for (size_t i = 0; i < run->nr_results; i++) {
		const struct result *result = &run->results[i];

		if (result->skipped) {
			struct json_object *row = report_json_object(skipped, NULL);

			report_json_string(row, "name", result->benchmark->name);
			report_json_string(row, "reason", result->skipped);
		}
		for (unsigned int peer = 0; peer < result->nr_comparisons; peer++)
			add_comparison(report_json_object(comparisons, NULL), result,
				       &result->comparisons[peer]);
	}
}

void render_json(const struct run *run)
{
	struct json_object *root = report_json_new(), *list;
	const char *notes[MAX_NOTES];
	size_t nr_notes = collect_notes(run, notes);

	add_machine(report_json_object(root, "machine"), &run->host);
	report_json_count(root, "rounds", run->effort.rounds);
	report_json_real(root, "confidence", CONFIDENCE_PERCENT / 100.0);
	add_results(root, run);
	list = report_json_array(root, "notes");
	for (size_t i = 0; i < nr_notes; i++)
		report_json_string(list, NULL, notes[i]);

	report_json_print(root);
	json_object_put(root);
}
