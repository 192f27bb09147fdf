/* SPDX-License-Identifier: GPL-2.0-only */
/* Random operations on four CPUs, against a list of what is due when. */
#ifndef TEST_TIMER_DRIVER_H
#define TEST_TIMER_DRIVER_H

#include <choices.h>

#include "timer_fixture.h"

/* A coarse grid makes for ties. A timer may be late by a few minimum deltas of the device. */
constexpr ktime_t STEP = 50 * US, LATE = 10 * US;
constexpr clockid_t CLOCKS[] = { CLOCK_MONOTONIC, CLOCK_REALTIME, CLOCK_BOOTTIME, CLOCK_TAI };

struct Expected {
	Timer *timer;
	unsigned int clock;
	bool pending, running;
	ktime_t soft, hard; /* on its own clock */
	ktime_t known_since; /* its start, or the last clock change */
};

class Property : public FeatureTest {
protected:
	unsigned int below(unsigned int n)
	{
		return choose(&rng, n);
	}

	ktime_t due(const Expected &e) const
	{
		return std::max<ktime_t>(e.hard - offsets[e.clock], 0);
	}

	void start_one(Expected &e, int earliest_step)
	{
		ktime_t delay = (earliest_step + static_cast<int>(below(30))) * STEP;
		u64 slack = below(3) ? 0 : below(10) * STEP;
		bool relative = delay >= 0 && CLOCKS[e.clock] != CLOCK_REALTIME && !below(3);
		int mode = (relative ? HRTIMER_MODE_REL : 0) | (below(3) ? 0 : HRTIMER_MODE_PINNED);

		e.soft = std::max<ktime_t>(now() + offsets[e.clock] + delay, 0);
		e.hard = e.soft + slack;
		e.known_since = now();
		e.pending = true;
		start(e.timer, relative ? delay : e.soft, slack, mode);
		if ((mode & HRTIMER_MODE_PINNED) && cpu_online(layer_cpu()) && !e.running) {
			EXPECT_EQ(cpu_with(e.timer), layer_cpu());
		}
	}

	void cancel_one(Expected &e)
	{
		EXPECT_EQ(hrtimer_try_to_cancel(e.timer), e.running ? -1 : e.pending);
		e.pending = e.pending && e.running;
	}

	hrtimer_restart expire(Expected &e)
	{
		EXPECT_TRUE(e.pending);
		EXPECT_GE(now() + offsets[e.clock], e.soft);
		EXPECT_LE(now(), std::max(due(e), e.known_since) + LATE);
		e.pending = false;
		e.running = true;
		if (!below(4))
			start_one(any(), 1);
		if (!below(4))
			cancel_one(any());
		e.running = false;
		if (e.pending || below(3))
			return HRTIMER_NORESTART;

		ktime_t period = (1 + below(20)) * STEP;

		for (; e.hard <= now() + offsets[e.clock]; e.hard += period)
			e.soft += period;
		e.pending = e.soft > now() + offsets[e.clock];
		hrtimer_forward(e.timer, now() + offsets[e.clock], period);
		return e.pending ? HRTIMER_RESTART : HRTIMER_NORESTART;
	}

	void change_clocks()
	{
		for (unsigned int clock = 1; clock < 4; clock++)
			offsets[clock] = below(40) * STEP;
		for (Expected &e : all)
			e.known_since = now();
		set_clocks(offsets[1], offsets[2], offsets[3]);
	}

	void plug_or_unplug(unsigned int cpu)
	{
		if (!cpu_online(cpu)) {
			env_cpu_online();
		} else if (cpumask_weight(cpu_online_mask) > 1) {
			go_idle(cpu);
			env_cpu_offline();
		}
	}

	task_struct *pick_any(rq *rq)
	{
		task_struct *next = below(4) ? tasks[rq->cpu][below(2)] : rq->idle;
		s64 slice = below(20) * STEP + below(8000) - 2000;

		tick_nohz_set_stopped(next == rq->idle && below(4));
		if (next != rq->idle)
			(next == rq->curr ? hrtick_fair_repick : hrtick_fair_pick)(rq, slice,
										   1 + below(3));
		return next;
	}

	void change_runqueue()
	{
		locked(below(4), [&](rq *rq) {
			if (rq->curr != rq->idle)
				(below(2) ? hrtick_fair_enqueue : hrtick_fair_dequeue)(
					rq, below(20) * STEP, 1 + below(3));
		});
	}

	irq_origin origin() override
	{
		const irq_origin busy[] = { IRQ_FROM_USER, IRQ_FROM_KERNEL, IRQ_FROM_GUEST };

		return env_resting_origin() == IRQ_FROM_IDLE ? IRQ_FROM_IDLE : busy[below(3)];
	}

	void step()
	{
		unsigned int cpu = below(4), roll = below(100);

		layer_enter_cpu(cpu);
		if (roll < 45)
			start_one(any(), -3);
		else if (roll < 55)
			cancel_one(any());
		else if (roll < 75)
			run_until(now() + below(6) * STEP);
		else if (roll < 77 || !cpu_online(cpu))
			plug_or_unplug(cpu);
		else if (roll < 86)
			schedule();
		else if (roll < 96)
			change_runqueue();
		else if (roll < 99)
			change_clocks();
		else
			timers_set_migration(below(4));
	}

	void compare()
	{
		const hrtimer *slice = &cpu_rq(layer_cpu())->hrtick_timer;
		ktime_t next = NEVER;

		for (const Expected &e : all) {
			ASSERT_EQ(hrtimer_active(e.timer), e.pending);
			timer_check_timer(e.timer);
			if (!e.pending)
				continue;
			ASSERT_LE(now(), std::max(due(e), e.known_since) + LATE);
			if (cpu_with(e.timer) == layer_cpu())
				next = std::min(next, due(e));
		}
		ASSERT_EQ(hrtimer_next_event_without(slice), next);
		timer_check_all();
		ASSERT_TRUE(no_violation());
	}

	void populate(choices source, u64 features_off)
	{
		power_on(4, features_off);
		rng = source;
		offsets = {};
		timers_set_migration(true);
		hrtick_set_enabled(true);
		for (unsigned int cpu = 0; cpu < 4; cpu++)
			tasks[cpu] = { make_busy(cpu), new_task() };
		pick = [this](rq *rq) { return pick_any(rq); };

		for (Expected &e : all) {
			int mode = (below(3) ? 0 : HRTIMER_MODE_SOFT) |
				   (below(3) ? 0 : HRTIMER_MODE_LAZY_REARM);

			e = {};
			e.clock = below(2) ? 0 : below(4);
			e.timer = timer(CLOCKS[e.clock], mode);
			e.timer->action = [this, &e] { return expire(e); };
		}
	}

	Expected &any()
	{
		return all[below(all.size())];
	}

	choices rng = {};
	std::array<Expected, 32> all;
	std::array<ktime_t, 4> offsets;
	std::array<std::array<task_struct *, 2>, 4> tasks;
};

#endif /* TEST_TIMER_DRIVER_H */
