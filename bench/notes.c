// SPDX-License-Identifier: GPL-2.0-only
/* The doubts that belong beside a run's figures. `compare` repeats those that start "Warning". */
#include <stdlib.h>

#include <report.h>

#include "summary.h"

/* Below this share of its CPU, the timed thread had company there. */
#define UNDISTURBED_SHARE 0.9

#define note(summary, ...) add_note(summary, report_format(__VA_ARGS__))

static void add_note(struct summary *summary, char *text)
{
	size_t index = summary->nr_notes++;

	summary->notes = report_need(reallocarray(summary->notes, index + 1, sizeof(text)));
	summary->notes[index] = text;
}

/* The CPU time of all samples, over the time that they took. */
static double share_of_cpu(const struct run *run)
{
	double cpu = 0, wall = 0;

	for_each_contest(contest, run) {
		for (unsigned int i = 0; i < contest->nr_arms * run->rounds; i++) {
			const struct arm *arm = &contest->arms[i / run->rounds];
			const struct sample *sample = &arm->samples[i % run->rounds];

			cpu += sample->ns * (double)contest->operations;
			wall += sample->wall_ns * (double)contest->operations;
		}
	}
	return wall > 0 ? cpu / wall : 1;
}

static bool has_pairs(const struct run *run)
{
	for_each_contest(contest, run) {
		if (contest->partner)
			return true;
	}
	return false;
}

static void warn_of_company(struct summary *summary, const struct run *run)
{
	unsigned int cores = run->host.nr_usable_cores;
	double share = share_of_cpu(run);

	if (has_pairs(run) && cores < 2)
		note(summary, "Warning: more threads than cores. A flush has two, on one core.");
	if (run->conditions.load >= run->host.nr_cpus)
		note(summary,
		     "Warning: more threads than cores. The load average was %.1f on %u CPUs.",
		     run->conditions.load, run->host.nr_cpus);
	if (share < UNDISTURBED_SHARE)
		note(summary, "Warning: other work took %.0f%% of CPU %u during the samples.",
		     100 * (1 - share), run->host.cpu);
}

static void add_warnings(struct summary *summary, const struct run *run)
{
	const struct conditions *conditions = &run->conditions;

	if (conditions->platform == PLATFORM_EMULATED)
		note(summary, "Warning: an emulator ran this. The arms' results were checked, but "
			      "their times mean nothing.");
	if (!BENCH_BUILD_IS_FIT)
		note(summary, "Warning: a debug or sanitizer build. Its times mean nothing.");
	if (frequency_may_vary(conditions))
		note(summary,
		     "Warning: frequency scaling is on (governor %s, boost %s). It moves the times "
		     "more than the ratios. To end it: cpupower frequency-set -g performance, and "
		     "turn boost off.",
		     conditions->governor ?: "unknown", conditions->boost ? "on" : "off");
	warn_of_company(summary, run);
}

void summary_add_notes(struct summary *summary, const struct run *run)
{
	const struct family *last = NULL;

	add_warnings(summary, run);
	if (run->options.variants)
		note(summary, "Both arms were built alike, and differ only in their sources.");
	else
		note(summary, "These are userspace times, not kernel speed-ups. Unless a note says "
			      "otherwise, " BASELINE " is schedlab's model of that kernel.");
	if (run->conditions.platform == PLATFORM_VIRTUAL)
		note(summary, "In a virtual machine, the host has the say on frequency and on "
			      "which cores the CPUs are.");
	if (run->no_counters)
		note(summary, "No hardware counters: %s.", run->no_counters);

	/* A family's benchmarks are neighbours. */
	for_each_contest(contest, run) {
		const struct family *family = contest->benchmark->family;

		if (!contest->skipped && family != last)
			note(summary, "%s", family->note);
		last = family;
	}
}
