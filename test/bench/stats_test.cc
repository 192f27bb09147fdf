// SPDX-License-Identifier: GPL-2.0-only
#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include <stats.h>

namespace {

TEST(Stats, IntervalHasTheRanksOfTheSignTest)
{
	const struct {
		size_t count;
		double median, low, high;
	} rows[] = {
		{ MIN_SAMPLES, 3.5, 1, 6 },
		{ 9, 5, 2, 8 },
		{ 15, 8, 4, 12 },
		{ 100, 50.5, 40, 61 },
		{ MAX_SAMPLES, 500.5, 469, 532 },
	};

	for (const auto &row : rows) {
		std::vector<double> ranks(row.count);

		std::iota(ranks.rbegin(), ranks.rend(), 1);
		estimate got = estimate_median(ranks.data(), ranks.size());

		EXPECT_EQ(got.median, row.median);
		EXPECT_EQ(got.low, row.low);
		EXPECT_EQ(got.high, row.high);
	}
}

TEST(Stats, IntervalCoversTheTrueRatioDespiteDriftAndStalls)
{
	std::mt19937 random(1);
	std::lognormal_distribution<double> jitter(0, 0.05);
	auto noise = [&] { return jitter(random) * (random() % 20 ? 1 : 10); };
	int covered = 0, narrow = 0;

	for (int run = 0; run < 1000; run++) {
		double theirs[15], ours[15];

		for (int round = 0; round < 15; round++) {
			theirs[round] = 1.5 * (1 + round) * noise();
			ours[round] = (1 + round) * noise();
		}
		estimate got = estimate_speedup(theirs, ours, 15);

		covered += got.low <= 1.5 && 1.5 <= got.high;
		narrow += got.high / got.low < 1.3;
	}
	EXPECT_GE(covered, 950);
	EXPECT_GE(narrow, 950);
}

TEST(Stats, DifferenceMustClearOneAndTheControl)
{
	const estimate quiet = { 1, 0.99, 1.01 }, noisy = { 0.95, 0.8, 1.01 };

	EXPECT_EQ(judge({ 1.1, 1.05, 1.15 }, quiet), VERDICT_FASTER);
	EXPECT_EQ(judge({ 0.9, 0.85, 0.95 }, quiet), VERDICT_SLOWER);
	EXPECT_EQ(judge({ 1.1, 0.99, 1.2 }, quiet), VERDICT_SAME);
	EXPECT_EQ(judge({ 0.9, 0.8, 1.01 }, quiet), VERDICT_SAME);
	EXPECT_EQ(judge({ 1.1, 1.05, 1.15 }, noisy), VERDICT_SAME);
	EXPECT_EQ(judge({ 0.9, 0.85, 0.95 }, noisy), VERDICT_SAME);
}

} // namespace
