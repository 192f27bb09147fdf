// SPDX-License-Identifier: GPL-2.0-only
/* Small traces whose counts can be worked out by hand, and random ones that make no sense. */
#include "random_trace.h"
#include "replaying.h"

/* Both variants have written the device twice: for the tick, and for task 1's slice. */
static Trace with_slice_until_3000()
{
	Trace trace(1);

	trace.at(0).start(TICK, 4000);
	trace.at(10).start(HRTICK, 3000).switch_to(1, "R");
	return trace;
}

TEST(Hrtick, ASleepCostsTheBaselineThreeWritesAndTheNewCodeNone)
{
	Trace trace = with_slice_until_3000();

	trace.at(500).cancel(HRTICK).start(HRTICK, 3001).start(HRTICK, 3500).switch_to(2);
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.count(EV_CLOCKEVENT_PROGRAM), Both(5, 2));
	EXPECT_EQ(replay.count(EV_HRTICK_REQUEST), Both(3, 2));
	EXPECT_EQ(replay.count(EV_TIMER_IN_PLACE), Both(0, 1));
	EXPECT_EQ(replay.count(EV_TIMER_INTERRUPT), Both(0, 0));
}

TEST(Hrtick, ADeviceLeftArmedEarlyFiresForNothing)
{
	Trace trace = with_slice_until_3000();

	trace.at(500).cancel(HRTICK).start(HRTICK, 3500).switch_to(2);
	trace.at(3200).event("sched_process_exit: comm=t pid=2 prio=120");
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.count(EV_TIMER_INTERRUPT), Both(0, 1));
	EXPECT_EQ(replay.count(EV_TIMER_EMPTY_INTERRUPT), Both(0, 1));
	EXPECT_EQ(replay.count(EV_CLOCKEVENT_PROGRAM), Both(4, 3));
}

TEST(Hrtick, TheRearmWaitsForTheRescheduleThatFollows)
{
	Trace trace = with_slice_until_3000();

	trace.at(3400).enter_irq("dNh..").expire(HRTICK).leave_irq();
	trace.at(3410).start(HRTICK, 3900).switch_to(2, "R");
	Replay replay(trace.text);
	Replay eager(trace.text, verifying(1ULL << FEAT_DEFERRED_REARM));

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.count(EV_TIMER_INTERRUPT), Both(1, 1));
	EXPECT_EQ(replay.count(EV_CLOCKEVENT_PROGRAM), Both(4, 3));
	EXPECT_EQ(eager.count(EV_CLOCKEVENT_PROGRAM), Both(4, 4));
}

TEST(Hrtick, ACancelWithoutASwitchIsARepick)
{
	Trace trace = with_slice_until_3000();

	trace.at(500).cancel(HRTICK).at(510).user_code();
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.count(EV_CLOCKEVENT_PROGRAM), Both(3, 2));
	EXPECT_EQ(replay.count(EV_HRTICK_FILTERED), Both(0, 1));
	EXPECT_EQ(replay.variants[REPLAY_NEW].switches, 1U);
	EXPECT_EQ(replay.noted("kept the task"), 1U);
}

TEST(Hrtick, AStartOutsideScheduleIsAnEnqueue)
{
	Trace trace = with_slice_until_3000();

	trace.at(500).start(HRTICK, 2900).event("sched_wakeup: comm=t pid=3 prio=120 target_cpu=0");
	Replay replay(trace.text);

	EXPECT_EQ(replay.count(EV_HRTICK_REQUEST), Both(2, 1));
	EXPECT_EQ(replay.count(EV_CLOCKEVENT_PROGRAM), Both(3, 2));
}

/* As with_slice_until_3000(), from a kernel that updates the hrtick after the switch. */
static Trace with_late_slice_until_3000()
{
	Trace trace(1);

	trace.at(0).start(TICK, 4000);
	trace.at(10).switch_to(1, "R").start(HRTICK, 3000).user_code();
	return trace;
}

TEST(LateHrtick, AStartAfterTheSwitchIsItsPick)
{
	Trace trace = with_late_slice_until_3000();

	trace.at(500).switch_to(2).flush(-1, 0).start(HRTICK, 3500);
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.count(EV_CLOCKEVENT_PROGRAM), Both(4, 2));
	EXPECT_EQ(replay.count(EV_TIMER_IN_PLACE), Both(0, 1));
	EXPECT_NE(replay.note("updated after sched_switch"), "");
}

TEST(LateHrtick, ASwitchWithNoUpdateKeepsTheSliceAndACancelEndsIt)
{
	Trace trace = with_late_slice_until_3000();

	trace.at(12).switch_to(2).user_code();
	trace.at(20).switch_to(3).cancel(HRTICK);
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.count(EV_HRTICK_FILTERED), Both(0, 1));
	EXPECT_EQ(replay.count(EV_HRTICK_REQUEST), Both(2, 2));
}

TEST(LateHrtick, AnEmptyInterruptIsPredictedAndNotReplayed)
{
	Trace trace = with_late_slice_until_3000();

	trace.at(500).switch_to(2).start(HRTICK, 3500);
	trace.at(3002).enter_irq().leave_irq();
	trace.at(3200).event("sched_process_exit: comm=t pid=2 prio=120");
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.count(EV_TIMER_INTERRUPT), Both(0, 1));
}

TEST(LateHrtick, ARepickAfterTheInterruptSharesItsWrite)
{
	Trace trace = with_late_slice_until_3000();

	trace.at(3002).enter_irq("dNh..").expire(HRTICK).leave_irq();
	trace.at(3004).start(HRTICK, 3700).user_code();
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.count(EV_CLOCKEVENT_PROGRAM).second, 3U);
}

TEST(LateHrtick, IsToldFromLinux612WithNoOtherEvents)
{
	Trace old_busy(1), old_pair(1), late_busy(1), late_pair(1), late_quiet(1);

	late_pair.start(TICK, 9000);
	late_quiet.start(1, 9000).cancel(1).start(HRTICK, 9000).user_code();
	for (int64_t us = 100; us < 2000; us += 100) {
		int next = 1 + us / 100 % 2;

		old_busy.at(us).cancel(HRTICK).start(HRTICK, us + 900).at(us + 1).switch_to(next);
		late_busy.at(us).switch_to(next).at(us + 1).start(HRTICK, us + 900);
		late_quiet.at(us).switch_to(next);

		/* Two tasks wake each other, so only the wakeups start the hrtick. */
		old_pair.at(us).start(HRTICK, us + 900).at(us + 70).cancel(HRTICK).switch_to(next);
		late_pair.at(us).start(HRTICK, us + 900).at(us + 20).switch_to(next).cancel(HRTICK);
	}
	for (const Trace &trace : { old_busy, old_pair })
		EXPECT_EQ(Replay(trace.text).note("updated after sched_switch"), "");
	for (const Trace &trace : { late_busy, late_pair, late_quiet })
		EXPECT_NE(Replay(trace.text).note("updated after sched_switch"), "");
}

TEST(FlushProbe, SaysWhetherALazyCpuIsATarget)
{
	for (int freed = 0; freed <= 1; freed++) {
		Trace trace(2);

		trace.at(0).switch_to(1).user_code().clone(2, TRACE_CLONE_VM);
		trace.at(10, 1).switch_to(2).at(20, 1).switch_to(0);
		trace.at(30).event("flush_mm: (flush_tlb_mm_range+0x0/0x9) mm=0x1 start=0x1000 "
				   "end=0x3000 shift=12 freed_tables=%d",
				   freed);
		trace.flush(2, TRACE_TLB_REMOTE_SEND_IPI).flush(2, TRACE_TLB_LOCAL_MM_SHOOTDOWN);
		Replay replay(trace.text);

		ASSERT_TRUE(replay.passed());
		EXPECT_EQ(replay.count(EV_TLB_IPI), Both(freed, freed));
		EXPECT_EQ(replay.count(EV_TLB_SHOOTDOWN), Both(1, 1));

		trace.flush(-1, TRACE_TLB_REMOTE_SEND_IPI).flush(-1, TRACE_TLB_LOCAL_SHOOTDOWN);
		EXPECT_EQ(Replay(trace.text).count(EV_TLB_LOCAL_FULL), Both(1, 1))
			<< "one with no probe";
	}
}

TEST(Hrtick, ARepickedSliceEndsThoughTheTraceDoesNotShowIt)
{
	Trace trace = with_slice_until_3000();

	trace.at(500).cancel(HRTICK).at(510).user_code();
	trace.at(3500).switch_to(0);
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.count(EV_HRTICK_FIRE), Both(0, 1));
}

TEST(Timers, ARetryIsAFailedWriteOnlyInTheBaseline)
{
	for (int64_t offset : { int64_t(0), -772 * US * US, 3 * SECOND }) {
		Trace trace(1);

		trace.clock_offset = offset;
		trace.at(0).start(1, 1000).start(2, 1050).start(3, 9000);
		trace.at(1010).enter_irq().expire(1).at(1060).expire(2).leave_irq();
		Replay replay(trace.text);

		ASSERT_TRUE(replay.passed());
		EXPECT_EQ(replay.count(EV_TIMER_INTERRUPT), Both(1, 1));
		EXPECT_EQ(replay.count(EV_TIMER_RETRY), Both(1, 1));
		EXPECT_EQ(replay.count(EV_CLOCKEVENT_PROGRAM), Both(3, 2));
		EXPECT_EQ(replay.note("timers' clock").empty(), !offset);
		EXPECT_EQ(replay.note("were moved"), "");
	}
}

TEST(Timers, LeavingIdleRestartsTheTick)
{
	Trace trace(1);

	trace.at(0).start(TICK, 90000).start(1, 95000).at(100).cancel(TICK).start(TICK, 4000);
	EXPECT_EQ(Replay(trace.text).count(EV_CLOCKEVENT_PROGRAM), Both(3, 2));
}

TEST(Timers, TheBaselineCancelsTheTickEvenIfTheTracedKernelDidNot)
{
	Trace trace(1);

	trace.at(0).event("hrtimer_rearm: next_event=1 deferred=1");
	trace.start(TICK, 90000).start(1, 95000).at(100).start(TICK, 4000);
	EXPECT_EQ(Replay(trace.text).count(EV_CLOCKEVENT_PROGRAM), Both(3, 2));
}

TEST(Timers, ACancelLongBeforeTheNextStartStoppedTheTick)
{
	Trace trace(1);

	trace.at(0).start(TICK, 4000).start(1, 95000).cancel(TICK).at(30000).start(TICK, 32000);
	Replay replay(trace.text);

	EXPECT_EQ(replay.count(EV_CLOCKEVENT_PROGRAM), Both(3, 3));
	EXPECT_EQ(replay.count(EV_TIMER_INTERRUPT), Both(0, 0));
}

TEST(Timers, AStartThatHadExpiredLeavesTheQueue)
{
	Trace trace(1);

	for (int64_t us = 100; us < 2000; us += 100)
		trace.at(us).start(1, us - 50).start_expired(1);
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.count(EV_TIMER_START), Both(19, 19));
	EXPECT_EQ(replay.count(EV_TIMER_RESTART), Both(0, 0));
	EXPECT_EQ(replay.nr_withheld, 0U);
}

TEST(Timers, WithoutWasArmedOnlyALoneCancelIsOne)
{
	Trace trace(1);

	trace.has_was_armed = false;
	trace.at(0).start(1, 1000).start(2, 5000).start(3, 6000).cancel(1).start(1, 2000).cancel(2);
	trace.flags = "d.h.";
	trace.at(2001).cancel(1).expire(1);
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.count(EV_TIMER_CANCEL), Both(1, 1));
	EXPECT_EQ(replay.count(EV_TIMER_EXPIRE), Both(1, 1));
	EXPECT_EQ(replay.count(EV_CLOCKEVENT_PROGRAM), Both(3, 3));
	EXPECT_EQ(replay.noted("no was_armed"), 2U);
	EXPECT_EQ(replay.noted("no local_timer_entry"), 1U);
}

TEST(Timers, AStartThatTheTraceLacksCostsNothing)
{
	Trace trace(2);

	trace.at(0).start(1, 9000).cancel(7).at(1, 1).start(3, 200);
	trace.at(300).enter_irq().expire(2).expire(3).leave_irq();
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.count(EV_TIMER_START), Both(2, 2));
	EXPECT_EQ(replay.count(EV_TIMER_EXPIRE), Both(2, 2));
	EXPECT_EQ(replay.noted("expired with no start"), 1U);
	EXPECT_EQ(replay.noted("on another CPU"), 1U);
	EXPECT_EQ(replay.noted("Cancels of timers with no start"), 1U);
}

TEST(Timers, TheWallClockIsLearntFromAnExpiry)
{
	const int64_t wall = 1700000000 * SECOND;
	Trace trace(1);

	trace.at(0).start(TICK, 10).at(10).enter_irq().expire(TICK).start(TICK, 4000).leave_irq();
	trace.at(100).enter_irq().expire_ns(1, wall + trace.ns(100)).leave_irq();
	trace.at(200).start_ns(1, wall + trace.ns(900), wall + trace.ns(900), "timerfd", "ABS");
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	/* The last is only written if that timer is known to come before the tick. */
	EXPECT_EQ(replay.count(EV_CLOCKEVENT_PROGRAM), Both(4, 4));
	EXPECT_EQ(replay.noted("wall clock"), 1U);
}

static Trace with_two_tasks_running(Trace trace)
{
	trace.at(10, 0).switch_to(1, "R").user_code().at(11, 1).switch_to(2, "R").user_code();
	return trace;
}

TEST(Tasks, TheTgidColumnSaysWhoSharesAnMm)
{
	Trace threads(2);

	threads.tgids = { { 1, 1 }, { 2, 1 } };
	Replay shared(with_two_tasks_running(threads).text);
	Replay apart(with_two_tasks_running(Trace(2)).text);

	EXPECT_EQ(shared.highest_cids(), std::pair(1, 1));
	EXPECT_EQ(shared.noted("share a TGID"), 2U);
	EXPECT_EQ(shared.note("mm of its own"), "");
	EXPECT_EQ(apart.highest_cids(), std::pair(0, 0));
	EXPECT_EQ(apart.noted("mm of its own"), 2U);
	EXPECT_TRUE(apart.has_events[REPLAY_CID]);
	EXPECT_FALSE(apart.has_events[REPLAY_TIMER]);
	EXPECT_FALSE(apart.has_events[REPLAY_TLB]);
}

TEST(Tasks, CloneFlagsAndExecChooseTheMm)
{
	auto ipis = [](int clone_flags, bool execs) {
		Trace trace(2);

		trace.switch_to(1, "R").clone(2, clone_flags).fork(2).at(1, 1).switch_to(2, "R");
		if (execs)
			trace.exec(2, 2);
		return Replay(trace.at(2, 0).flush(1, TRACE_TLB_REMOTE_SEND_IPI).text)
			.count(EV_TLB_IPI);
	};

	EXPECT_EQ(ipis(TRACE_CLONE_VM, false), Both(1, 1));
	EXPECT_EQ(ipis(TRACE_CLONE_VM, true), Both(0, 0));
	EXPECT_EQ(ipis(0x1200000, false), Both(0, 0));
}

TEST(Tasks, AVforkedChildGetsAnMmEvenIfItsExecIsNotTraced)
{
	Trace trace(2);

	trace.switch_to(1, "R").clone(2, 0x4100).at(1, 1).switch_to(2, "R");
	EXPECT_EQ(Replay(trace.text).highest_cids(), std::pair(0, 0));
}

TEST(Tasks, AThreadThatExecsTakesItsLeadersId)
{
	Trace trace(1);

	trace.switch_to(1, "R").clone(2, TRACE_CLONE_VM).switch_to(2).exec(1, 2).switch_to(0);
	Replay replay(trace.text);

	EXPECT_TRUE(replay.passed());
	EXPECT_EQ(replay.input.resyncs, 0U);
}

TEST(Tasks, AMarkerNarrowsTheAffinity)
{
	auto to_cpu_mode = [](int mask) {
		Trace trace(4);

		trace.switch_to(1, "R").event("tracing_mark_write: affinity pid=1 mask=0x%x", mask);
		return Replay(trace.exec(1, 1).clone(2, TRACE_CLONE_VM).text).count(EV_CID_TO_CPU);
	};

	EXPECT_EQ(to_cpu_mode(0x1), Both(0, 1));
	EXPECT_EQ(to_cpu_mode(0xf), Both(0, 0));
}

TEST(Tasks, AnUnexpectedPrevPidIsCountedButItsSwitchIsNot)
{
	Trace trace(1);

	trace.switch_to(1, "R").running[0] = 5;
	Replay replay(trace.switch_to(2).text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.input.resyncs, 1U);
	EXPECT_NE(replay.note("first at line 3"), "");
	EXPECT_EQ(replay.variants[REPLAY_NEW].switches, 2U);
}

TEST(Flushes, ALazyTargetShowsThatTablesWereFreed)
{
	auto replay = [](int targets) {
		Trace trace(3);

		trace.switch_to(1, "R").clone(2, TRACE_CLONE_VM).clone(3, TRACE_CLONE_VM);
		trace.at(1, 1).switch_to(2, "R").at(2, 2).switch_to(3, "R").switch_to(0);
		trace.at(3, 0).flush(4, TRACE_TLB_REMOTE_SEND_IPI).flush_ipi(targets);
		return Replay(trace.flush(4, TRACE_TLB_LOCAL_MM_SHOOTDOWN).text);
	};
	Replay busy_only = replay(0x2), both = replay(0x6);

	ASSERT_TRUE(both.passed());
	EXPECT_EQ(busy_only.count(EV_TLB_IPI), Both(1, 1));
	EXPECT_EQ(busy_only.count(EV_TLB_SKIP_LAZY), Both(1, 1));
	EXPECT_EQ(both.count(EV_TLB_IPI), Both(2, 2));
	EXPECT_EQ(both.observed.tlb_ipis, 2);
	EXPECT_EQ(both.count(EV_TLB_LOCAL_PARTIAL), Both(1, 1));
	EXPECT_EQ(both.count(EV_TLB_WAIT_PINNED), Both(1, 0));
}

TEST(Flushes, TheCallerOfAnIpiDependsOnTheKernel)
{
	for (const char *caller : { "on_each_cpu_cond_mask", "flush_tlb_mm_range",
				    "arch_tlbbatch_flush.llvm.7", "never_heard_of_it" }) {
		Trace trace(2);

		trace.switch_to(1, "R")
			.clone(2, TRACE_CLONE_VM)
			.at(1, 1)
			.switch_to(2, "R")
			.at(2, 0);
		for (int i = 0; i < 3; i++)
			trace.flush(1, TRACE_TLB_REMOTE_SEND_IPI)
				.event("ipi_send_cpu: cpu=1 callsite=%s+0x1/0x2 callback=f+0x0/0x1",
				       caller);
		Replay replay(trace.text);
		bool withheld = !replay.why_withheld("tlb.ipis", REPLAY_TRACED).empty();

		EXPECT_EQ(withheld, caller[0] == 'n') << caller;
		EXPECT_EQ(replay.observed.tlb_ipis, withheld ? 0 : 3) << caller;
	}
}

TEST(Cpus, TheHighestNamedOneSettlesAMissingOrWrongCount)
{
	Replay undeclared(Trace(0).at(0, 5).switch_to(1).text);
	Replay wrong(Trace(2).at(0, 5).switch_to(1).text);

	EXPECT_EQ(undeclared.input.cpus, 6U);
	EXPECT_NE(undeclared.note("does not say how many CPUs"), "");
	EXPECT_EQ(wrong.input.cpus, 6U);
	EXPECT_NE(wrong.note("names CPU 5"), "");
	EXPECT_EQ(wrong.note("larger machine"), "");
}

TEST(Cpus, OneThatAppearsLateGetsALargerMachine)
{
	replay_options given = verifying();
	Trace trace(1);

	for (int i = 0; i < 20000; i++)
		trace.at(i).switch_to(1 + i % 2);
	trace.at(20000, 6).switch_to(1);
	given.cpus = 7;
	Replay replay(trace.text);

	ASSERT_TRUE(replay.passed());
	EXPECT_EQ(replay.input.cpus, 7U);
	EXPECT_EQ(replay.variants[REPLAY_NEW].switches, 20001U);
	EXPECT_NE(replay.note("At line 20002"), "");
	EXPECT_EQ(Replay(trace.text, given).note("larger machine"), "");
}

TEST(Errors, BadInputIsAnError)
{
	replay_options too_many = {};

	too_many.cpus = REPLAY_MAX_CPUS + 1;
	EXPECT_EQ(Replay("").status, REPLAY_ERROR);
	EXPECT_STREQ(Replay(Trace(1).switch_to(1).text, too_many).error.cause,
		     "a machine has 1 to 4096 CPUs, not 4097");
}

static bool run_one_task_on_two_cpus(machines *machines, void *context)
{
	op op = {};

	op.type = OP_FORK;
	op.fork = { 1, OP_IDLE_TASK, OP_FORK_PROCESS, nullptr };
	EXPECT_TRUE(machines_execute(machines, &op));
	op.type = OP_SCHEDULE;
	op.schedule = {};
	op.schedule.next = 1;
	EXPECT_TRUE(machines_execute(machines, &op));
	op.cpu = 1;
	op.line = 42;
	EXPECT_FALSE(machines_execute(machines, &op));
	op.line = 43;
	EXPECT_FALSE(machines_execute(machines, &op));
	return true;
}

TEST(Errors, TheFirstViolationEndsTheReplay)
{
	replay_options options = {};
	replay_result result;

	options.cpus = 2;
	EXPECT_EQ(replay_workload(run_one_task_on_two_cpus, nullptr, &options, &result),
		  REPLAY_VIOLATION);
	EXPECT_STREQ(result.violation.invariant, "BAD-OPERATION");
	EXPECT_EQ(result.violation.line, 42U);
	EXPECT_EQ(result.violation.operation, 3U);
	replay_release(&result);
}

TEST(Property, InconsistentTracesBreakNoInvariant)
{
	uint64_t resyncs = 0, expiries = 0, ipis = 0, mode_changes = 0;

	for (unsigned int seed = 0; seed < 250; seed++) {
		std::string text = RandomTrace(seed).text;
		replay_options options = verifying(seed % 7 ? 0 : std::mt19937(seed)());
		Replay replay(text, options);

		SCOPED_TRACE(seed);
		ASSERT_TRUE(replay.passed());
		ASSERT_EQ(replay.note("could not be read"), "");
		ASSERT_EQ(replay.variants[REPLAY_BASELINE].switches,
			  replay.variants[REPLAY_NEW].switches);
		ASSERT_EQ(replay.count(EV_TLB_IPI).first, replay.count(EV_TLB_IPI).second);
		options.verify = false;
		ASSERT_TRUE(replay.same_counts(Replay(text, options)));

		resyncs += replay.input.resyncs;
		expiries += replay.count(EV_TIMER_EXPIRE).second;
		ipis += replay.count(EV_TLB_IPI).second;
		mode_changes += replay.count(EV_CID_TO_CPU).second;
	}
	/* The traces must reach all of these, or the test proves little. */
	EXPECT_GT(resyncs, 1000U);
	EXPECT_GT(expiries, 1000U);
	EXPECT_GT(ipis, 100U);
	EXPECT_GT(mode_changes, 10U);
}
