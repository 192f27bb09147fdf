/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a whole trace into values that outlive the reader. */
#ifndef TEST_TRACE_READING_H
#define TEST_TRACE_READING_H

#include <map>
#include <sstream>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "trace_reader.h"

using Counts = std::map<std::string, uint64_t>;
using Strings = std::vector<std::string>;

template <typename... Values> std::string join(const Values &...values)
{
	std::ostringstream out;

	((out << '|' << values), ...);
	return out.str().substr(1);
}

inline std::ostream &operator<<(std::ostream &out, const trace_task &task)
{
	return out << task.comm << '|' << task.tid;
}

inline std::ostream &operator<<(std::ostream &out, const trace_cpuset &set)
{
	out << '{';
	for (unsigned int cpu = 0; cpu < set.nr_words * 64; cpu++) {
		if (set.words[cpu / 64] >> (cpu % 64) & 1)
			out << ' ' << cpu;
	}
	return out << " }";
}

/* The members of the event's union, between bars. */
inline std::string fields_of(const trace_event &e)
{
	static const char *const states[] = { "runnable", "preempted", "blocked", "dead" };

	switch (e.type) {
	case TRACE_LOSS:
		return join(e.loss.count, e.loss.overwritten);
	case TRACE_SCHED_SWITCH:
		return join(e.sched_switch.prev, e.sched_switch.prev_prio,
			    states[e.sched_switch.prev_state], e.sched_switch.next,
			    e.sched_switch.next_prio);
	case TRACE_SCHED_WAKING:
	case TRACE_SCHED_WAKEUP:
	case TRACE_SCHED_WAKEUP_NEW:
		return join(e.wakeup.task, e.wakeup.prio, e.wakeup.target_cpu);
	case TRACE_SCHED_MIGRATE_TASK:
		return join(e.migrate.task, e.migrate.orig_cpu, e.migrate.dest_cpu);
	case TRACE_SCHED_PROCESS_FORK:
		return join(e.fork.parent, e.fork.child);
	case TRACE_SCHED_PROCESS_EXEC:
		return join(e.exec.filename, e.exec.tid, e.exec.old_tid);
	case TRACE_SCHED_PROCESS_EXIT:
		return join(e.exit);
	case TRACE_TASK_NEWTASK:
		return join(e.newtask.task, e.newtask.clone_flags);
	case TRACE_RSEQ_UPDATE:
		return join(e.rseq.mm_cid);
	case TRACE_HRTIMER_START:
		return join(e.hrtimer.id, e.hrtimer.function, e.hrtimer.expires,
			    e.hrtimer.softexpires, e.hrtimer.mode, e.hrtimer.was_armed);
	case TRACE_HRTIMER_EXPIRE_ENTRY:
		return join(e.hrtimer.id, e.hrtimer.function, e.hrtimer.now);
	case TRACE_HRTIMER_SETUP:
		return join(e.hrtimer.id, e.hrtimer.clockid, e.hrtimer.mode);
	case TRACE_HRTIMER_REARM:
		return join(e.rearm.next_event, e.rearm.deferred);
	case TRACE_HRTIMER_START_EXPIRED:
	case TRACE_HRTIMER_CANCEL:
	case TRACE_HRTIMER_EXPIRE_EXIT:
		return join(e.hrtimer.id, e.hrtimer.function);
	case TRACE_TLB_FLUSH:
		return join(e.tlb_flush.pages, e.tlb_flush.reason);
	case TRACE_FLUSH_CALL:
		return join(e.flush_call.pages, e.flush_call.freed_tables);
	case TRACE_IPI_SEND_CPU:
	case TRACE_IPI_SEND_CPUMASK:
		return join(e.ipi.targets, e.ipi.callsite, e.ipi.callback);
	case TRACE_CSD_QUEUE_CPU:
	case TRACE_CSD_FUNCTION_ENTRY:
	case TRACE_CSD_FUNCTION_EXIT:
		return join(e.csd.id, e.csd.function, e.csd.callsite, e.csd.target_cpu);
	case TRACE_AFFINITY:
		return join(e.affinity.tid, e.affinity.allowed);
	default:
		return "";
	}
}

inline std::string context_of(const trace_event &e)
{
	std::string flags = e.flags.present ? "+" : "-";

	flags += e.flags.irqs_off ? "d" : "";
	flags += e.flags.need_resched ? "n" : "";
	flags += e.flags.need_resched_lazy ? "l" : "";
	flags += e.flags.hardirq ? "h" : "";
	flags += e.flags.softirq ? "s" : "";
	flags += e.flags.nmi ? "z" : "";
	return join(e.tid, e.tgid, e.cpu, e.time_ns, flags, +e.flags.preempt_depth);
}

struct Reading {
	std::vector<trace_event> events; /* their pointers dangle: see fields */
	Strings fields;
	struct trace_summary summary; /* likewise: see counts */
	Counts counts;
	std::string error; /* "FILE:LINE: CAUSE", or empty */
	std::string hint;

	explicit Reading(trace_reader *reader)
	{
		trace_event event;

		while (trace_next(reader, &event)) {
			events.push_back(event);
			fields.push_back(fields_of(event));
		}
		EXPECT_FALSE(trace_next(reader, &event)) << "the end is final";
		summary = *trace_summary(reader);
		for (size_t i = 0; i < summary.nr_counts; i++)
			counts[summary.counts[i].name] = summary.counts[i].count;
		if (const auto *found = trace_error(reader)) {
			error = found->file + (":" + std::to_string(found->line)) + ": " +
				found->cause;
			hint = found->hint;
		}
		trace_close(reader);
	}
};

inline Reading read_text(const std::string &text)
{
	return Reading(trace_open_memory("t", text.data(), text.size()));
}

/* An event line of task 7 on CPU 1. */
inline std::string line(const std::string &record)
{
	return "            reed-7       [001] d..2.    10.000500: " + record + "\n";
}

inline std::string switch_to(const std::string &tid)
{
	return "sched_switch: prev_comm=reed prev_pid=7 prev_prio=120 prev_state=S ==> "
	       "next_comm=moss next_pid=" +
	       tid + " next_prio=120";
}

#endif /* TEST_TRACE_READING_H */
