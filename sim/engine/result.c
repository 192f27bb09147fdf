// SPDX-License-Identifier: GPL-2.0-only
#include "result.h"

#include <string.h>

#include <machines.h>

/* The name that docs/recording.md gives to a kprobe on clockevents_program_event(). */
#define DEVICE_WRITE_PROBE "ce_program"

const char *const variant_names[NR_REPLAY_MACHINES] = {
	[REPLAY_BASELINE] = "baseline",
	[REPLAY_NEW] = "new",
	[REPLAY_BEFORE] = "before",
};

static const char *const subsystem_names[NR_REPLAY_SUBSYSTEMS] = {
	[REPLAY_CID] = "cid",
	[REPLAY_TIMER] = "timer",
	[REPLAY_TLB] = "tlb",
};

static struct json_object *add_choice(struct json_object *choices, const char *name,
				      const char *help)
{
	struct json_object *choice = add_object(choices, name);

	add_text(choice, "help", help);
	return choice;
}

/* In the order of enum env_feature. */
static void add_mechanisms(struct json_object *json)
{
	enum replay_subsystem subsystem;

#define ADD_MECHANISM(id, name, help) \
	add_text(add_choice(json, name, help), "subsystem", subsystem_names[subsystem]);

	subsystem = REPLAY_CID;
	CID_FEATURES(ADD_MECHANISM)
	subsystem = REPLAY_TIMER;
	TIMER_FEATURES(ADD_MECHANISM)
	subsystem = REPLAY_TLB;
	TLB_FEATURES(ADD_MECHANISM)
}

void describe_engine(struct json_object *json)
{
	struct json_object *built_in = add_object(json, "workloads");
	struct json_object *premises = add_object(json, "premises");
	struct json_object *limits = add_object(json, "limits");

	for (size_t i = 0; workloads[i]; i++)
		add_choice(built_in, workloads[i]->name, workloads[i]->summary);
	for (size_t i = 0; i < NR_REPLAY_PREMISES; i++)
		add_choice(premises, replay_premises[i].name, replay_premises[i].help);
	add_mechanisms(add_object(json, "mechanisms"));
	add_text(json, "prediction", REPLAY_PREDICTION);

	add_count(limits, "trace_cpus", REPLAY_MAX_CPUS);
	add_count(limits, "workload_cpus", WORKLOAD_MAX_CPUS);
	add_count(limits, "task_id", TRACE_MAX_TID);
	add_count(limits, "chosen_tasks", FILTER_MAX_TASKS);
	add_count(limits, "seconds", RTAPP_MAX_SECONDS);
}

void describe_error(struct json_object *json, const struct trace_error *error)
{
	add_text(json, "file", error->file);
	add_count(json, "line", error->line);
	add_text(json, "cause", error->cause);
	add_text(json, "hint", error->hint);
}

static void add_costs(struct json_object *json, const struct env_costs *costs)
{
	add_count(json, "atomics", costs->atomics);
	add_count(json, "barriers", costs->barriers);
	add_count(json, "locks", costs->locks);
	add_count(json, "line_transfers", costs->line_transfers);
}

void describe_counts(struct json_object *json, const struct replay_counts *counts)
{
	struct json_object *subsystem;

	add_count(json, "switches", counts->switches);
	add_optional(json, "highest_id", counts->highest_cid);
	add_costs(add_object(json, "in_switch"), &counts->counters.costs[ACCOUNT_CID_SWITCH]);
	add_costs(add_object(json, "in_upkeep"), &counts->counters.costs[ACCOUNT_CID_UPKEEP]);

#define ADD_EVENT(id, key) add_count(subsystem, key, counts->counters.events[EV_##id]);

	subsystem = add_object(json, subsystem_names[REPLAY_CID]);
	CID_EVENTS(ADD_EVENT)
	subsystem = add_object(json, subsystem_names[REPLAY_TIMER]);
	TIMER_EVENTS(ADD_EVENT)
	subsystem = add_object(json, subsystem_names[REPLAY_TLB]);
	TLB_EVENTS(ADD_EVENT)
	add_count(subsystem, "stale_mask_ipis", counts->stale_mask_ipis);
}

static int64_t count_of(const struct trace_summary *trace, const char *name)
{
	for (size_t i = 0; trace && i < trace->nr_counts; i++) {
		if (strcmp(trace->counts[i].name, name) == 0)
			return (int64_t)trace->counts[i].count;
	}
	return TRACE_UNKNOWN;
}

/* The probe's events are only counted, and so cannot be filtered. */
static void add_traced(struct json_object *json, const struct replay_result *result, bool filtered)
{
	add_optional(add_object(json, "cid"), "highest_id", result->observed.highest_cid);
	add_optional(add_object(json, "timer"), "clockevent_programs",
		     filtered ? TRACE_UNKNOWN : count_of(result->input.trace, DEVICE_WRITE_PROBE));
	add_optional(add_object(json, "tlb"), "ipis", result->observed.tlb_ipis);
}

static void add_first_unreadable(struct json_object *json, const struct trace_summary *trace)
{
	add_count(json, "line", trace->first_unreadable_line);
	add_text(json, "cause", trace->first_unreadable_cause);
	add_text(json, "text", trace->first_unreadable_text);
}

static void add_trace(struct json_object *json, const struct trace_summary *trace)
{
	struct json_object *events = add_object(json, "events");

	for (size_t i = 0; i < trace->nr_counts; i++)
		add_count(events, trace->counts[i].name, trace->counts[i].count);
	add_count(json, "total_events", trace->events);
	add_count(json, "first_ts_ns", trace->first_time_ns);
	add_count(json, "loss_markers", trace->loss_markers);
	add_count(json, "unreadable_lines", trace->unreadable_lines);
	if (trace->unreadable_lines)
		add_first_unreadable(add_object(json, "first_unreadable"), trace);
	else
		add_text(json, "first_unreadable", NULL);
	add_flag(json, "last_line_cut", trace->last_line_cut);
}

static void add_run_times(struct json_object *json, const struct run_times *times)
{
	struct json_object *run_ns = add_object(json, "run_ns");
	struct json_object *names = add_object(json, "names");
	const struct run_time *task;

	for (int32_t tid = 0; (task = run_times_next(times, &tid));) {
		char id[16];

		snprintf(id, sizeof(id), "%d", tid);
		add_count(run_ns, id, task->ns);
		add_text(names, id, task->comm);
	}
}

/* These members appear in `sim --json` as they are. */
static void add_input(struct json_object *json, const struct replay_input *input, bool filtered)
{
	add_text(json, "format", input->format);
	add_count(json, "cpus", input->cpus);
	add_count(json, "tasks", input->tasks);
	add_count(json, "span_ns", input->span_ns);
	add_count(json, "operations", input->operations);
	add_count(json, "lost_events", input->lost_events);
	add_count(json, "resyncs", input->resyncs);
	if (input->trace)
		add_trace(json, input->trace);
	if (filtered)
		add_count(json, "chosen_events", input->chosen_events);
	if (input->run_times)
		add_run_times(json, input->run_times);
}

static void add_notes(struct json_object *list, const struct replay_result *result,
		      enum replay_note_kind kind)
{
	for (size_t i = 0; i < result->nr_notes; i++) {
		if (result->notes[i].kind == kind)
			add_text(list, NULL, result->notes[i].text);
	}
}

static void add_withheld(struct json_object *json, const struct replay_withheld *withheld)
{
	struct json_object *subsystems = add_list(json, "subsystems");
	struct json_object *kept = add_list(json, "kept");
	struct json_object *columns = add_list(json, "columns");

	for (int i = 0; i < NR_REPLAY_SUBSYSTEMS; i++) {
		if (withheld->subsystems >> i & 1)
			add_text(subsystems, NULL, subsystem_names[i]);
	}
	for (const char *const *key = withheld->kept; *key; key++)
		add_text(kept, NULL, *key);
	for (int i = 0; i < NR_REPLAY_COLUMNS; i++) {
		if (withheld->columns >> i & 1)
			add_text(columns, NULL, i == REPLAY_TRACED ? "traced" : variant_names[i]);
	}
	add_text(json, "cause", withheld->cause);
	add_text(json, "remedy", withheld->remedy);
}

static void add_violation(struct json_object *json, const struct replay_violation *violation)
{
	add_text(json, "variant", variant_names[violation->variant]);
	add_text(json, "invariant", violation->invariant);
	add_text(json, "detail", violation->detail);
	add_count(json, "operation", violation->operation);
	add_optional(json, "line", violation->line ? (int64_t)violation->line : TRACE_UNKNOWN);
}

void describe_result(struct json_object *json, const struct replay_result *result, bool filtered)
{
	struct json_object *counts = add_object(json, "counts");
	struct json_object *has_events = add_object(json, "has_events");
	struct json_object *withheld = add_list(json, "withheld");

	add_input(add_object(json, "input"), &result->input, filtered);
	for (int v = 0; v < NR_REPLAY_MACHINES && loaded_machines[v]; v++)
		describe_counts(add_object(counts, variant_names[v]), &result->variants[v]);
	for (int i = 0; i < NR_REPLAY_SUBSYSTEMS; i++)
		add_flag(has_events, subsystem_names[i], result->has_events[i]);
	for (size_t i = 0; i < result->nr_withheld; i++)
		add_withheld(add_object(withheld, NULL), &result->withheld[i]);
	add_traced(add_object(json, "traced"), result, filtered);
	add_notes(add_list(json, "assumptions"), result, REPLAY_ASSUMPTION);
	add_notes(add_list(json, "notices"), result, REPLAY_NOTICE);
	if (result->status == REPLAY_VIOLATION)
		add_violation(add_object(json, "violation"), &result->violation);
}

static void add_remark(struct json_object *json, const struct rtapp_remark *remark)
{
	add_count(json, "line", remark->line);
	add_count(json, "count", remark->count);
	add_text(json, "key", remark->key);
	add_text(json, "reason", remark->reason);
}

void describe_rtapp(struct json_object *json, const struct rtapp *rtapp)
{
	struct json_object *totals = add_object(json, "totals");
	struct json_object *events = add_object(json, "events");
	struct json_object *remarks = add_list(json, "remarks");

	add_count(json, "cpus_named", rtapp->cpus_named);
	add_count(totals, "tasks", rtapp->nr_tasks);
	add_count(totals, "run_us", rtapp->run_us);
	add_count(totals, "runtime_us", rtapp->runtime_us);
	add_optional(totals, "duration_ns", rtapp->duration_ns);
	for (size_t i = 0; i < RTAPP_NR_EVENT_NAMES; i++) {
		if (rtapp->events[i].count)
			add_count(events, rtapp->events[i].name, rtapp->events[i].count);
	}
	for (const struct rtapp_remark *remark = rtapp->remarks; remark; remark = remark->next)
		add_remark(add_object(remarks, NULL), remark);
}

void describe_rtapp_run(struct json_object *json, const struct rtapp_run *run)
{
	struct json_object *threads = add_list(json, "threads");

	for (uint32_t i = 0; i < run->nr_threads; i++) {
		struct json_object *thread = add_object(threads, NULL);

		add_count(thread, "id", i + 1);
		add_text(thread, "name", run->threads[i].task->name);
		add_count(thread, "passes", run->threads[i].passes);
		add_count(thread, "run_ns", run->threads[i].run_ns);
	}
	add_count(json, "shared_timer_line", run->shared_timer_line);
	add_count(json, "missing_cpu_line", run->missing_cpu_line);
	add_text(json, "standstill", run->standstill);
}
