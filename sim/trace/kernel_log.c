// SPDX-License-Identifier: GPL-2.0-only
/*
 * dmesg, the journal, syslog and consoles each put a prefix of their own before
 * a message. None of them is parsed: an event's columns are found anywhere in a
 * line, and the dump's other lines are known by their words. A log that has
 * wrapped may begin inside the dump, so any event opens one.
 */
#include "kernel_log.h"

#include <fnmatch.h>
#include <stdio.h>

#include "ftrace_context.h"

#define MAX_PREFIX 128

#define DUMP_TITLE "Dumping ftrace "
#define DUMP_RULE  "---------------------------------"

bool kernel_log_begins(const struct text_line *line)
{
	static const char *const patterns[] = {
		"[[]*[0-9][.:][0-9][0-9]*]*", /* dmesg and consoles */
		"<[0-9]>*", /* dmesg -r, pstore */
		"kern  :*", /* dmesg -x */
		"[0-9][0-9][0-9][0-9]-*T*", /* dmesg --time-format iso */
		"[0-9]*,[0-9]*,[0-9]*;*", /* /dev/kmsg, netconsole */
		"[A-Z0-9]* kernel: *", /* syslog, the journal */
		"Linux version *",
	};
	char start[MAX_PREFIX];

	snprintf(start, sizeof(start), "%.*s", MAX_PREFIX - 1, line->start);
	for (size_t i = 0; i < sizeof(patterns) / sizeof(patterns[0]); i++) {
		if (fnmatch(patterns[i], start, 0) == 0)
			return true;
	}
	return strstr(start, DUMP_TITLE);
}

/* A marker and its event are one message. /dev/kmsg and syslog escape the newline between. */
static void split_marker(struct kernel_log *log, struct text_line *line)
{
	char *end = strchr(line->start, ']');

	if (!end || (strncmp(end + 1, "\\x0a", 4) != 0 && strncmp(end + 1, "#012", 4) != 0))
		return;
	log->rest = *line;
	log->rest.start = end + 5;
	line->end = end + 1;
	line->has_newline = true;
	*line->end = '\0';
}

/* Cut off what precedes a marker. An event before it would make it the text of that event. */
static bool cut_to_marker(struct text_line *line, const char *first_word, const char *later_word)
{
	char *marker = strstr(line->start, first_word);
	bool in_event;

	if (!marker || !strstr(marker, later_word))
		return false;
	*marker = '\0';
	in_event = ftrace_has_columns(line->start, marker);
	*marker = *first_word;
	if (!in_event)
		line->start = marker;
	return !in_event;
}

bool kernel_log_filter(struct kernel_log *log, struct text_line *line)
{
	if (cut_to_marker(line, "CPU:", "EVENTS")) {
		split_marker(log, line);
		return true;
	}
	if (ftrace_has_columns(line->start, line->end)) {
		log->part = LOG_DUMP;
		return true;
	}
	if (strstr(line->start, DUMP_RULE)) {
		log->part = log->part == LOG_TITLE ? LOG_DUMP : LOG_MESSAGES;
		return false;
	}
	if (strstr(line->start, DUMP_TITLE))
		log->part = LOG_TITLE;
	/* A console may also show a trace that was printed there, with its header. */
	if (log->part != LOG_DUMP)
		return !line->fault && (*line->start == '#' || !strncmp(line->start, "cpus=", 5));
	return cut_to_marker(line, "** ", " printk messages dropped") ||
	       !strstr(line->start, " => ");
}
