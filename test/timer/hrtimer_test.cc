// SPDX-License-Identifier: GPL-2.0-only
#include "timer_fixture.h"

namespace {

class Hrtimer : public FeatureTest {
protected:
	/* A timer whose callback takes @busy, and is due again before it returns. */
	Timer *hog(ktime_t busy, size_t rounds)
	{
		Timer *t = timer();

		t->action = [=] {
			hrtimer_set_expires(t, now() + 1);
			sim_now += busy;
			return t->runs.size() < rounds ? HRTIMER_RESTART : HRTIMER_NORESTART;
		};
		return t;
	}
};
FOR_EACH_FEATURE_SET(Hrtimer);

TEST_P(Hrtimer, EachOfTheEightBasesRunsOnItsClock)
{
	const clockid_t clocks[] = { CLOCK_MONOTONIC, CLOCK_REALTIME, CLOCK_BOOTTIME, CLOCK_TAI };
	const ktime_t offsets[] = { 0, 500 * MS, 20 * MS, 537 * MS };

	set_clocks(offsets[1], offsets[2], offsets[3]);
	for (int i = 0; i < 8; i++) {
		int mode = i < 4 ? HRTIMER_MODE_ABS : HRTIMER_MODE_SOFT;

		start(timer(clocks[i % 4], mode), offsets[i % 4] + (8 - i) * MS);
	}
	EXPECT_EQ(base_of(0)->active_bases, 0xffU);
	run_until(9 * MS);
	for (int i = 0; i < 8; i++) {
		EXPECT_EQ(timers[i].runs, Times{ (8 - i) * MS });
		EXPECT_EQ(timers[i].ran_in_softirq, i >= 4);
	}
	EXPECT_EQ(armed(), NEVER);
}

TEST_P(Hrtimer, RelativeTimersIgnoreTheWallClock)
{
	set_clocks(50 * MS, 7 * MS, 50 * MS);
	run_until(MS);
	Timer *real = start(timer(CLOCK_REALTIME, HRTIMER_MODE_REL), 2 * MS, 0, HRTIMER_MODE_REL);
	Timer *boot = start(timer(CLOCK_BOOTTIME, HRTIMER_MODE_REL), 3 * MS, 0, HRTIMER_MODE_REL);

	set_clocks(900 * MS, 7 * MS, 900 * MS);
	run_until(5 * MS);
	EXPECT_EQ(real->runs, Times{ 3 * MS });
	EXPECT_EQ(boot->runs, Times{ 4 * MS });
}

TEST_P(Hrtimer, SlackMergesWakeups)
{
	Timer *loose = start(timer(), MS, 3 * MS);

	EXPECT_EQ(armed(), 4 * MS);
	start(timer(), 2 * MS);
	run_until(5 * MS);
	EXPECT_EQ(loose->runs, Times{ 2 * MS });
	EXPECT_EQ(count(EV_TIMER_INTERRUPT), 1U);
}

TEST_P(Hrtimer, AnExpiryThatOverflowsIsFarAway)
{
	run_until(MS);
	Timer *t = start(timer(), NEVER - 5, 100, HRTIMER_MODE_REL);

	EXPECT_EQ(hrtimer_get_expires(t), 9223372036000000100);
	run_until(10 * MS);
	EXPECT_TRUE(t->runs.empty());
}

TEST_P(Hrtimer, ARestartBetweenItsNeighboursStaysInPlace)
{
	start(timer(), MS);
	Timer *t = start(timer(), 2 * MS);
	start(timer(), 5 * MS);
	/* The newest timer is not in the list, so it is nobody's neighbour. */
	start(timer(), 9 * MS);

	EXPECT_EQ(counting(EV_TREE_ERASE, [&] { start(t, 3 * MS); }),
		  has(FEAT_IN_PLACE) && has(FEAT_TIMER_LOCALITY) ? 0U : 1U);
	EXPECT_EQ(count(EV_TIMER_IN_PLACE) + count(EV_TREE_ERASE), 1U);
	EXPECT_EQ(counting(EV_TREE_ERASE, [&] { start(t, 6 * MS); }), 1U);
	EXPECT_EQ(count(EV_TIMER_RESTART), 2U);
	EXPECT_EQ(count(EV_CLOCKEVENT_PROGRAM), 1U);
}

TEST_P(Hrtimer, ThePlaceGoesByTheHardExpiry)
{
	Timer *a = start(timer(), 10 * MS), *b = start(timer(), 20 * MS);

	EXPECT_EQ(writes([&] { start(a, 11 * MS, 30 * MS); }), 1U);
	run_until(50 * MS);
	EXPECT_EQ(a->runs, Times{ 20 * MS });
	EXPECT_EQ(b->runs, Times{ 20 * MS });
}

TEST_P(Hrtimer, TheCacheSparesTheHeadTimers)
{
	Timer *t = start(timer(), MS);

	start(timer(CLOCK_TAI), 9 * MS);
	EXPECT_EQ(counting(EV_TIMER_HEAD_READ, [&] { start(t, 2 * MS); }),
		  has(FEAT_BASE_CACHE) ? 0U : 2U);
	EXPECT_EQ(writes([&] { start(t, 2 * MS); }), 0U);
}

TEST_P(Hrtimer, CancelSaysWhatItFound)
{
	Timer *a = start(timer(), MS), *b = start(timer(), 2 * MS), *c = start(timer(), 3 * MS);

	EXPECT_EQ(writes([&] { EXPECT_EQ(hrtimer_cancel(b), 1); }), 0U);
	EXPECT_EQ(hrtimer_cancel(b), 0);
	EXPECT_EQ(writes([&] { EXPECT_EQ(hrtimer_try_to_cancel(a), 1); }), 1U);
	EXPECT_EQ(armed(), 3 * MS);
	c->action = [&] {
		EXPECT_TRUE(hrtimer_active(c));
		EXPECT_FALSE(hrtimer_is_queued(c));
		EXPECT_EQ(hrtimer_try_to_cancel(c), -1);
		return HRTIMER_NORESTART;
	};
	run_until(4 * MS);
	EXPECT_EQ(a->runs.size() + b->runs.size(), 0U);
	EXPECT_EQ(c->runs.size(), 1U);
	EXPECT_FALSE(hrtimer_active(c));
}

TEST_P(Hrtimer, ARemoteCancelLeavesAnEmptyInterrupt)
{
	Timer *t = start(timer(), MS);

	layer_enter_cpu(1);
	EXPECT_EQ(hrtimer_cancel(t), 1);
	run_until(2 * MS);
	EXPECT_EQ(count(EV_TIMER_EMPTY_INTERRUPT), 1U);
}

TEST_P(Hrtimer, ForwardSkipsWholeIntervals)
{
	Timer *t = timer();

	hrtimer_set_expires_range_ns(t, 90, 10);
	EXPECT_EQ(hrtimer_forward(t, 99, 30), 0U);
	EXPECT_EQ(hrtimer_forward(t, 100, 30), 1U);
	EXPECT_EQ(hrtimer_forward(t, 190, 30), 3U);
	EXPECT_EQ(hrtimer_get_expires(t), 220);
	EXPECT_EQ(hrtimer_get_softexpires(t), 210);
}

TEST_P(Hrtimer, AStartFromTheCallbackBeatsItsRestart)
{
	Timer *t = start(timer(), MS);

	t->action = [&] {
		start(t, now() + 2 * MS);
		return HRTIMER_RESTART;
	};
	run_until(6 * MS);
	EXPECT_EQ(t->runs, (Times{ MS, 3 * MS, 5 * MS }));
	EXPECT_EQ(count(EV_CLOCKEVENT_PROGRAM), 4U);
}

TEST_P(Hrtimer, ACallbackMayFreeItsTimer)
{
	auto *t = new hrtimer;

	hrtimer_init(t, CLOCK_MONOTONIC, HRTIMER_MODE_ABS);
	t->function = [](hrtimer *self) {
		delete self;
		return HRTIMER_NORESTART;
	};
	hrtimer_start(t, MS, HRTIMER_MODE_ABS);
	run_until(MS);
	EXPECT_EQ(count(EV_TIMER_EXPIRE), 1U);
}

TEST_P(Hrtimer, ACallbackMayStartATimerOnABaseAlreadyPassed)
{
	Timer *mono = timer();

	start(timer(), 9 * MS);
	start(timer(CLOCK_REALTIME), MS)->action = [&] {
		start(mono, 2 * MS);
		return HRTIMER_NORESTART;
	};
	run_until(10 * MS);
	EXPECT_EQ(mono->runs, Times{ 2 * MS });
}

TEST_P(Hrtimer, MisuseIsReported)
{
	Timer *t = timer();

	t->function = nullptr;
	start(t, MS);
	EXPECT_EQ(take_violation(), "WARN");
	EXPECT_FALSE(hrtimer_active(t));
	timer(CLOCK_PROCESS_CPUTIME_ID);
	EXPECT_EQ(take_violation(), "WARN");
	start(timer(), MS, 0, HRTIMER_MODE_SOFT);
	EXPECT_EQ(take_violation(), "WARN");
}

TEST_P(Hrtimer, NextEventWithoutStepsOverOneTimer)
{
	Timer *a = start(timer(), MS);

	EXPECT_EQ(hrtimer_next_event_without(a), NEVER);
	Timer *b = start(timer(), 5 * MS);
	EXPECT_EQ(hrtimer_next_event_without(a), 5 * MS);
	EXPECT_EQ(hrtimer_next_event_without(b), MS);
	set_clocks(10 * MS, 0, 10 * MS);
	start(timer(CLOCK_TAI, HRTIMER_MODE_SOFT), 13 * MS);
	EXPECT_EQ(hrtimer_next_event_without(a), 3 * MS);
}

TEST_P(Hrtimer, ALazyTimerLeavesTheDeviceEarly)
{
	bool lazy = has(FEAT_LAZY_REARM);
	Timer *t = start(timer(CLOCK_MONOTONIC, HRTIMER_MODE_LAZY_REARM), 2 * MS);

	EXPECT_EQ(writes([&] { start(t, MS); }), 1U);
	EXPECT_EQ(writes([&] { start(t, 3 * MS); }), lazy ? 0U : 1U);
	run_until(2 * MS);
	EXPECT_EQ(count(EV_TIMER_EMPTY_INTERRUPT), lazy ? 1U : 0U);
	hrtimer_cancel(t);
	EXPECT_EQ(armed(), lazy ? 3 * MS : NEVER);
}

TEST_P(Hrtimer, ALazyTimerOnAnotherClockCanMoveEarlier)
{
	set_clocks(500 * MS, 0, 500 * MS);
	start(start(timer(CLOCK_REALTIME, HRTIMER_MODE_LAZY_REARM), 505 * MS), 501 * MS);
	EXPECT_EQ(armed(), MS);
}

TEST_P(Hrtimer, AnIdleCpuHandsOnWhatTheTargetIsArmedFor)
{
	timers_set_migration(true);
	make_busy(2);
	start(timer(), 5 * MS);
	layer_enter_cpu(0);
	tick_nohz_set_stopped(true);

	Timer *t = start(timer(), 10 * MS);
	EXPECT_EQ(cpu_with(t), 2U);
	EXPECT_EQ(armed(0), NEVER);
	EXPECT_EQ(count(EV_TIMER_REMOTE_START), 1U);
	EXPECT_EQ(cpu_with(start(timer(), 20 * MS, 0, HRTIMER_MODE_PINNED)), 0U);
	EXPECT_EQ(cpu_with(start(t, MS)), 0U);
	EXPECT_EQ(armed(0), MS);
	/* The device is armed for it now, so it stays. */
	EXPECT_EQ(cpu_with(start(t, 10 * MS)), 0U);
}

TEST_P(Hrtimer, ACpuWithWorkAheadKeepsItsTimers)
{
	unsigned int expected = has(FEAT_TIMER_LOCALITY) ? 0 : 2;

	timers_set_migration(true);
	make_busy(2);
	start(timer(), MS);
	layer_enter_cpu(0);
	EXPECT_EQ(cpu_with(start(timer(), 10 * MS)), expected);
	tick_nohz_set_stopped(true);
	resched_curr(cpu_rq(0));
	EXPECT_EQ(cpu_with(start(timer(), 10 * MS)), expected);
}

TEST_P(Hrtimer, ARunningTimerKeepsItsCpu)
{
	Timer *t = start(timer(), MS);

	t->action = [&] {
		layer_enter_cpu(1);
		start(t, 2 * MS, 0, HRTIMER_MODE_PINNED);
		layer_enter_cpu(0);
		return HRTIMER_NORESTART;
	};
	run_until(MS);
	EXPECT_EQ(armed(0), 2 * MS);
	EXPECT_EQ(armed(1), NEVER);
}

TEST_P(Hrtimer, AnOverdueTimerCostsAnotherPass)
{
	Timer *t = start(hog(10 * US, 2), MS);

	start(timer(), 9 * MS);
	/* 6.12 learns of it from a write that fails. */
	EXPECT_EQ(writes([&] { run_until(2 * MS); }), BASELINE ? 2U : 1U);
	EXPECT_EQ(t->runs, (Times{ MS, MS + 10 * US }));
	EXPECT_EQ(count(EV_TIMER_RETRY), 1U);
	EXPECT_EQ(count(EV_TIMER_HANG), 0U);
}

TEST_P(Hrtimer, AHangBacksOffForAsLongAsItTook)
{
	Timer *t = start(hog(10 * US, 9), MS), *other = timer();

	EXPECT_EQ(writes([&] { interrupt(IRQ_FROM_IDLE); }), BASELINE ? 4U : 1U);
	EXPECT_EQ(count(EV_TIMER_RETRY), BASELINE ? 3U : 2U);
	EXPECT_EQ(count(EV_TIMER_HANG), 1U);
	EXPECT_EQ(armed(), MS + 60 * US);

	start(t, MS);
	start(other, 0);
	hrtimer_cancel(t);
	EXPECT_EQ(armed(), MS + 60 * US);
	run_until(2 * MS);
	EXPECT_EQ(other->runs, Times{ MS + 60 * US });
	EXPECT_EQ(writes([&] { start(other, 3 * MS); }), 1U);
}

TEST_P(Hrtimer, ALongHangIsCappedAndForgotten)
{
	start(hog(50 * MS, 4), MS);
	interrupt(IRQ_FROM_IDLE);
	EXPECT_EQ(armed(), 251 * MS);
	run_until(400 * MS);

	start(hog(10 * US, 4), 500 * MS);
	interrupt(IRQ_FROM_IDLE);
	EXPECT_EQ(armed(), 500 * MS + 60 * US);
}

TEST_P(Hrtimer, SettingTheClockReachesOnlyTheCpusThatNeedIt)
{
	for (unsigned int cpu = 0; cpu < 3; cpu++) {
		layer_enter_cpu(cpu);
		start(timer(cpu ? CLOCK_REALTIME : CLOCK_MONOTONIC), 10 * MS);
	}
	EXPECT_EQ(counting(EV_TIMER_RETRIGGER, [] { set_clocks(6 * MS, 0, 6 * MS); }), 2U);
	EXPECT_EQ((Times{ armed(0), armed(1), armed(2) }), (Times{ 10 * MS, 4 * MS, 4 * MS }));
	EXPECT_EQ(counting(EV_TIMER_RETRIGGER, [] { set_clocks(MS, 0, MS); }), 0U);
	run_until(20 * MS);
	EXPECT_EQ(timers[1].runs, Times{ 9 * MS });
}

TEST_P(Hrtimer, SettingTheClockMovesTheSoftirq)
{
	start(timer(), MS);
	start(timer(CLOCK_REALTIME, HRTIMER_MODE_SOFT), 10 * MS);
	set_clocks(6 * MS, 0, 6 * MS);
	EXPECT_EQ(base_of(0)->softirq_expires_next, 4 * MS);
}

TEST_P(Hrtimer, AClockChangeThatTheSoftirqSeesFirstIsNotLost)
{
	start(timer(CLOCK_REALTIME), 10 * MS);
	timekeeping_set_offsets(6 * MS, 0, 6 * MS);
	raise_timer_softirq();
	env_interrupt(IRQ_WORK_VECTOR, IRQ_FROM_IDLE);
	clock_was_set(CLOCK_SET_WALL);
	EXPECT_EQ(armed(), 4 * MS);
}

TEST_P(Hrtimer, ADyingCpuHandsOverItsTimers)
{
	layer_enter_cpu(1);
	Timer *hard = start(timer(), MS),
	      *soft = start(timer(CLOCK_TAI, HRTIMER_MODE_SOFT), 2 * MS);

	env_cpu_offline();
	EXPECT_TRUE(hrtimer_active(hard));
	run_until(3 * MS);
	EXPECT_EQ(hard->runs, Times{ MS });
	EXPECT_EQ(soft->runs, Times{ 2 * MS });
	EXPECT_EQ(hard->ran_on + soft->ran_on, 0U);

	Timer *late = start(timer(), 4 * MS, 0, HRTIMER_MODE_PINNED);
	run_until(5 * MS);
	EXPECT_EQ(late->runs, Times{ 4 * MS });
	EXPECT_EQ(late->ran_on, 0U);

	env_cpu_online();
	start(hard, 6 * MS);
	EXPECT_EQ(armed(1), 6 * MS);
}

TEST_P(Hrtimer, InLowResolutionTheTickRunsMigratedTimers)
{
	hrtimer_disable_highres();
	layer_enter_cpu(1);
	Timer *t = start(timer(CLOCK_MONOTONIC, HRTIMER_MODE_SOFT), MS);

	env_cpu_offline();
	layer_enter_cpu(0);
	run_until(4 * MS);
	env_interrupt(LOCAL_TIMER_VECTOR, IRQ_FROM_IDLE);
	EXPECT_EQ(t->runs, Times{ 4 * MS });
	EXPECT_EQ(count(EV_CLOCKEVENT_PROGRAM), 0U);
	EXPECT_EQ(hrtimer_next_event_without(t), NEVER);
}

TEST_P(Hrtimer, TheTickRestartsOnItsGrid)
{
	Timer *tick = start(timer(), 50 * MS);

	start(timer(), 80 * MS);
	tick_nohz_set_stopped(true);
	run_until(12 * MS);
	EXPECT_EQ(writes([&] { tick_nohz_restart(tick, 4 * MS, now(), 4 * MS); }),
		  has(FEAT_TICK_RESTART) ? 1U : 2U);
	EXPECT_EQ(armed(), 16 * MS);
	EXPECT_FALSE(tick_nohz_tick_stopped());
	tick_nohz_restart(tick, 13 * MS, now(), 4 * MS);
	EXPECT_EQ(armed(), 13 * MS);
}

} // namespace
