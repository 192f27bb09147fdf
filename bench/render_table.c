// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include <report_table.h>
#include <report_text.h>

#include "render.h"

static const enum report_style styles[] = {
	[VERDICT_SAME] = STYLE_PLAIN,
	[VERDICT_FASTER] = STYLE_GOOD,
	[VERDICT_SLOWER] = STYLE_BAD,
};

static void print_conditions(const struct run *run)
{
	const struct host *host = &run->host;

	printf("%s, pinned to CPU %u", host->cpu_model, host->cpu);
	for (unsigned int i = 0; i < host->nr_partners; i++)
		printf("%s %u (%s)", i ? "," : "; flush target: CPU", host->partners[i].cpu,
		       distance_names[host->partners[i].distance]);
	printf("; %s; %u interleaved rounds\n\n", BENCH_COMPILER, run->rounds);
}

static void add_heading(struct report_table *table, const struct run *run)
{
	static const char *const titles[] = { "benchmark", "against",  "ns",	 "new ns",
					      "speedup",   "interval", "control" };

	report_table_row(table, STYLE_BOLD);
	for (size_t i = 0; i < sizeof(titles) / sizeof(*titles); i++)
		report_table_cell(table, "%s", titles[i]);
	report_table_cell(table, "%s is", run_subject(run));
}

static void add_time(struct report_table *table, double ns)
{
	report_table_cell(table, "%.*f", (ns < 10) + (ns < 1000), ns);
}

/* Two places, or as many as give a small ratio two digits. */
static int decimals(double ratio)
{
	return ratio < 0.1 ? 1 - (int)floor(log10(ratio)) : 2;
}

static void add_interval(struct report_table *table, struct estimate ratio)
{
	int places = decimals(ratio.median);

	report_table_cell(table, "%.*f-%.*f", places, ratio.low, places, ratio.high);
}

static void add_verdict(struct report_table *table, const struct comparison *row)
{
	char share[32] = "", target[64] = "";

	if (row->ours.in_place_share > 0)
		snprintf(share, sizeof(share), " (%.0f%% in place)",
			 100 * row->ours.in_place_share);
	if (row->target)
		snprintf(target, sizeof(target), "; %s: %s", row->target->name, row->outcome);
	report_table_cell(table, "%s%s%s", verdict_names[row->verdict], share, target);
}

static void add_row(struct report_table *table, const struct comparison *row)
{
	report_table_row(table, styles[row->verdict]);
	report_table_cell(table, "%s", row->contest->name);
	report_table_cell(table, "%s", row->against);
	add_time(table, row->theirs.ns);
	add_time(table, row->ours.ns);
	report_table_cell(table, "%.*fx", decimals(row->speedup.median), row->speedup.median);
	add_interval(table, row->speedup);
	add_interval(table, row->control);
	add_verdict(table, row);
}

static void print_times(const struct run *run, const struct summary *summary)
{
	struct report_table *table = report_table_new("llrrrrrl");

	add_heading(table, run);
	for (size_t i = 0; i < summary->nr_comparisons; i++)
		add_row(table, &summary->comparisons[i]);
	for_each_contest(contest, run) {
		if (contest->skipped)
			report_table_note(table, "%s skipped: %s", contest->name, contest->skipped);
	}
	report_table_print(table, stdout);
	report_table_free(table);
}

static void add_counts(struct report_table *table, const struct comparison *row)
{
	report_table_row(table, STYLE_PLAIN);
	report_table_cell(table, "%s", row->contest->name);
	report_table_cell(table, "%s", row->against);
	for (enum counter i = 0; i < NR_COUNTERS; i++) {
		double theirs = row->theirs.counts[i], ours = row->ours.counts[i];

		if (isnan(theirs) || isnan(ours))
			report_table_cell(table, "-");
		else
			report_table_cell(table, "%.2f / %.2f", theirs, ours);
	}
}

static void print_counts(const struct summary *summary)
{
	struct report_table *table = report_table_new("llrrrr");

	report_table_row(table, STYLE_BOLD);
	report_table_cell(table, "per operation, theirs / ours");
	report_table_cell(table, "against");
	for (enum counter i = 0; i < NR_COUNTERS; i++)
		report_table_cell(table, "%s", counter_names[i]);
	for (size_t i = 0; i < summary->nr_comparisons; i++)
		add_counts(table, &summary->comparisons[i]);

	putchar('\n');
	report_table_print(table, stdout);
	report_table_free(table);
}

static void print_notes(const struct run *run, const struct summary *summary)
{
	char *legend =
		report_format("The speedup is their time over ours, with its %d%% confidence "
			      "interval. The control is that interval for the %s against "
			      "itself.",
			      CONFIDENCE_PERCENT, run_subject(run));

	putchar('\n');
	report_paragraph(stdout, "", legend);
	for (size_t i = 0; i < summary->nr_notes; i++)
		report_paragraph(stdout, "- ", summary->notes[i]);
	free(legend);
}

void render_table(const struct run *run, const struct summary *summary)
{
	print_conditions(run);
	print_times(run, summary);
	if (!run->no_counters && summary->nr_comparisons)
		print_counts(summary);
	print_notes(run, summary);
}
