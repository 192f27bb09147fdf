// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "simulation.h"

/* The name that docs/commands.md gives to a kprobe on clockevents_program_event(). */
#define DEVICE_WRITE_PROBE "ce_program"

#define ADD_EVENT(id, key) report_json_count(json, key, events[EV_##id]);

static const char *const variant_keys[NR_REPLAY_VARIANTS] = {
	[REPLAY_BASELINE] = "baseline",
	[REPLAY_NEW] = "new",
};

static void add_quotient(struct json_object *json, const char *key, uint64_t part, uint64_t whole)
{
	report_json_real(json, key, whole ? (double)part / (double)whole : NAN);
}

/* A negative value, which stands for none or unknown, becomes null. */
static void add_optional(struct json_object *json, const char *key, int64_t value)
{
	if (value < 0)
		report_json_add(json, key, NULL);
	else
		report_json_count(json, key, value);
}

static void add_cost(struct json_object *json, const char *name, uint64_t in_switch,
		     uint64_t upkeep, uint64_t switches)
{
	char key[64];

	report_json_count(json, name, in_switch + upkeep);
	snprintf(key, sizeof(key), "%s_per_switch", name);
	add_quotient(json, key, in_switch + upkeep, switches);
	snprintf(key, sizeof(key), "%s_in_switch", name);
	report_json_count(json, key, in_switch);
	snprintf(key, sizeof(key), "%s_in_upkeep", name);
	report_json_count(json, key, upkeep);
}

static void add_cid(struct json_object *json, const struct replay_counts *counts)
{
	const struct env_costs *inside = &counts->counters.costs[ACCOUNT_CID_SWITCH];
	const struct env_costs *upkeep = &counts->counters.costs[ACCOUNT_CID_UPKEEP];
	const unsigned long long *events = counts->counters.events;
	uint64_t switches = counts->switches;

	report_json_count(json, "switches", switches);
	add_cost(json, "atomics", inside->atomics, upkeep->atomics, switches);
	add_cost(json, "barriers", inside->barriers, upkeep->barriers, switches);
	add_cost(json, "locks", inside->locks, upkeep->locks, switches);
	add_cost(json, "line_transfers", inside->line_transfers, upkeep->line_transfers, switches);
	report_json_count(json, "mode_changes", events[EV_CID_TO_CPU] + events[EV_CID_TO_TASK]);
	add_optional(json, "highest_id", counts->highest_cid);
	CID_EVENTS(ADD_EVENT)
}

static void add_timer(struct json_object *json, const unsigned long long *events)
{
	TIMER_EVENTS(ADD_EVENT)
	report_json_count(json, "tree_operations", events[EV_TREE_INSERT] + events[EV_TREE_ERASE]);
	add_quotient(json, "in_place_share", events[EV_TIMER_IN_PLACE], events[EV_TIMER_RESTART]);
	add_quotient(json, "empty_interrupt_share", events[EV_TIMER_EMPTY_INTERRUPT],
		     events[EV_TIMER_INTERRUPT]);
}

static void add_tlb(struct json_object *json, const unsigned long long *events)
{
	TLB_EVENTS(ADD_EVENT)
	report_json_count(json, "full_flushes",
			  events[EV_TLB_LOCAL_FULL] + events[EV_TLB_REMOTE_FULL] +
				  events[EV_TLB_KERNEL_FULL]);
	report_json_count(json, "partial_flushes",
			  events[EV_TLB_LOCAL_PARTIAL] + events[EV_TLB_REMOTE_PARTIAL] +
				  events[EV_TLB_KERNEL_PARTIAL]);
}

static struct json_object *add_subsystem(struct json_object *variant, const char *key,
					 bool has_events)
{
	struct json_object *json = report_json_object(variant, key);

	report_json_bool(json, "has_events", has_events);
	return json;
}

void simulation_json_add_counts(struct json_object *json, const struct replay_counts *counts,
				const bool *has_events)
{
	add_cid(add_subsystem(json, "cid", has_events[REPLAY_CID]), counts);
	add_timer(add_subsystem(json, "timer", has_events[REPLAY_TIMER]), counts->counters.events);
	add_tlb(add_subsystem(json, "tlb", has_events[REPLAY_TLB]), counts->counters.events);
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
	add_optional(report_json_object(json, "cid"), "highest_id", result->observed.highest_cid);
	add_optional(report_json_object(json, "timer"), "clockevent_programs",
		     filtered ? TRACE_UNKNOWN : count_of(result->input.trace, DEVICE_WRITE_PROBE));
	add_optional(report_json_object(json, "tlb"), "ipis", result->observed.tlb_ipis);
}

static void add_first_unreadable(struct json_object *json, const struct trace_summary *trace)
{
	report_json_count(json, "line", trace->first_unreadable_line);
	report_json_string(json, "cause", trace->first_unreadable_cause);
	report_json_string(json, "text", trace->first_unreadable_text);
}

static void add_run_times(struct json_object *json, const struct run_times *times)
{
	struct json_object *run_ns = report_json_object(json, "run_ns");
	struct json_object *names = report_json_object(json, "names");
	const struct run_time *task;

	for (int32_t tid = 0; (task = run_times_next(times, &tid));) {
		char id[16];

		snprintf(id, sizeof(id), "%d", tid);
		report_json_count(run_ns, id, task->ns);
		report_json_string(names, id, task->comm);
	}
}

static void add_trace(struct json_object *json, const struct trace_summary *trace)
{
	struct json_object *events = report_json_object(json, "events");

	for (size_t i = 0; i < trace->nr_counts; i++)
		report_json_count(events, trace->counts[i].name, trace->counts[i].count);
	report_json_count(json, "total_events", trace->events);
	report_json_count(json, "first_ts_ns", trace->first_time_ns);
	report_json_count(json, "loss_markers", trace->loss_markers);
	report_json_count(json, "unreadable_lines", trace->unreadable_lines);
	if (trace->unreadable_lines)
		add_first_unreadable(report_json_object(json, "first_unreadable"), trace);
	else
		report_json_add(json, "first_unreadable", NULL);
	report_json_bool(json, "last_line_cut", trace->last_line_cut);
}

static void add_input(struct json_object *json, const struct simulation *simulation,
		      const struct replay_result *result)
{
	const struct replay_input *input = &result->input;

	report_json_string(json, "name", simulation->path ?: simulation->run.workload->name);
	report_json_string(json, "format", input->format);
	report_json_count(json, "cpus", input->cpus);
	report_json_count(json, "tasks", input->tasks);
	report_json_count(json, "span_ns", input->span_ns);
	report_json_count(json, "operations", input->operations);
	report_json_count(json, "lost_events", input->lost_events);
	report_json_count(json, "resyncs", input->resyncs);
	if (input->trace) {
		add_trace(json, input->trace);
		if (simulation->options.filter)
			report_json_count(json, "chosen_events", input->chosen_events);
		if (input->run_times)
			add_run_times(json, input->run_times);
		return;
	}
	report_json_count(json, "seed", simulation->run.seed);
	/* A workload has no file, and so only this counterpart of a trace's events. */
	report_json_count(report_json_object(json, "events"), "sched_switch",
			  result->variants[REPLAY_NEW].switches);
}

static void add_without(struct json_object *json, uint64_t features_off)
{
	for (int i = 0; i < NR_ENV_FEATURES; i++) {
		if (features_off >> i & 1)
			report_json_string(json, NULL, features[i].name);
	}
}

static void add_notes(struct json_object *json, const struct replay_result *result,
		      enum replay_note_kind kind)
{
	for (size_t i = 0; i < result->nr_notes; i++) {
		if (result->notes[i].kind == kind)
			report_json_string(json, NULL, result->notes[i].text);
	}
}

static void add_violation(struct json_object *json, const struct replay_violation *violation)
{
	report_json_string(json, "variant", variant_keys[violation->variant]);
	report_json_string(json, "invariant", violation->invariant);
	report_json_string(json, "detail", violation->detail);
	report_json_count(json, "operation", violation->operation);
	add_optional(json, "line", violation->line ? (int64_t)violation->line : TRACE_UNKNOWN);
}

struct json_object *simulation_json(const struct simulation *simulation,
				    const struct replay_result *result)
{
	struct json_object *json = report_json_new();

	add_input(report_json_object(json, "input"), simulation, result);
	add_without(report_json_array(json, "without"), simulation->options.features_off);
	for (int i = 0; i < NR_REPLAY_VARIANTS; i++)
		simulation_json_add_counts(report_json_object(json, variant_keys[i]),
					   &result->variants[i], result->has_events);
	add_traced(report_json_object(json, "traced"), result, simulation->options.filter);
	add_notes(report_json_array(json, "assumptions"), result, REPLAY_ASSUMPTION);
	add_notes(report_json_array(json, "notices"), result, REPLAY_NOTICE);

	report_json_bool(json, "verified",
			 simulation->options.verify && result->status == REPLAY_OK);
	if (result->status == REPLAY_VIOLATION)
		add_violation(report_json_object(json, "violation"), &result->violation);
	else
		report_json_add(json, "violation", NULL);
	return json;
}
