// SPDX-License-Identifier: GPL-2.0-only
/*
 * Decides which counts the trace cannot support. Nothing is withheld only
 * because a kind of event is absent, since the machine may not have done that.
 * The rest of the trace has to show that something is missing, and enough of it.
 */
#include <inttypes.h>
#include <stdarg.h>

#include "translator.h"

/* What is missing disturbs what follows, so the counts can be off by several times this. */
#define MAX_MISSING_SHARE 0.02

/* For what is missing from one count and leaves the others alone. */
#define MAX_UNCOUNTED_SHARE 0.10

/* Lost events are of all kinds, so only some of them would have added to a count. */
#define MAX_LOST_TO_COUNTED 0.25

/* The two ends of any trace cut a few things in half. */
#define MIN_CASES 8

#define CID   (1U << REPLAY_CID)
#define TIMER (1U << REPLAY_TIMER)
#define TLB   (1U << REPLAY_TLB)

#define BASELINE (1U << REPLAY_BASELINE)
#define BOTH	 (BASELINE | 1U << REPLAY_NEW)
#define TRACED	 (1U << REPLAY_TRACED)

#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define COST(name) \
	"cid." name, "cid." name "_per_switch", "cid." name "_in_switch", "cid." name "_in_upkeep"
#define LOCAL_FLUSHES "tlb.local_full_flushes", "tlb.local_partial_flushes"

#define RECORD_AGAIN(events) "Record " events " as well, as schedlab record does."
#define OR_ASSUME_COMPLETE   " --assume complete counts what there is."

struct rule {
	unsigned int subsystems, columns;
	const char *const *kept;
	const char *remedy;
};

static const char *const nothing[] = { NULL };

static const struct rule no_switches = {
	CID | TLB,
	BOTH,
	KEYS(LOCAL_FLUSHES),
	RECORD_AGAIN("sched:sched_switch"),
};

static const struct rule hrtick_without_switches = {
	TIMER,
	BOTH,
	nothing,
	RECORD_AGAIN("sched:sched_switch"),
};

static const struct rule inner_gaps = {
	CID | TIMER | TLB,
	BOTH,
	KEYS("cid.switches"),
	"Record all tasks, with a larger buffer, or choose a whole stretch with --from and "
	"--to." OR_ASSUME_COMPLETE,
};

static const struct rule broken_events = {
	CID | TIMER | TLB,
	BOTH,
	KEYS("cid.switches"),
	"Mend those lines, of which --strict names the first." OR_ASSUME_COMPLETE,
};

static const struct rule leading_gaps = {
	CID | TLB,
	BOTH,
	KEYS("cid.switches", LOCAL_FLUSHES),
	"Record with a larger buffer, or skip the start with --from." OR_ASSUME_COMPLETE,
};

static const struct rule untraced_cpus = {
	CID | TLB,
	BOTH,
	KEYS("cid.switches", LOCAL_FLUSHES),
	"Record all CPUs." OR_ASSUME_COMPLETE,
};

static const struct rule disorder = {
	CID | TIMER | TLB,
	BOTH,
	KEYS("cid.switches"),
	"Sort the lines by time.",
};

#define NAME_THE_CLOCK "Record with the trace clock mono, or give --assume nanoseconds."

static const struct rule timers_without_unit = { TIMER, BOTH, nothing, NAME_THE_CLOCK };

static const struct rule compaction_without_unit = {
	CID,
	BASELINE,
	KEYS("cid.switches"),
	NAME_THE_CLOCK,
};

static const struct rule unknown_mms = {
	CID | TLB,
	BOTH,
	KEYS("cid.switches", LOCAL_FLUSHES),
	"Record TGIDs, with options/record-tgid on, as schedlab record does. "
	"If no task is a thread, give --assume own-mm.",
};

static const struct rule no_forks = {
	CID,
	BOTH,
	KEYS("cid.switches", "cid.highest_id", "cid.atomics_in_switch", "cid.locks_in_switch"),
	RECORD_AGAIN("task:task_newtask") OR_ASSUME_COMPLETE,
};

static const struct rule no_migrations = {
	CID,
	BASELINE,
	KEYS("cid.switches", "cid.highest_id", "cid.mode_changes", "cid.to_cpu_mode",
	     "cid.to_task_mode", "cid.deferred_mode_changes", "cid.compaction_scans",
	     "cid.remote_clears", "cid.migration_steals", COST("atomics"), COST("barriers"),
	     COST("locks")),
	RECORD_AGAIN("sched:sched_migrate_task") OR_ASSUME_COMPLETE,
};

static const struct rule no_starts = { TIMER, BOTH, nothing, RECORD_AGAIN("timer:hrtimer_start") };

static const struct rule unknown_starts = {
	TIMER,
	BOTH,
	nothing,
	"Record timer:hrtimer_start for all tasks and CPUs, and for longer.",
};

static const struct rule no_expiries = {
	TIMER,
	BOTH,
	nothing,
	RECORD_AGAIN("timer:hrtimer_expire_entry"),
};

static const struct rule unknown_ends = {
	TIMER,
	BOTH,
	nothing,
	"Record all events of timer:hrtimer_*, for all tasks and CPUs.",
};

static const struct rule endless_interrupts = {
	TIMER,
	BOTH,
	nothing,
	RECORD_AGAIN("timer:hrtimer_expire_exit"),
};

static const struct rule unnamed_timers = {
	TIMER,
	BOTH,
	nothing,
	"Record on a kernel with CONFIG_KALLSYMS, as a user who may read /proc/kallsyms.",
};

static const struct rule reworked_hrtick = {
	TIMER,
	BASELINE,
	nothing,
	"Record the same load on Linux 6.12 without the hrtick series.",
};

#define RECORD_IPIS                                                                         \
	"Record ipi:ipi_send_cpu and ipi:ipi_send_cpumask, and print the trace without -R " \
	"and options/fields."

static const struct rule unknown_targets = {
	TLB,
	BOTH,
	KEYS("tlb.shootdowns", LOCAL_FLUSHES),
	RECORD_IPIS,
};

static const struct rule unknown_traced_ipis = { TLB, TRACED, nothing, RECORD_IPIS };

static const struct rule foreign_flushes = {
	TLB,
	BOTH,
	nothing,
	"Choose other tasks with --pid or --comm, or record without reclaim.",
};

/* A subsystem with no events has no counts to withhold. */
__attribute__((format(printf, 3, 4))) static void withhold(const struct translator *tr,
							   const struct rule *rule,
							   const char *cause, ...)
{
	struct replay_result *result = tr->result;
	struct replay_withheld *entry = &result->withheld[result->nr_withheld];
	unsigned int subsystems = 0;
	va_list args;

	for (int i = 0; i < NR_REPLAY_SUBSYSTEMS; i++)
		subsystems |= (unsigned int)result->has_events[i] << i;
	if (!(subsystems & rule->subsystems))
		return;

	*entry = (struct replay_withheld){
		.subsystems = subsystems & rule->subsystems,
		.kept = rule->kept,
		.columns = rule->columns,
		.remedy = rule->remedy,
	};
	va_start(args, cause);
	vsnprintf(entry->cause, sizeof(entry->cause), cause, args);
	va_end(args);
	result->nr_withheld++;
}

static bool exceeds(uint64_t part, uint64_t whole, double share)
{
	return (double)part > share * (double)whole;
}

static bool are_many(uint64_t part, uint64_t whole, double share)
{
	return part >= MIN_CASES && exceeds(part, whole, share);
}

/* Even a short gap may have held much of what is rare in the rest of the trace. */
static void judge_short_gaps(const struct translator *tr)
{
	const struct env_counters *new = &tr->result->variants[REPLAY_NEW].counters;
	const uint64_t smallest[NR_REPLAY_SUBSYSTEMS] = {
		[REPLAY_CID] = new->costs[ACCOUNT_CID_SWITCH].atomics +
			       new->costs[ACCOUNT_CID_UPKEEP].atomics,
		[REPLAY_TIMER] = new->events[EV_CLOCKEVENT_PROGRAM],
		[REPLAY_TLB] = tr->found.flushes,
	};
	struct rule rule = inner_gaps;

	for (int i = 0; i < NR_REPLAY_SUBSYSTEMS; i++) {
		if (!are_many(tr->gaps.lost_events, smallest[i], MAX_LOST_TO_COUNTED))
			rule.subsystems &= ~(1U << i);
	}
	withhold(tr, &rule, "%" PRIu64 " events were lost, which is many beside these counts.",
		 tr->gaps.lost_events);
}

static void judge_gaps(const struct translator *tr)
{
	uint64_t broken = trace_summary(tr->ahead.reader)->broken_events;
	int32_t untraced = gaps_untraced_cpu(&tr->gaps);
	double inner = gaps_inner_share(&tr->gaps), leading = gaps_leading_share(&tr->gaps);

	if (inner > MAX_MISSING_SHARE)
		withhold(tr, &inner_gaps, "Events are missing from about %.0f%% of the trace.",
			 100 * inner);
	else
		judge_short_gaps(tr);
	if (are_many(broken, broken + tr->gaps.events, MAX_MISSING_SHARE))
		withhold(tr, &broken_events, "%" PRIu64 " events could not be read.", broken);
	if (leading > MAX_MISSING_SHARE)
		withhold(tr, &leading_gaps,
			 "The oldest events were overwritten, so the CPUs begin at different "
			 "times. %.0f%% of their time is missing.",
			 100 * leading);
	if (untraced != TRACE_UNKNOWN)
		withhold(tr, &untraced_cpus,
			 "Tasks are sent to CPU %" PRId32 ", which has no events.", untraced);
}

static void judge_time(const struct translator *tr)
{
	if (are_many(tr->found.rewinds, tr->gaps.events, MAX_MISSING_SHARE))
		withhold(tr, &disorder, "A CPU's time goes backwards %" PRIu64 " times.",
			 tr->found.rewinds);
	if (!trace_summary(tr->ahead.reader)->integer_timestamps || assumes(tr, REPLAY_NANOSECONDS))
		return;
	withhold(tr, &timers_without_unit,
		 "The timestamps have no unit, so they cannot be set against the expiries.");
	withhold(tr, &compaction_without_unit,
		 "The timestamps have no unit, and Linux 6.12 compacts CIDs by the clock.");
}

/* One such task has no other to share with. A few that seldom run can still take high IDs. */
static bool guessed_mms_matter(const struct translator *tr)
{
	const struct findings *found = &tr->found;
	const struct replay_result *result = tr->result;

	return found->own_mm > 1 &&
	       (exceeds(found->guessed_mm_runs, found->user_runs, MAX_MISSING_SHARE) ||
		result->observed.highest_cid > result->variants[REPLAY_BASELINE].highest_cid + 1);
}

static void judge_tasks(const struct translator *tr)
{
	const struct findings *found = &tr->found;

	if (guessed_mms_matter(tr) && !assumes(tr, REPLAY_OWN_MM))
		withhold(tr, &unknown_mms,
			 "%" PRIu64 " tasks have neither a TGID nor clone flags, so the trace does "
			 "not say which of them share an mm.",
			 found->own_mm);
	if (assumes(tr, REPLAY_COMPLETE))
		return;
	if (!has(tr, TRACE_TASK_NEWTASK) && !has(tr, TRACE_SCHED_PROCESS_FORK) &&
	    !has(tr, TRACE_SCHED_WAKEUP_NEW) && found->exits >= MIN_CASES)
		withhold(tr, &no_forks,
			 "%" PRIu64 " tasks exit, but the trace has no task_newtask to show "
			 "any being made.",
			 found->exits);
	if (!has(tr, TRACE_SCHED_MIGRATE_TASK) &&
	    are_many(found->cpu_changes, found->user_runs, MAX_MISSING_SHARE))
		withhold(tr, &no_migrations,
			 "Tasks change CPUs %" PRIu64 " times, but the trace has no "
			 "sched_migrate_task to say which CPU moved them.",
			 found->cpu_changes);
}

static void judge_timer_events(const struct translator *tr)
{
	const struct findings *found = &tr->found;
	uint64_t unstarted = found->adopted_timers + found->moved_timers;
	uint64_t starts = found->timer_starts + found->slices;

	if (!has(tr, TRACE_HRTIMER_START))
		withhold(tr, &no_starts, "Timers expire, but the trace has no hrtimer_start.");
	else if (are_many(unstarted, found->expiries, MAX_UNCOUNTED_SHARE))
		withhold(tr, &unknown_starts,
			 "%" PRIu64 " of %" PRIu64 " expiries follow no hrtimer_start for that CPU "
			 "and time.",
			 unstarted, found->expiries);

	if (!has(tr, TRACE_HRTIMER_EXPIRE_ENTRY) &&
	    (found->overdue_timers || has(tr, TRACE_HRTIMER_EXPIRE_EXIT) ||
	     has(tr, TRACE_LOCAL_TIMER_ENTRY)))
		withhold(tr, &no_expiries,
			 "Timers fall due, but the trace has no hrtimer_expire_entry.");
	else if (are_many(found->vanished_timers, starts, MAX_MISSING_SHARE))
		withhold(tr, &unknown_ends,
			 "%" PRIu64 " of %" PRIu64 " timers leave the queue with no hrtimer_cancel "
			 "and no expiry.",
			 found->vanished_timers, starts);

	if (found->endless_interrupts >= MIN_CASES)
		withhold(tr, &endless_interrupts,
			 "The trace has neither flags nor hrtimer_expire_exit to show where a "
			 "timer interrupt ends.");
}

static void judge_hrtick(const struct translator *tr)
{
	const struct findings *found = &tr->found;

	if ((found->unnamed_timers && !tr->ahead.has_tick) ||
	    (found->unnamed_pinned_timers && !found->slices))
		withhold(tr, &unnamed_timers,
			 "The function of %" PRIu64 " timer starts is an address, so the tick and "
			 "the hrtick cannot be told from other timers.",
			 found->unnamed_timers);
	if (found->late_slices)
		withhold(tr, &reworked_hrtick,
			 "The traced kernel has the hrtick rework, so the trace lacks the starts "
			 "of the hrtick that Linux 6.12 would make at each wakeup and sleep.");
}

/* A flush that had targets here should have shown IPIs there, unless they were busy with one. */
static void judge_flushes(const struct translator *tr)
{
	const unsigned long long *events = tr->result->variants[REPLAY_BASELINE].counters.events;
	const struct findings *found = &tr->found;
	uint64_t remote = events[EV_TLB_WAIT], shown = found->flushes_with_ipis;
	bool hides_ipis = !has(tr, TRACE_IPI_SEND_CPU) || !has(tr, TRACE_IPI_SEND_CPUMASK) ||
			  trace_summary(tr->ahead.reader)->unknown_ipi_masks;
	bool lacks_ipis = remote > shown &&
			  (!shown ||
			   (hides_ipis && exceeds(remote - shown, remote, MAX_MISSING_SHARE)));

	if (lacks_ipis && has_ipis(tr) && remote - shown > 1)
		withhold(tr, &unknown_traced_ipis,
			 "%" PRIu64 " of %" PRIu64 " flushes of other CPUs show no IPI.",
			 remote - shown, remote);
	if ((lacks_ipis || !has_ipis(tr)) && !has(tr, TRACE_FLUSH_CALL) &&
	    !has(tr, TRACE_CSD_QUEUE_CPU) &&
	    exceeds(events[EV_TLB_SKIP_LAZY], events[EV_TLB_IPI], MAX_UNCOUNTED_SHARE))
		withhold(tr, &unknown_targets,
			 "The trace lacks the IPIs that show which flushes freed page tables, "
			 "and so had to interrupt lazy CPUs.");
	if (are_many(found->foreign_flushes, found->foreign_flushes + found->flushes,
		     MAX_UNCOUNTED_SHARE))
		withhold(tr, &foreign_flushes,
			 "Kernel threads make %" PRIu64 " flushes, and the trace does not say of "
			 "which mm.",
			 found->foreign_flushes);
}

void withhold_counts(const struct translator *tr)
{
	if (has(tr, TRACE_SCHED_SWITCH)) {
		judge_tasks(tr);
		judge_flushes(tr);
	} else {
		withhold(tr, &no_switches,
			 "The trace has no sched_switch to say which task each CPU runs.");
		if (tr->found.slices)
			withhold(tr, &hrtick_without_switches,
				 "The trace has no sched_switch to say what the hrtick is for.");
	}
	if (!assumes(tr, REPLAY_COMPLETE))
		judge_gaps(tr);
	judge_time(tr);
	judge_timer_events(tr);
	judge_hrtick(tr);
}
