/* SPDX-License-Identifier: GPL-2.0-only */
/* A machine with timers. Every test runs with all features, with each one off, and with none. */
#ifndef TEST_TIMER_FIXTURE_H
#define TEST_TIMER_FIXTURE_H

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <vector>

#include <machine_test.h>

extern "C" {
#include <hrtick.h>
#include <linux/clockchips.h>
#include <linux/tick.h>
#include <timer_hooks.h>
#include <timer_invariants.h>
#if !HRTIMER_BASELINE
#include <linux/hrtimer_decisions.h>
#endif
}

constexpr ktime_t US = NSEC_PER_USEC, MS = NSEC_PER_MSEC, NEVER = KTIME_MAX;
constexpr bool BASELINE = HRTIMER_BASELINE;

using Times = std::vector<ktime_t>;

struct Timer : hrtimer {
	Times runs;
	unsigned int ran_on = NR_CPUS;
	bool ran_in_softirq = false;
	std::function<hrtimer_restart()> action;
};

struct Features {
	std::string name;
	u64 off;
};

inline void PrintTo(const Features &features, std::ostream *out)
{
	*out << features.name;
}

inline std::vector<Features> feature_sets()
{
	std::vector<Features> sets = { { "default", 0 } };

	if (BASELINE)
		return sets;
#define ADD_SET(name, key, help) sets.push_back({ "without_" #name, 1ULL << FEAT_##name });
	TIMER_FEATURES(ADD_SET)
	sets.push_back({ "without_any", ~0ULL });
	return sets;
}

#define FOR_EACH_FEATURE_SET(suite) \
	INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(feature_sets()))

class TimerTest : public MachineTest {
protected:
	/* What the next schedule() does on a CPU. */
	static inline std::function<task_struct *(rq *)> pick;
	static inline Times hrticks;

	void power_on(unsigned int nr_cpus, u64 features_off = 0)
	{
		static const sched_class policy = {
			[](rq *rq) { return pick ? pick(rq) : rq->curr; },
			[](rq *rq, task_struct *, int queued) {
				EXPECT_EQ(queued, 1);
				hrticks.push_back(now());
				resched_curr(rq);
			},
		};

		env_shutdown();
		ASSERT_EQ(env_boot(nr_cpus, features_off), 0);
		timer_invariants_watch(TIMER_WATCH_EVERY_UNLOCK);
		timers_set_migration(false);
		env_sched_class = &policy;
		pick = nullptr;
		hrticks.clear();
		timers.clear();
	}

	static bool has(env_feature feature)
	{
		return !BASELINE && !(env_features_off & 1ULL << feature);
	}

	static ktime_t now()
	{
		return static_cast<ktime_t>(sim_now);
	}

	static hrtimer_cpu_base *base_of(unsigned int cpu)
	{
		return per_cpu_ptr(&hrtimer_bases, cpu);
	}

	static unsigned int cpu_with(const hrtimer *timer)
	{
		return timer->base->cpu_base->cpu;
	}

	/* The time that the device was last asked for. */
	static ktime_t armed(unsigned int cpu = 0)
	{
		if (clock_hw_expiry(cpu) == CLOCK_HW_NEVER)
			return NEVER;
		return per_cpu(tick_cpu_device, cpu).next_event;
	}

	static u64 counting(env_event event, const std::function<void()> &work)
	{
		u64 before = count(event);

		work();
		return count(event) - before;
	}

	static u64 writes(const std::function<void()> &work)
	{
		return counting(EV_CLOCKEVENT_PROGRAM, work);
	}

	Timer *timer(clockid_t clock = CLOCK_MONOTONIC, int mode = HRTIMER_MODE_ABS)
	{
		Timer *timer = &timers.emplace_back();

		hrtimer_init(timer, clock, static_cast<hrtimer_mode>(mode));
		timer->function = [](hrtimer *expired) {
			auto *self = static_cast<Timer *>(expired);

			self->runs.push_back(now());
			self->ran_on = layer_cpu();
			self->ran_in_softirq = preempt_count() < HARDIRQ_OFFSET;
			EXPECT_EQ(irqs_disabled(), !self->ran_in_softirq);
			return self->action ? self->action() : HRTIMER_NORESTART;
		};
		return timer;
	}

	static Timer *start(Timer *timer, ktime_t at, u64 slack = 0, int mode = HRTIMER_MODE_ABS)
	{
		if (timer->is_soft)
			mode |= HRTIMER_MODE_SOFT;
		hrtimer_start_range_ns(timer, at, slack, static_cast<hrtimer_mode>(mode));
		return timer;
	}

	static task_struct *new_task()
	{
		return copy_process(current, CLONE_KIND_PROCESS);
	}

	/* Leaves the caller on @cpu. */
	static task_struct *make_busy(unsigned int cpu)
	{
		task_struct *task = new_task();

		run_on(cpu, task);
		return task;
	}

	static void set_clocks(ktime_t real, ktime_t boot, ktime_t tai)
	{
		timekeeping_set_offsets(real, boot, tai);
		clock_was_set(CLOCK_SET_WALL | CLOCK_SET_BOOT);
	}

	static void locked(unsigned int cpu, const std::function<void(rq *)> &work)
	{
		raw_spin_rq_lock_irq(cpu_rq(cpu));
		work(cpu_rq(cpu));
		raw_spin_rq_unlock_irq(cpu_rq(cpu));
	}

	/* Wait for the calling CPU's device. */
	static void interrupt(irq_origin from)
	{
		ASSERT_NE(clock_hw_expiry(layer_cpu()), CLOCK_HW_NEVER);
		sim_now = std::max(sim_now, clock_hw_expiry(layer_cpu()));
		clock_hw_ack(layer_cpu());
		env_interrupt(LOCAL_TIMER_VECTOR, from);
	}

	virtual irq_origin origin()
	{
		return env_resting_origin();
	}

	void run_until(ktime_t end)
	{
		unsigned int self = layer_cpu();

		while (!env_first_violation()) {
			unsigned int next = 0;

			sim_settle();
			timer_check_all();
			for (unsigned int cpu = 1; cpu < nr_cpu_ids; cpu++) {
				if (clock_hw_expiry(cpu) < clock_hw_expiry(next))
					next = cpu;
			}
			if (clock_hw_expiry(next) > static_cast<u64>(end))
				break;
			layer_enter_cpu(next);
			interrupt(origin());
		}
		sim_now = std::max(now(), end);
		layer_enter_cpu(self);
	}

	std::deque<Timer> timers;
};

class FeatureTest : public TimerTest, public testing::WithParamInterface<Features> {
protected:
	void SetUp() override
	{
		power_on(4, GetParam().off);
	}

	void TearDown() override
	{
		sim_settle();
		timer_check_all();
		TimerTest::TearDown();
	}
};

#endif /* TEST_TIMER_FIXTURE_H */
