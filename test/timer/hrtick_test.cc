// SPDX-License-Identifier: GPL-2.0-only
/* The hrtick, the deferred rearm, and the decisions behind them. */
#include "timer_fixture.h"

namespace {

/* Two tasks on CPU 0, and a distant timer, so that the device is never stopped. */
class Hrtick : public FeatureTest {
protected:
	void SetUp() override
	{
		FeatureTest::SetUp();
		hrtick_set_enabled(true);
		tasks = { make_busy(0), new_task() };
		start(timer(), 100 * MS);
	}

	void alternate(s64 slice, unsigned int nr_queued = 2)
	{
		pick = [=](rq *rq) {
			hrtick_fair_pick(rq, slice, nr_queued);
			return tasks[rq->curr == tasks[0]];
		};
	}

	void switch_with(s64 slice, unsigned int nr_queued = 2)
	{
		alternate(slice, nr_queued);
		schedule();
	}

	static void request(u64 delay)
	{
		locked(0, [=](rq *rq) { hrtick_start(rq, delay); });
	}

	static ktime_t slice_end()
	{
		const hrtimer *timer = &cpu_rq(0)->hrtick_timer;

		return hrtimer_is_queued(timer) ? hrtimer_get_expires(timer) : NEVER;
	}

	std::array<task_struct *, 2> tasks;
};
FOR_EACH_FEATURE_SET(Hrtick);

TEST_P(Hrtick, EndsEachSliceOnTime)
{
	switch_with(3 * MS);
	/* Without the deferred rearm, the interrupt first arms for the distant timer. */
	EXPECT_EQ(writes([&] { run_until(10 * MS); }), has(FEAT_DEFERRED_REARM) ? 3U : 6U);
	EXPECT_EQ(hrticks, (Times{ 3 * MS, 6 * MS, 9 * MS }));
	EXPECT_EQ(current, tasks[0]);
}

TEST_P(Hrtick, AVoluntarySwitchWritesTwiceInTheOldCodeAndNotAtAllInTheNew)
{
	switch_with(3 * MS);
	run_until(MS);
	EXPECT_EQ(writes([&] { schedule(); }), has(FEAT_LAZY_REARM)   ? 0U :
					       has(FEAT_HRTICK_DEFER) ? 1U :
									2U);
	EXPECT_EQ(slice_end(), 4 * MS);
}

TEST_P(Hrtick, NeedsTheFeatureAndACompetitor)
{
	switch_with(3 * MS, 1);
	EXPECT_EQ(slice_end(), NEVER);
	hrtick_set_enabled(false);
	switch_with(3 * MS);
	EXPECT_EQ(slice_end(), NEVER);
	hrtick_set_enabled(true);
	hrtimer_disable_highres();
	EXPECT_FALSE(hrtick_enabled(cpu_rq(0)));
}

TEST_P(Hrtick, HasAShortestDelay)
{
	request(1);
	EXPECT_EQ(slice_end(), 10 * US);
}

TEST_P(Hrtick, TheLastRequestOfAScheduleWins)
{
	pick = [](rq *rq) {
		for (u64 delay : { 3 * MS, MS, 2 * MS })
			hrtick_start(rq, delay);
		return rq->curr;
	};
	EXPECT_EQ(counting(EV_TIMER_START, schedule), has(FEAT_HRTICK_DEFER) ? 1U : 3U);
	EXPECT_EQ(slice_end(), 2 * MS);
}

TEST_P(Hrtick, SmallChangesAreFilteredAndDoNotAddUp)
{
	bool filter = has(FEAT_HRTICK_FILTER);

	request(MS);
	request(MS - 5000);
	request(MS + 5000);
	EXPECT_EQ(slice_end(), filter ? MS : MS + 5000);
	EXPECT_EQ(count(EV_HRTICK_FILTERED), filter ? 2U : 0U);
	request(MS + 5001);
	EXPECT_EQ(slice_end(), MS + 5001);
}

TEST_P(Hrtick, RemoteRequestsShareOneIpi)
{
	layer_enter_cpu(1);
	request(MS);
	request(2 * MS);
	EXPECT_EQ(slice_end(), NEVER);
	EXPECT_EQ(counting(EV_TIMER_START, sim_settle), 1U);
	EXPECT_EQ(armed(0), 2 * MS);
	EXPECT_EQ(counting(EV_HRTICK_REMOTE, [] { request(2 * MS + 1); }),
		  has(FEAT_HRTICK_FILTER) ? 0U : 1U);
}

TEST_P(Hrtick, OnlyTheNewCodeArmsOnARepick)
{
	switch_with(3 * MS);
	pick = [](rq *rq) {
		hrtick_fair_repick(rq, 3 * MS, 2);
		return rq->curr;
	};
	run_until(7 * MS);
	EXPECT_EQ(hrticks, BASELINE ? Times{ 3 * MS } : (Times{ 3 * MS, 6 * MS }));
}

TEST_P(Hrtick, OnlyTheOldCodeRestartsOnEveryEnqueueAndDequeue)
{
	locked(0, [](rq *rq) { hrtick_fair_enqueue(rq, 3 * MS, 2); });
	EXPECT_EQ(slice_end(), 3 * MS);
	locked(0, [](rq *rq) { hrtick_fair_enqueue(rq, 2 * MS, 3); });
	EXPECT_EQ(slice_end(), BASELINE ? 2 * MS : 3 * MS);
	locked(0, [](rq *rq) { hrtick_fair_dequeue(rq, MS, 2); });
	EXPECT_EQ(slice_end(), BASELINE ? MS : 3 * MS);
}

TEST_P(Hrtick, AnOverdrawnSliceEndsSoon)
{
	locked(0, [](rq *rq) { hrtick_fair_enqueue(rq, -1, 2); });
	EXPECT_TRUE(need_resched());
	EXPECT_EQ(slice_end(), NEVER);
	switch_with(-1);
	EXPECT_EQ(slice_end(), BASELINE ? NEVER : 10 * US);
}

TEST_P(Hrtick, IsNotLeftOverForAnotherTask)
{
	switch_with(3 * MS);
	schedule_to(current);
	EXPECT_EQ(slice_end(), has(FEAT_HRTICK_DEFER) ? 3 * MS : NEVER);
	schedule_to(tasks[0]);
	EXPECT_EQ(slice_end(), NEVER);
	switch_with(3 * MS);
	go_idle(0);
	run_until(4 * MS);
	EXPECT_TRUE(hrticks.empty());
	EXPECT_EQ(count(EV_TIMER_EMPTY_INTERRUPT), has(FEAT_LAZY_REARM) ? 1U : 0U);
}

TEST_P(Hrtick, DoesNotFollowADyingCpu)
{
	go_idle(0);
	request(MS);
	env_cpu_offline();
	EXPECT_EQ(slice_end(), NEVER);
	EXPECT_FALSE(hrtick_enabled(cpu_rq(0)));
}

TEST_P(Hrtick, EveryWayOutOfTheInterruptArmsTheDeviceOnce)
{
	Timer *t = timer();

	hrtick_set_enabled(false);
	for (irq_origin from : { IRQ_FROM_USER, IRQ_FROM_KERNEL, IRQ_FROM_IDLE, IRQ_FROM_GUEST }) {
		for (bool resched : { false, true }) {
			schedule();
			start(t, now() + MS);
			if (resched)
				resched_curr(cpu_rq(0));
			EXPECT_EQ(writes([&] { interrupt(from); }), 1U) << from << resched;
			EXPECT_EQ(armed(), 100 * MS);
		}
	}
}

TEST_P(Hrtick, TheDeviceIsArmedBeforeTheSoftirq)
{
	ktime_t seen = 0;

	start(timer(CLOCK_MONOTONIC, HRTIMER_MODE_SOFT), MS)->action = [&] {
		seen = armed();
		return HRTIMER_NORESTART;
	};
	run_until(MS);
	EXPECT_EQ(seen, 100 * MS);
}

TEST_P(Hrtick, WorkQueuedByACallbackRunsBeforeUserMode)
{
	static bool ran;
	callback_head work = { nullptr, [](callback_head *) { ran = true; } };

	ran = false;
	start(timer(), MS)->action = [&] {
		task_work_add(current, &work);
		return HRTIMER_NORESTART;
	};
	interrupt(IRQ_FROM_USER);
	EXPECT_TRUE(ran);
}

/* The handler alone, so that the test stands between it and schedule(). */
class Window : public Hrtick {
protected:
	void SetUp() override
	{
		Hrtick::SetUp();
		start(timer(CLOCK_REALTIME), 50 * MS);
		start(timer(), MS);
		sim_now = MS;
		clock_hw_ack(0);
		local_irq_disable();
		preempt_count_add(HARDIRQ_OFFSET);
		timer_hook_interrupt();
		preempt_count_sub(HARDIRQ_OFFSET);
		local_irq_enable();
		ASSERT_EQ(armed(), has(FEAT_DEFERRED_REARM) ? NEVER : 50 * MS);
	}
};
FOR_EACH_FEATURE_SET(Window);

TEST_P(Window, AnotherInterruptClosesIt)
{
	static call_single_data_t csd;
	static ktime_t seen;

	INIT_CSD(
		&csd, [](void *) { seen = armed(); }, nullptr);
	layer_enter_cpu(1);
	smp_call_function_single_async(0, &csd);
	sim_settle();
	EXPECT_EQ(seen, 50 * MS);
}

TEST_P(Window, ACancelIsNotForgotten)
{
	hrtimer_cancel(&timers[1]);
	schedule();
	EXPECT_EQ(armed(), 100 * MS);
}

TEST_P(Window, AClockChangeNeedsNoIpi)
{
	layer_enter_cpu(1);
	set_clocks(20 * MS, 0, 20 * MS);
	EXPECT_EQ(count(EV_TIMER_RETRIGGER), has(FEAT_DEFERRED_REARM) ? 0U : 1U);
	layer_enter_cpu(0);
	schedule();
	EXPECT_EQ(armed(), 30 * MS);
}

TEST_P(Window, RemoteTimersAreTurnedAway)
{
	timers_set_migration(true);
	layer_enter_cpu(1);
	tick_nohz_set_stopped(true);
	EXPECT_EQ(cpu_with(start(timer(), 60 * MS)), has(FEAT_DEFERRED_REARM) ? 1U : 0U);
	layer_enter_cpu(0);
	schedule();
}

#if !HRTIMER_BASELINE
TEST(Decisions, SliceToDelay)
{
	EXPECT_EQ(hrtick_slice_to_delay(3000000, 1024, 10, 0), 3000000U);
	EXPECT_EQ(hrtick_slice_to_delay(3000000, 512 << 10, 20, 0), 1500000U);
	EXPECT_EQ(hrtick_slice_to_delay(3000000, 1024, 10, 512), 6000000U);
	EXPECT_EQ(hrtick_slice_to_delay(1024000, 1024, 10, 100), 1134000U);
	EXPECT_EQ(hrtick_slice_to_delay(3000000, 1024, 10, 1024), 3000000U);
}

TEST(Decisions, Locality)
{
	EXPECT_EQ(hrtimer_locality(false, true, true, false), HRTIMER_SEEK_BASE);
	EXPECT_EQ(hrtimer_locality(true, true, false, true), HRTIMER_KEEP_BASE);
	EXPECT_EQ(hrtimer_locality(true, false, false, false), HRTIMER_SEEK_BASE);
	EXPECT_EQ(hrtimer_locality(true, false, true, false), HRTIMER_KEEP_BASE);
	EXPECT_EQ(hrtimer_locality(true, false, true, true), HRTIMER_KEEP_BASE_IF_BUSY);
	EXPECT_FALSE(hrtimer_cpu_is_busy(false, false, true));
}

TEST(Decisions, Boundaries)
{
	EXPECT_TRUE(hrtimer_lazy_skips_rearm(100, 130, 30));
	EXPECT_FALSE(hrtimer_lazy_skips_rearm(100, 129, 30));
	EXPECT_FALSE(hrtick_change_is_small(10000, 4999));
	EXPECT_EQ(hrtick_clamp_delay(-1), 10000U);
	EXPECT_EQ(hrtick_clamp_delay(10001), 10001U);
	EXPECT_EQ(tick_next_after(8, 7, 4), 8);
	EXPECT_EQ(tick_next_after(8, 8, 4), 12);
}
#endif

} // namespace
