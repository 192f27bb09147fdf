// SPDX-License-Identifier: GPL-2.0-only
#include "perf_text.h"

#define MODIFIERS "ukhpPGHISDWebRX"

static const char *after_name(const char *text)
{
	while (is_event_name_char(*text))
		text++;
	return text;
}

bool is_perf_event(const char *text)
{
	const char *end = after_name(text);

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
	end = after_name(start);
	if (*end == ':' && end + 1 < scan->pos && end[1 + strspn(end + 1, MODIFIERS)] != ':') {
		*name = end + 1;
		end = after_name(*name);
	}
	return *end == ':' || *end == '/' ? end - *name : 0;
}

void perf_resolve_task(struct perf_tasks *tasks, struct trace_event *event)
{
	const struct trace_switch *sw = &event->sched_switch;

	if (event->type != TRACE_SCHED_SWITCH) {
		if (event->tid == TRACE_UNKNOWN || tasks->foreign_ids)
			event->tid = tasks->running[event->cpu];
		return;
	}
	if (event->tid != TRACE_UNKNOWN && event->tid != sw->prev.tid)
		tasks->foreign_ids = true;
	event->tid = sw->prev.tid;
	tasks->running[event->cpu] = sw->next.tid;
}
