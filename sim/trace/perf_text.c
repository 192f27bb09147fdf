// SPDX-License-Identifier: GPL-2.0-only
#include "perf_text.h"

#include <sys/param.h>

#define MODIFIERS    "ukhpPGHISDWebRX"
#define DEFAULT_PRIO 120

bool is_perf_event(const char *text)
{
	const char *end = skip_event_name(text);

	if (is_digit(*text))
		return is_blank(text[strspn(text, "0123456789")]);
	return (end > text && ((*end == ':' && is_word_char(end[1])) || *end == '/')) ||
	       strncmp(text, "PERF_RECORD_", strlen("PERF_RECORD_")) == 0;
}

bool is_perf_frame(const char *text)
{
	const char *end = text;

	while (hex_digit(*end) >= 0)
		end++;
	return end > text && (!*end || is_blank(*end));
}

size_t perf_scan_event_name(struct scan *scan, const char **name)
{
	char *start = skip_digits(scan->pos);
	const char *end;

	start = is_blank(*start) ? skip_blanks(start) : scan->pos;
	scan->pos = start + strcspn(start, " \t");
	if (scan->pos == start || scan->pos[-1] != ':')
		return 0;

	*name = start;
	end = skip_event_name(start);
	if (*end == ':' && end + 1 < scan->pos && end[1 + strspn(end + 1, MODIFIERS)] != ':') {
		*name = end + 1;
		end = skip_event_name(*name);
	}
	return *end == ':' || *end == '/' ? end - *name : 0;
}

void perf_resolve_task(struct perf_tasks *tasks, struct trace_event *event)
{
	const struct trace_switch *sw = &event->sched_switch;
	struct perf_cpu *cpu = &tasks->cpus[event->cpu];

	if (event->type != TRACE_SCHED_SWITCH) {
		if (event->tid == TRACE_UNKNOWN || tasks->foreign_ids)
			event->tid = cpu->running;
		return;
	}
	if (event->tid != TRACE_UNKNOWN && event->tid != sw->prev.tid)
		tasks->foreign_ids = true;
	event->tid = sw->prev.tid;
	cpu->running = sw->next.tid;
	cpu->has_sched_switch = true;
}

/* A task that has exited has the id -1, which old versions print unsigned. */
static int32_t scan_switch_id(struct scan *scan, const char *key)
{
	scan_expect(scan, key);
	scan->pos = skip_blanks(scan->pos);
	if (scan_accept(scan, "4294967295"))
		return TRACE_UNKNOWN;
	return (int32_t)scan_decimal(scan, key, TRACE_UNKNOWN, TRACE_MAX_TID, SCAN_OUT_OF_RANGE);
}

static const char *keep_name(char kept[COMM_MAX + 1], const char *name, size_t length)
{
	*(char *)mempcpy(kept, name, MIN(length, COMM_MAX)) = '\0';
	return kept;
}

static void make_switch(struct perf_tasks *tasks, struct trace_task next, int32_t prev_tid,
			struct trace_event *event)
{
	struct perf_cpu *cpu = &tasks->cpus[event->cpu];
	enum trace_task_state state = cpu->preempted ? TRACE_TASK_PREEMPTED : TRACE_TASK_BLOCKED;

	event->type = TRACE_SCHED_SWITCH;
	event->tid = prev_tid == TRACE_UNKNOWN ? cpu->running : prev_tid;
	if (!event->tid)
		state = TRACE_TASK_RUNNABLE;
	else if (prev_tid == TRACE_UNKNOWN)
		state = TRACE_TASK_DEAD;
	event->sched_switch = (struct trace_switch){
		.prev = { keep_name(tasks->names[0], cpu->name, COMM_MAX), event->tid },
		.next = next,
		.prev_prio = DEFAULT_PRIO,
		.next_prio = DEFAULT_PRIO,
		.prev_state = state,
	};
	*cpu = (struct perf_cpu){ .running = next.tid };
	keep_name(cpu->name, next.comm, COMM_MAX);
}

bool perf_scan_switch(struct perf_tasks *tasks, struct scan *scan, const char *name,
		      size_t name_length, struct trace_event *event)
{
	struct perf_cpu *cpu = &tasks->cpus[event->cpu];
	bool is_out = scan_accept(scan, " OUT"), preempted = scan_accept(scan, " preempt");
	int32_t other_tgid, other_tid;
	struct trace_task next;

	if (!is_out)
		scan_expect(scan, " IN");
	scan->pos = skip_blanks(scan->pos);
	other_tgid = scan_switch_id(scan, is_out ? "next pid/tid:" : "prev pid/tid:");
	other_tid = scan_switch_id(scan, "/");
	scan_finish(scan);
	if (scan->fault)
		return false;
	if (is_out) {
		/* perf has no name for a task that has exited. */
		if (event->tid != TRACE_UNKNOWN)
			keep_name(cpu->name, name, name_length);
		cpu->preempted = preempted;
		cpu->arriving = MAX(other_tid, 0);
		return false;
	}
	/* The id column may be missing, or be the process's. */
	next.tid = cpu->arriving ?: MAX(event->tid, 0);
	next.comm = keep_name(tasks->names[1], name, name_length);
	event->tgid = other_tgid ?: TRACE_UNKNOWN;
	make_switch(tasks, next, other_tid, event);
	return true;
}
