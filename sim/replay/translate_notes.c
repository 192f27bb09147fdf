// SPDX-License-Identifier: GPL-2.0-only
/* Tells the user what was assumed about this trace, and what was wrong with it. */
#include <inttypes.h>

#include "translator.h"

#define NSEC_PER_MSEC 1000000

#define note_if(count, kind, ...)                                       \
	do {                                                            \
		if (count)                                              \
			replay_add_note(tr->result, kind, __VA_ARGS__); \
	} while (0)

/* The text ends in the count, so that it reads well for one and for many. */
#define assume(count, text) note_if(count, REPLAY_ASSUMPTION, text ": %" PRIu64 ".", count)
#define notice(count, text) note_if(count, REPLAY_NOTICE, text ": %" PRIu64 ".", count)

static void note_damage(const struct translator *tr, const struct trace_summary *trace)
{
	uint64_t resyncs = tr->result->input.resyncs;

	note_if(trace->lost_events || trace->loss_markers, REPLAY_NOTICE,
		"The trace has gaps. Record with a larger buffer. Marked gaps: %" PRIu64
		". Lost events that it counts: %" PRIu64 ".",
		trace->loss_markers, trace->lost_events);
	note_if(resyncs, REPLAY_NOTICE,
		"A CPU ran another task than its last sched_switch said, first at line %" PRIu64
		". The replay followed the trace. Resynchronisations: %" PRIu64 ".",
		tr->found.resync_line, resyncs);
	note_if(tr->found.rewinds, REPLAY_NOTICE,
		"A CPU's time goes backwards, first at line %" PRIu64 ". That is taken for the "
		"start of another recording, whose counts are added. Steps back: %" PRIu64 ".",
		tr->found.rewind_line, tr->found.rewinds);
	note_if(trace->unreadable_lines, REPLAY_NOTICE,
		"Line %" PRIu64 " could not be read (%s): \"%s\". Lines left out: %" PRIu64 ".",
		trace->first_unreadable_line, trace->first_unreadable_cause,
		trace->first_unreadable_text, trace->unreadable_lines);
	notice(trace->unknown_ipi_masks, "IPIs whose targets the text does not show");
	note_if(trace->last_line_cut, REPLAY_NOTICE, "The last line is cut off, and was left out.");
	notice(trace->trailing_bytes, "Bytes after the end of the compressed data, left out");
	notice(tr->machines->widened_affinities,
	       "Times that a task ran outside its last known affinity, which was then widened");
}

static void note_reading(const struct translator *tr, const struct trace_summary *trace)
{
	note_if(tr->ahead.filter, REPLAY_ASSUMPTION,
		"The whole trace is replayed, but the counts are only of what passes the filter. "
		"Events that do: %" PRIu64 ".",
		tr->result->input.chosen_events);
	note_if(trace->reordered, REPLAY_ASSUMPTION,
		"The lines were not in time order, and were merged by their timestamps.");
	note_if(assumes(tr, REPLAY_COMPLETE), REPLAY_ASSUMPTION,
		"Nothing happened in the trace's gaps or on CPUs that it does not show, and it "
		"lacks no fork or migration.");
	note_if(trace->integer_timestamps, REPLAY_ASSUMPTION,
		"The timestamps have no unit, and are taken as nanoseconds.");
	note_if(trace->shifted_states, REPLAY_ASSUMPTION,
		"The idle task leaves as S, as in Linux 4.15 to 4.19, so S is taken for runnable.");
}

static void note_cpus(const struct translator *tr, uint32_t wanted_cpus)
{
	uint32_t cpus = tr->result->input.cpus;

	note_if(!wanted_cpus, REPLAY_ASSUMPTION,
		"The trace does not say how many CPUs there are. The highest that it names "
		"makes it %" PRIu32 ".",
		cpus);
	note_if(wanted_cpus && cpus > wanted_cpus, REPLAY_NOTICE,
		"The trace names CPU %" PRIu32 ", though the CPU count is given as %" PRIu32 ".",
		cpus - 1, wanted_cpus);
	note_if(gaps_untraced_cpu(&tr->gaps) != TRACE_UNKNOWN, REPLAY_NOTICE,
		"Not all CPUs were traced. The counts are of those that were: %" PRIu32 ".",
		tr->gaps.traced_cpus);
	note_if(tr->found.restarts, REPLAY_NOTICE,
		"At line %" PRIu64 " the replay went on with a larger machine, and forgot its "
		"tasks and timers. Avoid that with --cpus %" PRIu32 ".",
		tr->found.restart_line, cpus);
}

static void note_tasks(const struct translator *tr)
{
	const struct findings *found = &tr->found;

	assume(found->by_tgid, "Tasks without clone flags, taken to share an mm if they share "
			       "a TGID");
	assume(found->own_mm, "Tasks with neither clone flags nor a TGID, each taken to have an "
			      "mm of its own");
	assume(found->by_name, "Tasks taken for kernel threads, with no mm, by their names");
	note_if(tr->result->has_events[REPLAY_CID] && !found->affinities, REPLAY_ASSUMPTION,
		"The trace has no affinity markers, so every task may run on every CPU.");
	note_if(found->invented_ticks, REPLAY_ASSUMPTION,
		"The trace shows no tick. Linux 6.12 compacts CIDs from it, so a busy CPU is given "
		"one at its first event in every %d ms.",
		ASSUMED_TICK_NS / NSEC_PER_MSEC);
}

static void note_hrtick(const struct translator *tr)
{
	const struct findings *found = &tr->found;

	note_if(!found->slices && has(tr, TRACE_HRTIMER_START) && !found->unnamed_pinned_timers,
		REPLAY_ASSUMPTION,
		"The trace has no hrtick, so neither variant has one. To compare them, record "
		"with the scheduler feature HRTICK on.");
	note_if(found->late_slices, REPLAY_ASSUMPTION,
		"Both variants get the slices that the traced hrtick was started for, and switch "
		"tasks when the trace does.");
	note_if(found->slices && !found->late_slices, REPLAY_ASSUMPTION,
		"Both variants switch tasks when the trace does. The new code aims the hrtick at "
		"deadlines that are worked out from the trace, as for tasks in no cgroup.");
	note_if(hrtick_is_late(&tr->ahead.late_hrtick), REPLAY_ASSUMPTION,
		"The hrtick is updated after sched_switch, so the traced kernel has the new code. "
		"Its interrupts that ran nothing are left for each variant to predict.");
	assume(found->repicks, "Calls of schedule() that kept the task, where the new code is "
			       "taken to ask for the hrtick again");
	if (!has(tr, TRACE_SOFTIRQ_ENTRY))
		assume(found->reschedules, "Timer interrupts taken to end in schedule() with no "
					   "softirq before it, since the trace shows none");
}

static void note_timers(const struct translator *tr)
{
	const struct findings *found = &tr->found;
	int64_t offset_ms = found->clock_offset / NSEC_PER_MSEC;

	note_if(offset_ms, REPLAY_ASSUMPTION,
		"Going by the expiries, the timers' clock is the trace's %+" PRId64 " ms.",
		offset_ms);
	note_if(!has(tr, TRACE_HRTIMER_EXPIRE_ENTRY), REPLAY_ASSUMPTION,
		"The trace has no hrtimer_expire_entry, so its clock is taken to be the timers'.");
	note_if(found->timer_starts, REPLAY_ASSUMPTION,
		"Timers are on the monotonic clock, and on the CPU that started them.");
	assume(found->wall_clock_timers, "Timers converted from the wall clock, or left far away "
					 "until one of them had expired");
	assume(found->moved_timers, "Timers that expired on another CPU or earlier than their "
				    "start said, and were moved at no cost");
	assume(found->adopted_timers, "Timers that expired with no start, and were queued just "
				      "before at no cost");
	assume(found->vanished_timers, "Timers that left the queue with no event");
	assume(found->expired_starts, "Timers that had expired when they were started, and were "
				      "taken to be cancelled at once");
	assume(found->unknown_cancels, "Cancels of timers with no start, which were left out");
	assume(found->merged_cancels, "Cancels taken as part of the restart or expiry after them, "
				      "as this kernel has no was_armed");
	assume(found->unbracketed, "Timer interrupts with no local_timer_entry, inferred from "
				   "the expiries");
}

static void note_flushes(const struct translator *tr)
{
	const struct findings *found = &tr->found;
	bool inferred = found->flushes && !has(tr, TRACE_FLUSH_CALL);
	bool shows_targets = has_ipis(tr) || has(tr, TRACE_CSD_QUEUE_CPU);

	note_if(found->flushes && !inferred, REPLAY_ASSUMPTION,
		"A flush, batched or not, is of the running task's mm.");
	note_if(inferred && shows_targets, REPLAY_ASSUMPTION,
		"A flush is of the running task's mm, and freed page tables only if it had a "
		"lazy CPU as a target: %" PRIu64 " of %" PRIu64 ".",
		found->freeing_flushes, found->flushes);
	note_if(inferred && !shows_targets, REPLAY_ASSUMPTION,
		"A flush is of the running task's mm, and freed no page tables.");
	assume(found->foreign_flushes, "Flushes by kernel threads, which were left out");
}

void write_notes(const struct translator *tr, uint32_t wanted_cpus)
{
	const struct trace_summary *trace = trace_summary(tr->ahead.reader);

	note_damage(tr, trace);
	note_reading(tr, trace);
	note_cpus(tr, wanted_cpus);
	note_tasks(tr);
	if (tr->result->has_events[REPLAY_TIMER]) {
		note_hrtick(tr);
		note_timers(tr);
	}
	note_flushes(tr);
}
