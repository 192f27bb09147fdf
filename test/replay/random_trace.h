/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TEST_REPLAY_RANDOM_TRACE_H
#define TEST_REPLAY_RANDOM_TRACE_H

#include <algorithm>
#include <random>
#include <vector>

#include "trace_reader.h"
#include "trace_text.h"

/* Few tasks, timers and CPUs, so that events keep contradicting each other. */
class RandomTrace : public Trace {
public:
	explicit RandomTrace(unsigned int seed) : Trace(seed % 5), random(seed), wild(seed % 4 == 0)
	{
		has_was_armed = seed % 3;
		shows_forks = seed % 7 != 3;
		shows_rearms = seed % 11 < 3;
		for (int tid = 1; tid < TASKS && seed % 2; tid++)
			tgids[tid] = 1 + below(3);
		switch_to(1);
		for (int i = 0; i < 600; i++) {
			move_on();
			if (below(2))
				task_event();
			else
				timer_event();
		}
	}

private:
	static constexpr int TASKS = 12;
	std::mt19937_64 random;
	bool wild; /* times are anything at all */
	bool shows_forks, shows_rearms;

	int64_t below(int64_t limit)
	{
		return random() % limit;
	}

	int tid()
	{
		return below(TASKS);
	}

	const char *one_of(std::vector<const char *> texts)
	{
		return texts[below(texts.size())];
	}

	int64_t some_time(int64_t within_us)
	{
		if (wild && !below(8))
			return below(8) ? below(INT64_MAX) >> below(40) : INT64_MAX;
		return ns(time + below(within_us) - within_us / 8);
	}

	void move_on()
	{
		time = std::max<int64_t>(0, time + below(300) - 30);
		if (wild && !below(50))
			time = below(9000000000000000) >> below(40);
		if (!below(4))
			cpu = below(4);
		if (!below(4))
			flags = one_of(
				{ "d..2.", "d.h..", "dNh..", "dNh..", "d.s..", ".....", "" });
		if (!below(20))
			running[cpu] = tid();
	}

	void task_event()
	{
		int other = tid();

		switch (shows_forks ? below(15) : 2 + below(13)) {
		case 0:
			clone(other, below(8) ? TRACE_CLONE_VM : 0);
			break;
		case 1:
			fork(other);
			break;
		case 2:
			exec(other, below(2) ? other : running[cpu]);
			break;
		case 3:
			event("sched_process_exit: comm=t pid=%d prio=120", running[cpu]);
			break;
		case 4:
			event("sched_migrate_task: comm=t pid=%d prio=120 orig_cpu=0 dest_cpu=%d",
			      other, int(below(5)));
			break;
		case 5:
			event("tracing_mark_write: affinity pid=%d mask=0x%x", other,
			      int(below(64)));
			break;
		case 6:
		case 7:
			flush(below(40) - 1, below(2) ? int(TRACE_TLB_REMOTE_SEND_IPI) : below(6));
			break;
		case 8:
			flush_ipi(below(32));
			break;
		case 9:
			text += "CPU:" + std::to_string(cpu) + " [LOST 3 EVENTS]\n";
			break;
		case 10:
			wake(other, below(5), one_of({ "sched_wakeup", "sched_wakeup_new" }));
			break;
		default:
			switch_to(other, one_of({ "R", "R+", "S", "S", "X" }),
				  one_of({ "t", "t", "t", "kworker/0:1" }));
		}
	}

	void timer_event()
	{
		int timer = below(2) ? below(6) : TICK * (1 + below(2)) + (below(16) ? cpu : 0);
		int64_t soft = some_time(3000);

		switch (below(13)) {
		case 0:
			event("local_timer_entry: vector=236");
			break;
		case 1:
			event("local_timer_exit: vector=236");
			break;
		case 2:
			event("hrtimer_expire_exit: hrtimer=%08x", timer);
			break;
		case 3:
			cancel(timer).start(timer, time + below(3000));
			break;
		case 4:
			cancel(timer);
			break;
		case 7:
			start_expired(timer);
			break;
		case 8:
			queued.clear();
			break;
		case 9:
			/* It marks the kernel as one with the new code. */
			if (shows_rearms)
				event("hrtimer_rearm: next_event=%" PRId64 " deferred=0", soft);
			break;
		case 10:
			event("softirq_entry: vec=1 [action=TIMER]");
			break;
		case 5:
		case 6:
			expire_ns(timer, some_time(20));
			break;
		default:
			start_ns(timer, soft, below(2) ? soft : some_time(3000),
				 below(4) ? function(timer) : "dl_task_timer",
				 one_of({ "ABS", "REL|SOFT", "ABS|PINNED|HARD" }));
		}
	}
};

#endif /* TEST_REPLAY_RANDOM_TRACE_H */
