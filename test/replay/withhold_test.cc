// SPDX-License-Identifier: GPL-2.0-only
/* The rules that the bundled captures cannot reach, and the assumptions that lift a rule. */
#include <regex>

#include "replaying.h"
#include "trace_text.h"

static const char WRITES[] = "timer.clockevent_programs";

static testing::AssertionResult says(const std::string &text, const char *words)
{
	if (text.find(words) != text.npos)
		return testing::AssertionSuccess();
	return testing::AssertionFailure() << '"' << text << "\" lacks \"" << words << '"';
}

/* On each of two CPUs, a thread sleeps on a timer again and again. */
static void add_sleeps(Trace &trace, int64_t from_us, int64_t to_us, int cpus = 2)
{
	for (int64_t us = from_us; us < to_us; us += 1000) {
		for (int cpu = 0; cpu < cpus; cpu++)
			trace.at(us, cpu)
				.switch_to(1 + cpu, "R")
				.start(1 + cpu, us + 900)
				.switch_to(0);
		for (int cpu = 0; cpu < cpus; cpu++)
			trace.at(us + 900, cpu).enter_irq().expire(1 + cpu).leave_irq();
	}
}

static Trace threads()
{
	Trace trace(2);

	trace.tgids = { { 1, 1 }, { 2, 1 } };
	return trace;
}

TEST(Withheld, TasksWithNoTgidUnlessTheUserVouchesForThem)
{
	Trace trace(2), alone(2);

	add_sleeps(trace, 0, 9000);
	add_sleeps(alone, 0, 9000, 1);
	Replay replay(trace.text);

	EXPECT_TRUE(says(replay.why_withheld("cid.line_transfers", REPLAY_NEW), "record-tgid"));
	EXPECT_EQ(replay.why_withheld("cid.switches"), "");
	EXPECT_EQ(replay.why_withheld("cid.highest_id", REPLAY_TRACED), "");
	EXPECT_EQ(replay.why_withheld(WRITES), "");
	EXPECT_EQ(Replay(trace.text, assuming(REPLAY_OWN_MM)).nr_withheld, 0U);
	EXPECT_EQ(Replay(alone.text).nr_withheld, 0U);
}

TEST(Withheld, AGapUnlessTheFilterAvoidsIt)
{
	for (const char *marker : { "CPU:1 [LOST 500 EVENTS]\n", "CPU:1 [LOST EVENTS]\n" }) {
		replay_options options = verifying();
		struct filter after = {};
		Trace trace = threads();

		add_sleeps(trace, 0, 20000);
		add_sleeps(trace, 20000, 40000, 1);
		trace.text += marker;
		add_sleeps(trace, 40000, 60000);
		after.from = { true, true, 41000 * US };
		options.filter = &after;

		EXPECT_TRUE(says(Replay(trace.text).why_withheld(WRITES), "Events are missing"));
		EXPECT_EQ(Replay(trace.text, options).nr_withheld, 0U);
		EXPECT_EQ(Replay(trace.text, assuming(REPLAY_COMPLETE)).nr_withheld, 0U);
	}
}

TEST(Withheld, UnreadableEventsButNotOtherText)
{
	Trace broken = threads(), noisy = threads();

	for (int64_t us = 0; us < 9000; us += 1000) {
		add_sleeps(broken, us, us + 1);
		broken.event("tlb_flush: pages:some");
		add_sleeps(noisy, us, us + 1);
		noisy.text += "a message\n";
	}
	EXPECT_TRUE(says(Replay(broken.text).why_withheld(WRITES), "9 events could not be read"));
	EXPECT_EQ(Replay(noisy.text).nr_withheld, 0U);
}

TEST(Withheld, OnlyWhatCpusShareIfTheirBuffersBeginAtDifferentTimes)
{
	Trace trace = threads();

	add_sleeps(trace, 0, 20000, 1);
	trace.text += "##### CPU 1 buffer started ####\n";
	add_sleeps(trace, 20000, 40000);
	Replay replay(trace.text);

	EXPECT_TRUE(says(replay.why_withheld("cid.highest_id"), "overwritten"));
	EXPECT_EQ(replay.why_withheld(WRITES), "");
}

TEST(Withheld, OnlyTheBaselinesTimersIfTheKernelHasTheRework)
{
	Trace late(1), newer(1);

	late.switch_to(1, "R").start(HRTICK, 3000).user_code();
	newer.switch_to(1, "R").user_code().start(HRTICK, 3000).user_code();
	EXPECT_EQ(Replay(newer.text).nr_withheld, 0U);
	newer.event("hrtimer_rearm: next_event=1 deferred=1");

	for (const Trace &trace : { late, newer }) {
		Replay replay(trace.text);

		EXPECT_TRUE(says(replay.why_withheld(WRITES), "hrtick rework"));
		EXPECT_EQ(replay.why_withheld(WRITES, REPLAY_NEW), "");
		EXPECT_EQ(replay.why_withheld("cid.atomics"), "");
	}
}

TEST(Withheld, NothingForAModulesTimerWithNoName)
{
	Trace trace = threads();

	trace.start(TICK, 10).at(10).enter_irq().expire(TICK).leave_irq();
	trace.start_ns(1, trace.ns(900), trace.ns(900), "0xffffffffc0001000", "REL");
	EXPECT_EQ(Replay(trace.text).nr_withheld, 0U);
}

TEST(Withheld, TimersIfTheClockHasNoUnit)
{
	Trace trace = threads();

	add_sleeps(trace, 0, 9000);
	std::string text = std::regex_replace(trace.text, std::regex(R"( 10\.(\d+):)"),
					      " 10$01000:");
	Replay vouched(text, assuming(REPLAY_NANOSECONDS));

	EXPECT_TRUE(says(Replay(text).why_withheld(WRITES, REPLAY_NEW), "no unit"));
	EXPECT_EQ(vouched.nr_withheld, 0U);
	EXPECT_TRUE(vouched.same_counts(Replay(trace.text)));
}

TEST(Withheld, EverythingIfTimeKeepsGoingBack)
{
	Trace joined = threads(), shuffled = threads();

	for (int i = 0; i < 2; i++)
		add_sleeps(joined, 0, 20000);
	for (int64_t us = 90000; us > 0; us -= 3000)
		add_sleeps(shuffled, us, us + 1, 1);
	EXPECT_EQ(Replay(joined.text).nr_withheld, 0U);
	EXPECT_TRUE(says(Replay(shuffled.text).why_withheld(WRITES), "goes backwards"));
}

TEST(Withheld, TimersIfManyExpireWithNoStart)
{
	Trace trace = threads();

	add_sleeps(trace, 0, 9000);
	for (int64_t us = 9000; us < 20000; us += 1000)
		trace.at(us).enter_irq().expire(7).leave_irq();
	EXPECT_TRUE(says(Replay(trace.text).why_withheld(WRITES), "11 of 29 expiries"));
}

TEST(Withheld, TimersIfOneFallsDueAndNothingExpires)
{
	Trace trace = threads();

	trace.start(1, 500).at(400).switch_to(1, "R");
	EXPECT_EQ(Replay(trace.text).nr_withheld, 0U);
	trace.at(600).switch_to(0);
	EXPECT_TRUE(says(Replay(trace.text).why_withheld(WRITES), "hrtimer_expire_entry"));
}

TEST(Withheld, FlushesIfKernelThreadsMakeThem)
{
	Trace trace = threads();

	trace.switch_to(1, "R").flush(1, TRACE_TLB_LOCAL_MM_SHOOTDOWN).switch_to(9, "S", "kswapd0");
	for (int i = 0; i < 10; i++)
		trace.flush(-1, TRACE_TLB_REMOTE_SEND_IPI);
	EXPECT_TRUE(says(Replay(trace.text).why_withheld("tlb.ipis"), "Kernel threads make 10"));
}
