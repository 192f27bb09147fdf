/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TEST_REPLAY_TRACE_TEXT_H
#define TEST_REPLAY_TRACE_TEXT_H

#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <map>
#include <set>
#include <string>

static constexpr int64_t US = 1000, SECOND = 1000000000;
static constexpr int TICK = 0x1000, HRTICK = 0x2000;

/* Writes ftrace text. Times are microseconds after the tenth second. */
struct Trace {
	std::string text, flags = "d..2.";
	std::map<int, int> running, tgids;
	std::set<int> queued;
	int cpu = 0;
	int64_t time = 0;
	int64_t clock_offset = 0; /* of the timers, in nanoseconds */
	bool has_was_armed = true;

	explicit Trace(int cpus)
	{
		if (cpus)
			text = "# entries-in-buffer/entries-written: 1/1   #P:" +
			       std::to_string(cpus) + "\n";
	}

	int64_t ns(int64_t us) const
	{
		return 10 * SECOND + us * US + clock_offset;
	}

	Trace &at(int64_t us, int on_cpu = 0)
	{
		time = us;
		cpu = on_cpu;
		return *this;
	}

	__attribute__((format(printf, 2, 3))) Trace &event(const char *format, ...)
	{
		int tid = running[cpu];
		std::string tgid = tgids.count(tid) ? "(" + std::to_string(tgids[tid]) + ")" : "";
		char line[512];
		va_list args;

		snprintf(line, sizeof(line), "t-%d %s [%03d] %s %" PRId64 ".%06" PRId64 ": ", tid,
			 tgid.c_str(), cpu, flags.c_str(), 10 + time / 1000000, time % 1000000);
		text += line;
		va_start(args, format);
		vsnprintf(line, sizeof(line), format, args);
		va_end(args);
		text += std::string(line) + "\n";
		return *this;
	}

	Trace &switch_to(int next, const char *state = "S", const char *comm = "t")
	{
		event("sched_switch: prev_comm=t prev_pid=%d prev_prio=120 prev_state=%s ==> "
		      "next_comm=%s next_pid=%d next_prio=120",
		      running[cpu], state, comm, next);
		running[cpu] = next;
		return *this;
	}

	Trace &clone(int child, int clone_flags)
	{
		return event("task_newtask: pid=%d comm=t clone_flags=%x oom_score_adj=0", child,
			     clone_flags);
	}

	Trace &fork(int child)
	{
		return event("sched_process_fork: comm=t pid=%d child_comm=t child_pid=%d",
			     running[cpu], child);
	}

	Trace &exec(int tid, int old_tid)
	{
		running[cpu] = tid;
		return event("sched_process_exec: filename=/bin/t pid=%d old_pid=%d", tid, old_tid);
	}

	static const char *function(int timer)
	{
		if (timer >= HRTICK)
			return "hrtick";
		return timer >= TICK ? "tick_nohz_handler" : "hrtimer_wakeup";
	}

	Trace &start_ns(int timer, int64_t soft, int64_t hard, const char *function,
			const char *mode)
	{
		const char *was_armed = queued.insert(timer).second ? " was_armed=0" :
								      " was_armed=1";

		return event("hrtimer_start: hrtimer=%08x function=%s expires=%" PRId64
			     " softexpires=%" PRId64 " mode=%s%s",
			     timer, function, hard, soft, mode, has_was_armed ? was_armed : "");
	}

	Trace &start(int timer, int64_t us)
	{
		return start_ns(timer, ns(us), ns(us), function(timer), "ABS");
	}

	Trace &cancel(int timer)
	{
		queued.erase(timer);
		return event("hrtimer_cancel: hrtimer=%08x", timer);
	}

	Trace &start_expired(int timer)
	{
		queued.erase(timer);
		return event("hrtimer_start_expired: hrtimer=%08x", timer);
	}

	Trace &wake(int tid, int on_cpu, const char *name = "sched_wakeup")
	{
		return event("%s: comm=t pid=%d prio=120 target_cpu=%03d", name, tid, on_cpu);
	}

	Trace &expire_ns(int timer, int64_t now)
	{
		queued.erase(timer);
		return event("hrtimer_expire_entry: hrtimer=%08x function=%s now=%" PRId64, timer,
			     function(timer), now);
	}

	Trace &expire(int timer)
	{
		return expire_ns(timer, ns(time)).event("hrtimer_expire_exit: hrtimer=%08x", timer);
	}

	Trace &enter_irq(const char *irq_flags = "d.h..")
	{
		flags = irq_flags;
		return event("local_timer_entry: vector=236");
	}

	Trace &leave_irq()
	{
		event("local_timer_exit: vector=236");
		flags = "d..2.";
		return *this;
	}

	Trace &flush(int pages, int reason)
	{
		return event("tlb_flush: pages:%d reason:some text (%d)", pages, reason);
	}

	Trace &flush_ipi(int mask)
	{
		return event(
			"ipi_send_cpumask: cpumask=%08x callsite=on_each_cpu_cond_mask+0x1/0x2 "
			"callback=generic_smp_call_function_single_interrupt+0x0/0x10",
			mask);
	}

	Trace &user_code()
	{
		return event("rseq_update: cpu_id=%d node_id=0 mm_cid=0", cpu);
	}
};

#endif /* TEST_REPLAY_TRACE_TEXT_H */
