// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>

#include <report_json.h>

#include "render.h"

static const char *const platform_names[] = {
	[PLATFORM_HARDWARE] = "hardware",
	[PLATFORM_VIRTUAL] = "virtual machine",
	[PLATFORM_EMULATED] = "emulation",
};

static void add_pins(struct json_object *machine, const struct host *host)
{
	struct json_object *pinned = report_json_array(machine, "pinned");
	struct json_object *pairs = report_json_object(machine, "pairs");

	report_json_count(pinned, NULL, host->cpu);
	for (unsigned int i = 0; i < host->nr_partners; i++) {
		const struct partner *partner = &host->partners[i];

		report_json_count(pinned, NULL, partner->cpu);
		report_json_count(pairs, distance_names[partner->distance], partner->cpu);
	}
}

static void add_conditions(struct json_object *machine, const struct conditions *conditions)
{
	struct json_object *mitigations;

	report_json_string(machine, "platform", platform_names[conditions->platform]);
	if (conditions->load >= 0)
		report_json_real(machine, "load_average", conditions->load);
	if (conditions->governor) {
		report_json_string(machine, "governor", conditions->governor);
		report_json_bool(machine, "boost", conditions->boost);
	}
	mitigations = report_json_object(machine, "mitigations");
	for (size_t i = 0; i < conditions->nr_mitigations; i++)
		report_json_string(mitigations, conditions->mitigations[i].flaw,
				   conditions->mitigations[i].state);
}

static void add_machine(struct json_object *machine, const struct run *run)
{
	struct utsname system;

	report_json_string(machine, "cpu", run->host.cpu_model);
	report_json_count(machine, "cpus", run->host.nr_cpus);
	add_pins(machine, &run->host);
	if (uname(&system) == 0) {
		report_json_string(machine, "arch", system.machine);
		report_json_string(machine, "kernel", system.release);
	}
	report_json_string(machine, "compiler", BENCH_COMPILER);
	report_json_string(machine, "flags", BENCH_FLAGS);
	add_conditions(machine, &run->conditions);
}

static void add_speedup(struct json_object *parent, struct estimate speedup)
{
	report_json_real(parent, "speedup", speedup.median);
	report_json_real(parent, "ci_low", speedup.low);
	report_json_real(parent, "ci_high", speedup.high);
}

static void add_counts(struct json_object *counts, const struct cost *cost)
{
	for (enum counter i = 0; i < NR_COUNTERS; i++)
		report_json_real(counts, counter_names[i], cost->counts[i]);
}

static void add_target(struct json_object *target, const struct comparison *comparison)
{
	report_json_string(target, "name", comparison->target->name);
	report_json_real(target, "speedup", comparison->target->speedup);
	report_json_string(target, "outcome", comparison->outcome);
}

static void add_comparison(struct json_object *row, const struct run *run,
			   const struct comparison *comparison)
{
	const struct cost *ours = &comparison->ours, *theirs = &comparison->theirs;

	report_json_string(row, "name", comparison->contest->name);
	report_json_string(row, "against", comparison->against);
	add_speedup(row, comparison->speedup);
	report_json_string(row, "verdict", verdict_names[comparison->verdict]);
	report_json_real(row, "ns", ours->ns);
	report_json_real(row, "against_ns", theirs->ns);
	report_json_count(row, "operations", comparison->contest->operations);
	if (ours->in_place_share > 0) {
		report_json_real(row, "in_place_share", ours->in_place_share);
		report_json_real(row, "against_in_place_share", theirs->in_place_share);
	}
	add_speedup(report_json_object(row, "control"), comparison->control);
	if (comparison->target)
		add_target(report_json_object(row, "target"), comparison);
	if (!run->no_counters) {
		add_counts(report_json_object(row, "counters"), ours);
		add_counts(report_json_object(row, "against_counters"), theirs);
	}
}

static void add_skipped(struct json_object *list, const struct run *run)
{
	for_each_contest(contest, run) {
		struct json_object *row;

		if (!contest->skipped)
			continue;
		row = report_json_object(list, NULL);
		report_json_string(row, "name", contest->name);
		report_json_string(row, "reason", contest->skipped);
	}
}

void render_json(const struct run *run, const struct summary *summary)
{
	struct json_object *root = report_json_new(), *list;

	report_json_string(root, "kind", "schedlab bench");
	add_machine(report_json_object(root, "machine"), run);
	if (run->options.patch)
		report_json_string(root, "patch", run->options.patch);
	report_json_count(root, "rounds", run->rounds);
	report_json_count(root, "layouts", NR_LAYOUTS);
	report_json_real(root, "confidence", CONFIDENCE_PERCENT / 100.0);

	list = report_json_array(root, "comparisons");
	for (size_t i = 0; i < summary->nr_comparisons; i++)
		add_comparison(report_json_object(list, NULL), run, &summary->comparisons[i]);
	add_skipped(report_json_array(root, "skipped"), run);
	list = report_json_array(root, "notes");
	for (size_t i = 0; i < summary->nr_notes; i++)
		report_json_string(list, NULL, summary->notes[i]);

	report_json_print(root);
	json_object_put(root);
}
