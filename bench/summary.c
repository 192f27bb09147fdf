// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include <report.h>

#include "summary.h"

static void collect_times(const struct arm *arm, unsigned int rounds, double *times)
{
	for (unsigned int i = 0; i < rounds; i++)
		times[i] = arm->samples[i].ns;
}

static double median_count(const struct arm *arm, unsigned int rounds, enum counter counter)
{
	double counts[MAX_ROUNDS];
	size_t known = 0;

	for (unsigned int i = 0; i < rounds; i++) {
		if (!isnan(arm->samples[i].counts[counter]))
			counts[known++] = arm->samples[i].counts[counter];
	}
	return known >= MIN_SAMPLES ? estimate_median(counts, known).median : NAN;
}

static struct cost cost_of(const struct contest *contest, const struct arm *arm,
			   unsigned int rounds)
{
	struct cost cost = { .in_place_share = contest_in_place_share(contest, arm) };
	double times[MAX_ROUNDS];

	collect_times(arm, rounds, times);
	cost.ns = estimate_median(times, rounds).median;
	for (enum counter counter = 0; counter < NR_COUNTERS; counter++)
		cost.counts[counter] = median_count(arm, rounds, counter);
	return cost;
}

static struct estimate speedup_over(const struct contest *contest, const struct arm *other,
				    unsigned int rounds)
{
	double ours[MAX_ROUNDS], theirs[MAX_ROUNDS];

	collect_times(&contest->arms[ARM_OURS], rounds, ours);
	collect_times(other, rounds, theirs);
	return estimate_speedup(theirs, ours, rounds);
}

static struct comparison compare(const struct contest *contest, const struct arm *peer,
				 unsigned int rounds)
{
	struct comparison result = {
		.contest = contest,
		.against = peer->name,
		.ours = cost_of(contest, &contest->arms[ARM_OURS], rounds),
		.theirs = cost_of(contest, peer, rounds),
		.speedup = speedup_over(contest, peer, rounds),
		.control = speedup_over(contest, &contest->arms[ARM_CONTROL], rounds),
		.target = target_for(contest->name, peer->name),
	};

	result.verdict = judge(result.speedup, result.control);
	if (result.target)
		result.outcome = target_outcome(result.target, result.speedup, result.verdict);
	return result;
}

static void add_comparison(struct summary *summary, struct comparison comparison)
{
	size_t index = summary->nr_comparisons++;

	summary->comparisons =
		report_need(reallocarray(summary->comparisons, index + 1, sizeof(comparison)));
	summary->comparisons[index] = comparison;
}

void summarize(struct summary *summary, const struct run *run)
{
	*summary = (struct summary){};
	for_each_contest(contest, run) {
		for (unsigned int i = ARM_FIRST_PEER; i < contest->nr_arms; i++)
			add_comparison(summary, compare(contest, &contest->arms[i], run->rounds));
	}
	summary_add_notes(summary, run);
}

void summary_free(struct summary *summary)
{
	for (size_t i = 0; i < summary->nr_notes; i++)
		free(summary->notes[i]);
	free(summary->notes);
	free(summary->comparisons);
}
