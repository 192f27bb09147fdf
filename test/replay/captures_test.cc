// SPDX-License-Identifier: GPL-2.0-only
/* Real captures: the baseline against what the traced kernel did. */
#include <vector>

#include "captures.h"
#include "replaying.h"

static void expect_device_writes_predicted(const fs::path &path)
{
	std::string text = read_text(path);
	Replay with_probe(text);
	double traced = remove_lines(text, ": ce_program: ");
	Replay replay(text);

	SCOPED_TRACE(path);
	ASSERT_TRUE(replay.passed());
	ASSERT_GT(traced, 100);
	EXPECT_NEAR(replay.count(EV_CLOCKEVENT_PROGRAM).first, traced, traced / 10);
	EXPECT_TRUE(replay.same_counts(with_probe));
}

static void expect_verified(const fs::path &path)
{
	std::string text = read_text(path);
	Replay replay(text);

	SCOPED_TRACE(path);
	EXPECT_TRUE(replay.passed());
	EXPECT_TRUE(replay.same_counts(Replay(text, replay_options{})));
	EXPECT_TRUE(Replay(text, verifying((1ULL << NR_ENV_FEATURES) - 1)).passed());
	for (int feature = 0; feature < NR_ENV_FEATURES; feature++)
		EXPECT_TRUE(Replay(text, verifying(1ULL << feature)).passed()) << feature;
}

TEST(Bundled, BaselinePredictsTheDeviceWrites)
{
	expect_device_writes_predicted(bundled / "pipe-counted-time.txt.zst");
}

TEST(Bundled, BaselineTakesTheTracedInterruptsAndSwitches)
{
	Replay replay(read_text(bundled / "pipe-counted-time.txt.zst"));

	EXPECT_EQ(replay.count(EV_TIMER_INTERRUPT).first, 101U);
	EXPECT_EQ(replay.count(EV_TIMER_EXPIRE).first, 102U);
	EXPECT_EQ(replay.count(EV_TIMER_START).first, 8060U);
	EXPECT_EQ(replay.variants[REPLAY_BASELINE].switches, 4812U);
	EXPECT_EQ(replay.variants[REPLAY_NEW].switches, 4812U);
	EXPECT_EQ(replay.input.resyncs, 0U);
}

TEST(Bundled, LazyRearmTradesWritesForEmptyInterrupts)
{
	std::string text = read_text(bundled / "pipe-counted-time.txt.zst");
	Replay lazy(text), eager(text, verifying(1ULL << FEAT_LAZY_REARM));

	EXPECT_LT(lazy.count(EV_CLOCKEVENT_PROGRAM).second,
		  eager.count(EV_CLOCKEVENT_PROGRAM).second);
	EXPECT_GT(lazy.count(EV_TIMER_EMPTY_INTERRUPT).second,
		  eager.count(EV_TIMER_EMPTY_INTERRUPT).second);
	EXPECT_EQ(lazy.count(EV_CLOCKEVENT_PROGRAM).first,
		  eager.count(EV_CLOCKEVENT_PROGRAM).first);
}

/* No request waits in a queue here, so each has an IPI of its own. */
TEST(Bundled, BaselineSendsAnIpiForEachTracedFlushRequest)
{
	std::string text = read_text(bundled / "mmap-storm.txt.zst");
	Replay replay(text);
	double requests = remove_lines(text, ": csd_queue_cpu: ", "func=flush_tlb_func");

	EXPECT_EQ(requests, 564);
	EXPECT_NEAR(replay.count(EV_TLB_IPI).first, requests, requests / 10);
	EXPECT_EQ(replay.count(EV_TLB_SHOOTDOWN).first, 296U);
	EXPECT_EQ(replay.observed.tlb_ipis, 427);
	EXPECT_FALSE(replay.has_events[REPLAY_TIMER]);
}

TEST(Bundled, BaselineReachesTheTracedCid)
{
	Replay replay(read_text(bundled / "pool-affinity.txt.zst"));

	EXPECT_EQ(replay.observed.highest_cid, 7);
	EXPECT_EQ(replay.variants[REPLAY_BASELINE].highest_cid, 7);
	EXPECT_GT(replay.count(EV_CID_TO_CPU).second, 0U);
	EXPECT_EQ(replay.note("no affinity markers"), "");
}

TEST(Bundled, VerifiesWithEachFeatureOff)
{
	for (const char *name : { "pipe-counted-time", "pool-affinity", "mmap-storm" })
		expect_verified(bundled / (std::string(name) + ".txt.zst"));
}

class Shared : public testing::Test {
protected:
	void SetUp() override
	{
		if (!fs::exists(shared))
			GTEST_SKIP() << "no captures in " << shared;
	}

	static std::vector<fs::path> ftrace_files(const char *folder, const char *prefix)
	{
		std::vector<fs::path> paths;

		for (const fs::directory_entry &entry : fs::directory_iterator(shared / folder)) {
			const fs::path &path = entry.path();
			std::string name = path.filename();

			if (name.rfind(prefix, 0) == 0 && name.find(".txt") != name.npos &&
			    name.find(".report.") == name.npos && !fs::exists(bundled / name))
				paths.push_back(path);
		}
		EXPECT_GE(paths.size(), 3U);
		return paths;
	}
};

TEST_F(Shared, BaselinePredictsTheDeviceWrites)
{
	for (const char *name : { "pipe-hrtick.txt.zst", "pipe-nohrtick.txt.zst",
				  "timer-mix.txt.zst", "odd-names.txt", "same-buffer.txt.zst" })
		expect_device_writes_predicted(shared / "guest" / name);
}

TEST_F(Shared, VerifiesWithEachFeatureOff)
{
	for (const fs::path &path : ftrace_files("guest", ""))
		expect_verified(path);
	for (const fs::path &path : ftrace_files("public", "ftrace-"))
		expect_verified(path);
}

TEST_F(Shared, LostEventsAreReportedAndSurvived)
{
	Replay replay(read_text(shared / "guest/lost-events.txt.zst"));

	EXPECT_TRUE(replay.passed());
	EXPECT_EQ(replay.noted("Lost events"), 13805U);
	EXPECT_GT(replay.input.resyncs, 0U);
	EXPECT_EQ(replay.noted("Resynchronisations"), replay.input.resyncs);
}
