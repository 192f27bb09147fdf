// SPDX-License-Identifier: GPL-2.0-only
/* Where the new code aims the hrtick, given what Linux 6.12 did. A slice is 2,000 us here. */
#include "replaying.h"
#include "trace_text.h"

static constexpr int64_t SLICE = 2000;

/* As 6.12 traces a switch to a task that has a competitor. */
static Trace &pick(Trace &trace, int64_t us, int next, const char *state, int cpu = 0)
{
	trace.at(us, cpu);
	if (trace.queued.count(HRTICK + cpu))
		trace.cancel(HRTICK + cpu);
	return trace.start(HRTICK + cpu, us + SLICE).switch_to(next, state);
}

/* Tasks 1, 2 and 3 are runnable on CPU 0, and 1 has been running since 0 us. */
static Trace three_tasks()
{
	Trace trace(2);

	trace.at(0).start(TICK, 50000);
	pick(trace, 0, 3, "R");
	pick(trace, 0, 2, "R");
	return pick(trace, 0, 1, "R");
}

static uint64_t new_hrticks_by(Trace trace, int64_t us)
{
	Replay replay(
		trace.at(us, trace.cpu).flush(-1, TRACE_TLB_TASK_SWITCH).start(1, 60000).text);

	EXPECT_TRUE(replay.passed());
	return replay.count(EV_HRTICK_FIRE).second;
}

static testing::AssertionResult fires_at(const Trace &trace, int64_t us)
{
	uint64_t before = new_hrticks_by(trace, us - 8), after = new_hrticks_by(trace, us + 8);

	if (after == before + 1)
		return testing::AssertionSuccess();
	return testing::AssertionFailure()
	       << before << " hrticks before, and " << after << " after";
}

TEST(Deadline, APreemptedTaskGetsOnlyTheRestOfItsSlice)
{
	Trace trace = three_tasks();

	pick(trace, 1500, 2, "R");
	pick(trace, 1600, 1, "R");
	EXPECT_TRUE(fires_at(trace, 2100));

	trace.at(3000).user_code().start(1, 60000);
	EXPECT_EQ(Replay(trace.text).count(EV_HRTICK_FIRE), Both(0, 1))
		<< "6.12 allows a whole one";
}

TEST(Deadline, MigrationKeepsIt)
{
	Trace trace = three_tasks();

	trace.at(0, 1).start(TICK + 1, 50000);
	pick(trace, 1500, 2, "R");
	trace.at(1550, 1).event("sched_migrate_task: comm=t pid=1 prio=120 orig_cpu=0 dest_cpu=1");
	pick(trace, 1600, 1, "R", 1);
	EXPECT_TRUE(fires_at(trace, 2100));
}

TEST(Deadline, ANewTaskGetsHalfASlice)
{
	Trace trace = three_tasks();

	trace.at(100).clone(4, TRACE_CLONE_VM).start(HRTICK, SLICE).wake(4, 0, "sched_wakeup_new");
	pick(trace, 200, 4, "R");
	EXPECT_TRUE(fires_at(trace, 200 + SLICE / 2));
}

/* Task 1 runs for 600 us, of which 400 were the others'. It has paid that back after 1,200 more. */
static Trace woken_at(int64_t us, bool starts_hrtick = false)
{
	Trace trace = three_tasks();

	pick(trace, 600, 2, "S");
	trace.at(us).wake(1, 0, "sched_waking");
	if (starts_hrtick)
		trace.start(HRTICK, 600 + SLICE);
	trace.wake(1, 0);
	return pick(trace, us + 10, 1, "R");
}

TEST(Deadline, ASleepRenewsItUnlessTheTaskStillOwesTime)
{
	EXPECT_TRUE(fires_at(woken_at(1750), 1760 + SLICE - 600));

	Trace rested = woken_at(1850);

	EXPECT_EQ(new_hrticks_by(rested, 1860 + SLICE - 8), 0U);
}

TEST(Deadline, AWakeupThatStartsTheHrtickShowsThatTheTaskHadLeft)
{
	EXPECT_EQ(new_hrticks_by(woken_at(1750, true), 1760 + SLICE - 8), 0U);
}

TEST(Deadline, ALightTaskOwesTimeForLonger)
{
	Trace trace = woken_at(1850);

	for (const char *field : { "pid=1 prio=120", "next_pid=1 next_prio=120" }) {
		for (size_t at; (at = trace.text.find(field)) != std::string::npos;)
			trace.text[at + strlen(field) - 1] = '5';
	}
	EXPECT_TRUE(fires_at(trace, 1860 + SLICE - 600));
}

TEST(Deadline, OnceItHasPassedTheNextIsAWholeSliceAway)
{
	Trace trace = three_tasks();

	pick(trace, 1500, 2, "R");
	pick(trace, 1600, 1, "R");
	pick(trace, 2500, 2, "R");
	pick(trace, 2600, 1, "R");
	EXPECT_EQ(new_hrticks_by(trace, 2600 + SLICE - 8), 1U);
}

TEST(Deadline, TheTracedSwitchAfterItStandsForTheOneAtIt)
{
	Trace trace = three_tasks();

	pick(trace, 1500, 2, "R");
	pick(trace, 1600, 1, "R");
	trace.at(1602 + SLICE).enter_irq("dNh..").expire(HRTICK).leave_irq();
	pick(trace, 1610 + SLICE, 2, "R");
	Replay replay(trace.text);

	EXPECT_EQ(replay.count(EV_HRTICK_FIRE), Both(1, 1));
	EXPECT_EQ(replay.count(EV_HRTICK_REQUEST), Both(6, 6));
}

TEST(Deadline, AnHrtickWithNoSwitchAfterItIsARepick)
{
	Trace trace = three_tasks();

	trace.at(SLICE + 2).enter_irq("dNh..").expire(HRTICK).leave_irq();
	trace.at(SLICE + 10).user_code();
	EXPECT_TRUE(fires_at(trace, 2 * SLICE + 2));
}

TEST(Deadline, AWakeupStartsTheHrtickThough612FindsTheSliceOverdrawn)
{
	Trace trace = three_tasks();

	pick(trace, 0, 2, "S");
	trace.at(0).cancel(HRTICK).switch_to(3, "S");
	trace.at(SLICE + 500).wake(1, 0);
	EXPECT_TRUE(fires_at(trace, 2 * SLICE + 500));
}

TEST(Deadline, AStartForTheTaskThatLeavesIsNotThePicks)
{
	Trace trace = three_tasks();

	trace.at(500).cancel(HRTICK).start(HRTICK, SLICE).switch_to(2, "S");
	Replay replay(trace.text);

	EXPECT_EQ(replay.count(EV_HRTICK_REQUEST), Both(4, 3));
}

/* A kernel with the new code, whose device is still armed for 2,000 us when a slice ends at 2,500. */
static Trace with_device_armed_early()
{
	Trace trace(1);

	trace.at(0).start(TICK, 50000).switch_to(1, "R").start(HRTICK, 2000);
	trace.event("hrtimer_rearm: next_event=%" PRId64 " deferred=0", trace.ns(2000));
	return trace.at(500).switch_to(2).start(HRTICK, 2500);
}

TEST(Stall, OneLateInterruptServesAllThatFellDue)
{
	Trace stalled = with_device_armed_early(), prompt = stalled;

	prompt.at(2001).enter_irq().leave_irq();
	prompt.event("hrtimer_rearm: next_event=%" PRId64 " deferred=1", prompt.ns(2500));
	for (Trace *trace : { &stalled, &prompt })
		trace->at(2501).enter_irq().expire(HRTICK).leave_irq();

	EXPECT_EQ(Replay(stalled.text).count(EV_TIMER_INTERRUPT).second, 1U);
	EXPECT_EQ(Replay(prompt.text).count(EV_TIMER_INTERRUPT).second, 2U);
	EXPECT_EQ(Replay(prompt.text, verifying(1ULL << FEAT_LAZY_REARM))
			  .count(EV_TIMER_INTERRUPT)
			  .second,
		  1U)
		<< "a machine takes only those that its own device is armed for";
}

TEST(Stall, WhatFellDueBeforeItIsNotHeldUp)
{
	Trace trace = with_device_armed_early();

	trace.event("hrtimer_rearm: next_event=%" PRId64 " deferred=0", trace.ns(2500));
	trace.at(3000).enter_irq().expire(HRTICK).leave_irq();
	EXPECT_EQ(Replay(trace.text).count(EV_TIMER_EMPTY_INTERRUPT).second, 1U);
}

TEST(Stall, TheRecordersProbeDoesNotMakeTheKernelANewOne)
{
	Trace trace = three_tasks();

	trace.event("hrtimer_rearm: (tick_program_event+0x0/0x70) next_event=%" PRId64,
		    trace.ns(SLICE));
	Replay replay(trace.text);

	EXPECT_EQ(replay.note("could not be read"), "");
	EXPECT_EQ(replay.note("updated after sched_switch"), "");
}

TEST(Softirq, KeepsTheRearmFromWaitingForTheReschedule)
{
	for (int softirq = 0; softirq <= 1; softirq++) {
		Trace trace = three_tasks();

		trace.at(SLICE + 2).enter_irq("dNh..").expire(HRTICK).leave_irq();
		if (softirq)
			trace.event("softirq_entry: vec=7 [action=SCHED]");
		pick(trace, SLICE + 10, 2, "R");
		Replay replay(trace.text);

		EXPECT_EQ(replay.count(EV_CLOCKEVENT_PROGRAM).second, 3U + softirq);
		EXPECT_EQ(replay.count(EV_HRTICK_REQUEST).second, 4U);
	}
}
