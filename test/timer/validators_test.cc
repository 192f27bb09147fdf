// SPDX-License-Identifier: GPL-2.0-only
/* Each validator must fail when the state or the history is wrong. */
#include "timer_fixture.h"

namespace {

class Validators : public TimerTest {
protected:
	void SetUp() override
	{
		power_on(2);
		hrtick_set_enabled(true);
		first = start(timer(), MS);
		second = start(timer(), 2 * MS);
		ASSERT_EQ(verdict(), "");
	}

	static std::string verdict()
	{
		timer_check_all();
		return take_violation();
	}

	static void with_irqs_off(const std::function<void()> &work)
	{
		local_irq_disable();
		work();
		local_irq_enable();
	}

	static void write_device(ktime_t expires)
	{
		with_irqs_off([=] { hrtimer_write_device(expires, true); });
	}

	static void in_schedule(const std::function<void(rq *)> &work)
	{
		pick = [&](rq *rq) {
			work(rq);
			return rq->curr;
		};
		schedule();
	}

	void in_callback(const std::function<void()> &work)
	{
		first->action = [&] {
			work();
			return HRTIMER_NORESTART;
		};
		interrupt(IRQ_FROM_IDLE);
	}

	Timer *first, *second;
};

TEST_F(Validators, QueueSorted)
{
	second->node.expires = MS - 1;
	EXPECT_EQ(verdict(), "queue-sorted");
}

TEST_F(Validators, BaseBit)
{
	base_of(0)->active_bases = 0;
	EXPECT_EQ(verdict(), "base-cache-exact");
}

TEST_F(Validators, ArmedLate)
{
	write_device(MS / 2);
	EXPECT_EQ(verdict(), "");
	write_device(MS + 1);
	timer_check_cpu(0);
	EXPECT_EQ(take_violation(), "armed-in-time");
}

TEST_F(Validators, NotArmed)
{
	clock_hw_ack(0);
	EXPECT_EQ(verdict(), "armed-in-time");
}

TEST_F(Validators, SoftirqGate)
{
	start(timer(CLOCK_MONOTONIC, HRTIMER_MODE_SOFT), 5 * MS);
	base_of(0)->softirq_expires_next++;
	EXPECT_EQ(verdict(), "softirq-gate");
}

TEST_F(Validators, NeverEarly)
{
	sim_now = MS - 10;
	trace_hrtimer_expire_entry(first);
	EXPECT_EQ(take_violation(), "never-early");
}

TEST_F(Validators, LostTimer)
{
	dequeue_hrtimer(second, second->base);
	EXPECT_EQ(verdict(), "fires-once");
	timer_check_timer(second);
	EXPECT_EQ(take_violation(), "fires-once");
}

TEST_F(Validators, RunsWithoutAStart)
{
	hrtimer_cancel(first);
	enqueue_hrtimer(first, first->base);
	interrupt(IRQ_FROM_IDLE);
	EXPECT_EQ(take_violation(), "fires-once");
}

TEST_F(Validators, RunsOnTwoCpus)
{
	in_callback([&] {
		start(first, MS);
		layer_enter_cpu(1);
		trace_hrtimer_expire_entry(first);
		layer_enter_cpu(0);
		EXPECT_EQ(take_violation(), "fires-once");
		start(first, 5 * MS);
	});
}

TEST_F(Validators, QueuedButInactive)
{
	second->is_queued = false;
	EXPECT_EQ(verdict(), "active-is-truthful");
	hrtimer_active(second);
	EXPECT_EQ(take_violation(), "active-is-truthful");
}

TEST_F(Validators, RunningButInactive)
{
	in_callback([&] {
		first->base->running = nullptr;
		hrtimer_active(first);
	});
	EXPECT_EQ(take_violation(), "active-is-truthful");
}

TEST_F(Validators, InactiveMayBeOvertakenByAStart)
{
	Timer *t = timer();

	trace_hrtimer_active_entry(t);
	start(t, 5 * MS);
	trace_hrtimer_active_exit(t, false);
	EXPECT_EQ(verdict(), "");
}

TEST_F(Validators, OnlineBase)
{
	base_of(0)->online = false;
	EXPECT_EQ(verdict(), "online-base");
}

TEST_F(Validators, WindowOpenAtRest)
{
	hrtimer_window_open(base_of(0)) = true;
	EXPECT_EQ(verdict(), "window-closes");
	env_interrupt(IRQ_WORK_VECTOR, IRQ_FROM_GUEST);
	EXPECT_EQ(take_violation(), "window-closes");
}

TEST_F(Validators, FlagWithoutAWindow)
{
	set_thread_flag(TIF_HRTIMER_REARM);
	schedule();
	EXPECT_EQ(take_violation(), "window-owned");
}

TEST_F(Validators, Backoff)
{
	sim_now = 200 * MS; /* how long the interrupt has taken */
	trace_hrtimer_hang(now());
	write_device(now() + 100 * MS);
	EXPECT_EQ(verdict(), "");
	clock_hw_ack(0);
	EXPECT_EQ(verdict(), "backoff-holds");
	write_device(MS);
	EXPECT_EQ(take_violation(), "backoff-holds");
	trace_hrtimer_hang(now());
	write_device(now() + 101 * MS);
	EXPECT_EQ(take_violation(), "backoff-holds");
}

TEST_F(Validators, BackoffLongerThanTheHang)
{
	sim_now = 10 * US;
	trace_hrtimer_hang(now());
	write_device(now() + 11 * US);
	EXPECT_EQ(take_violation(), "backoff-holds");
}

TEST_F(Validators, DeviceLaterThanTheKernelBelieves)
{
	timer_check_punctual(first);
	EXPECT_EQ(take_violation(), "");
	with_irqs_off(
		[] { clock_hw_write_comparator(clock_hw_cycles_at(&clock_hw.counter, 2 * MS)); });
	timer_check_punctual(first);
	EXPECT_EQ(take_violation(), "armed-in-time");
}

TEST_F(Validators, Storm)
{
	start(second, 500 * MS);
	hrtimer_cancel(first);
	for (ktime_t gap : { 2 * MS, US }) {
		for (int i = 0; i < 100; i++) {
			write_device(now() + gap);
			interrupt(IRQ_FROM_IDLE);
		}
		EXPECT_EQ(take_violation(), gap == US ? "no-storm" : "");
	}
}

TEST_F(Validators, LockWithInterruptsOn)
{
	cpu_base_lock(base_of(0));
	cpu_base_unlock(base_of(0));
	EXPECT_EQ(take_violation(), "lock-irqs-off");
}

TEST_F(Validators, ExitWork)
{
	trace_exit_work(_TIF_HRTIMER_REARM | _TIF_NOTIFY_RESUME, _TIF_HRTIMER_REARM);
	EXPECT_EQ(take_violation(), "exit-work-kept");
}

TEST_F(Validators, AnotherCpusHrtick)
{
	hrtimer_start(&cpu_rq(1)->hrtick_timer, 5 * MS, HRTIMER_MODE_ABS_PINNED_HARD);
	EXPECT_EQ(take_violation(), "one-update-per-schedule");
}

TEST_F(Validators, SliceWithoutAnEnd)
{
	in_schedule([](rq *rq) { trace_fair_pick(rq, false, 3 * MS, 2); });
	EXPECT_EQ(take_violation(), "slice-bounded");
}

TEST_F(Validators, SliceWithTheWrongEnd)
{
	in_schedule([](rq *rq) {
		hrtick_fair_pick(rq, 3 * MS, 2);
		hrtick_start(rq, 3 * MS + 6 * US);
	});
	EXPECT_EQ(take_violation(), "slice-bounded");
}

#if !HRTIMER_BASELINE
TEST_F(Validators, LinksMatchTree)
{
	first->node.link.prev = nullptr;
	EXPECT_EQ(verdict(), "links-match-tree");
}

TEST_F(Validators, CachedExpiry)
{
	first->base->expires_next--;
	EXPECT_EQ(verdict(), "base-cache-exact");
}

TEST_F(Validators, WriteInsideTheWindow)
{
	in_callback([] { hrtimer_write_device(2 * MS, true); });
	EXPECT_EQ(take_violation(), "window-quiet");
}

TEST_F(Validators, WindowClosedWithoutAWrite)
{
	in_callback([] { base_of(0)->deferred_rearm = false; });
	EXPECT_EQ(take_violation(), "window-quiet");
}

TEST_F(Validators, InheritedHrtick)
{
	task_struct *next = new_task();

	locked(0, [](rq *rq) { hrtick_start(rq, 3 * MS); });
	pick = [next](rq *rq) {
		rq->hrtick_sched = 0;
		return next;
	};
	schedule();
	EXPECT_EQ(take_violation(), "slice-bounded");
}

TEST_F(Validators, TwoUpdatesInOneSchedule)
{
	in_schedule([](rq *rq) {
		hrtimer_start(&rq->hrtick_timer, 5 * MS, HRTIMER_MODE_ABS_PINNED_HARD);
		hrtick_start(rq, 3 * MS);
	});
	EXPECT_EQ(take_violation(), "one-update-per-schedule");
}
#endif

} // namespace
