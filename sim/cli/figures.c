// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <report_text.h>

#include "figures.h"

static const struct figure cid_figures[] = {
	{ "switches", "context switches", FIGURE_NO_RATIO },
	{ "atomics_in_switch", "atomic operations inside switches", FIGURE_MAIN },
	{ "atomics_in_upkeep", "atomic operations at fork, exit etc.", FIGURE_MAIN },
	{ "atomics_per_switch", "all atomic operations, per switch", FIGURE_MAIN },
	{ "barriers_per_switch", "all barriers, per switch", FIGURE_MAIN },
	{ "line_transfers_per_switch", "all cache-line transfers, per switch", FIGURE_MAIN },
	{ "line_transfers", "cache-line transfers", FIGURE_DETAIL },
	{ "barriers", "barriers", FIGURE_DETAIL },
	{ "mode_changes", "mode changes", FIGURE_NO_RATIO },
	{ "highest_id", "highest ID", FIGURE_NO_RATIO },
	{ 0 },
};

static const struct figure timer_figures[] = {
	{ "clockevent_programs", "device writes", FIGURE_MAIN },
	{ "counter_reads", "counter reads", 0 },
	{ "indirect_counter_reads", "counter reads through a pointer", FIGURE_DETAIL },
	{ "starts", "timer starts", FIGURE_DETAIL },
	{ "cancels", "timer cancels", FIGURE_DETAIL },
	{ "head_timer_reads", "reads of a queue's first timer", FIGURE_DETAIL },
	{ "target_searches", "searches for a target CPU", FIGURE_DETAIL },
	{ "tree_operations", "tree operations", FIGURE_MAIN },
	{ "in_place_share", "restarts kept in place", FIGURE_SHARE | FIGURE_NO_RATIO },
	{ "interrupts", "interrupts", 0 },
	{ "empty_interrupts", "interrupts that ran nothing", FIGURE_MAIN | FIGURE_NO_RATIO },
	{ 0 },
};

static const struct figure tlb_figures[] = {
	{ "ipis", "IPIs", FIGURE_MAIN },
	{ "full_flushes", "full flushes", 0 },
	{ "partial_flushes", "partial flushes", 0 },
	{ "switch_full_flushes", "full flushes at a switch", 0 },
	{ "waits_preempt_off", "waits with preemption off", FIGURE_MAIN },
	{ 0 },
};

const struct section sections[] = {
	{ "cid", "Concurrency IDs", cid_figures },
	{ "timer", "Timers", timer_figures },
	{ "tlb", "TLB", tlb_figures },
	{ 0 },
};

const char *input_name(struct json_object *json)
{
	const char *path = get_text(get(json, "input"), "name");

	return strcmp(path, "-") != 0 ? path : "<stdin>";
}

const char *notices_title(struct json_object *json)
{
	return is_workload(json) ? "Not as the workload says" : "Problems in the trace";
}

char *figure_text(const struct figure *figure, struct json_object *value)
{
	if (!value)
		return report_format("-");
	if (figure->flags & FIGURE_SHARE)
		return report_format("%.1f%%", 100 * json_object_get_double(value));
	if (json_object_is_type(value, json_type_double))
		return report_format("%.3f", json_object_get_double(value));
	return report_grouped(json_object_get_uint64(value));
}

char *ratio_text(const struct figure *figure, struct json_object *baseline, struct json_object *new)
{
	double before = json_object_get_double(baseline), after = json_object_get_double(new);

	if (figure->flags & FIGURE_NO_RATIO)
		return report_format("%s", "");
	if (after > 0)
		return report_format("%.2fx", before / after);
	return report_format("%s", before > 0 ? "all gone" : "-");
}

static void put_amount(FILE *out, uint64_t count, const char *noun)
{
	char *digits = report_grouped(count);

	fprintf(out, "%s %s%s, ", digits, noun, count == 1 ? "" : "s");
	free(digits);
}

char *input_size_text(struct json_object *json)
{
	struct json_object *input = get(json, "input");
	char *text = NULL;
	size_t length;
	FILE *out = report_need(open_memstream(&text, &length));

	put_amount(out, get_count(input, "cpus"), "CPU");
	put_amount(out, get_count(input, "tasks"), "task");
	if (is_workload(json))
		fprintf(out, "seed %" PRIu64 ", ", get_count(input, "seed"));
	else
		put_amount(out, get_count(input, "total_events"), "event");
	if (get_count(input, "lost_events"))
		put_amount(out, get_count(input, "lost_events"), "lost event");
	fprintf(out, "%.3f s", (double)get_count(input, "span_ns") / 1e9);
	fclose(out);
	return report_need(text);
}
