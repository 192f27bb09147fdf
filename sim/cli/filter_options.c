// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include <report.h>
#include <trace_event.h>

#include "filter_options.h"

#define DECIMALS 9

static bool has_room(const char *option, size_t count)
{
	if (count == FILTER_MAX_TASKS)
		report_error(NULL, "%s takes at most %d values", option, FILTER_MAX_TASKS);
	return count < FILTER_MAX_TASKS;
}

bool filter_parse_pids(struct filter *filter, const char *list)
{
	do {
		char *text;
		uint64_t pid;
		bool valid;

		list += strspn(list, " ");
		text = report_need(strndup(list, strcspn(list, ",")));
		list += strlen(text);
		valid = has_room("--pid", filter->nr_pids) &&
			report_parse_number("--pid", text, 1, TRACE_MAX_TID, &pid);
		free(text);
		if (!valid)
			return false;
		filter->pids[filter->nr_pids++] = (int32_t)pid;
	} while (*list++);
	return true;
}

bool filter_parse_comm(struct filter *filter, const char *comm)
{
	if (!has_room("--comm", filter->nr_comms))
		return false;
	filter->comms[filter->nr_comms++] = comm;
	return true;
}

static bool append_digit(int64_t *value, char digit)
{
	return digit >= '0' && digit <= '9' && !__builtin_mul_overflow(*value, 10, value) &&
	       !__builtin_add_overflow(*value, digit - '0', value);
}

/* Digit by digit, since a double would lose nanoseconds. */
static bool parse_seconds(const char *text, int64_t *ns)
{
	bool valid = strpbrk(text, "0123456789");

	for (*ns = 0; valid && *text && *text != '.';)
		valid = append_digit(ns, *text++);
	text += *text == '.';
	for (int i = 0; valid && i < DECIMALS; i++)
		valid = append_digit(ns, (char)(*text ? *text++ : '0'));
	return valid && !*text;
}

static bool parse_time(struct filter *filter, const char *option, const char *text,
		       struct filter_time *time)
{
	const struct filter_time *from = &filter->from, *to = &filter->to;

	time->given = true;
	time->relative = *text == '+';
	if (!parse_seconds(text + time->relative, &time->ns)) {
		report_error("Give a timestamp such as 1212.465, or +0.5 to count from the start.",
			     "%s takes seconds, not '%s'", option, text);
		return false;
	}
	if (from->given && to->given && from->relative == to->relative && from->ns > to->ns) {
		report_error(NULL, "--from is later than --to");
		return false;
	}
	return true;
}

bool filter_parse_from(struct filter *filter, const char *seconds)
{
	return parse_time(filter, "--from", seconds, &filter->from);
}

bool filter_parse_to(struct filter *filter, const char *seconds)
{
	return parse_time(filter, "--to", seconds, &filter->to);
}
