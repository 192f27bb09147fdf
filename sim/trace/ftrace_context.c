// SPDX-License-Identifier: GPL-2.0-only
/*
 * A task name is arbitrary bytes and padding varies, so nothing is read from
 * the left edge or by column. Each '[' is tried as the start of the CPU column:
 * the time must follow it, and the ids are read leftwards from it.
 */
#include "ftrace_context.h"

#include <sys/param.h>

#define NSEC_PER_SEC	      1000000000
#define MAX_DECIMALS	      9
#define MIN_FLAGS	      4
#define MAX_FLAGS	      8
#define MAX_CPU_COLUMN_OFFSET 512 /* leaves room for Android's long names */

/* Where each column starts. Values are judged only once the right '[' is known. */
struct columns {
	char *tid;
	char *tgid; /* NULL if absent or unknown */
	char *cpu;
	char *flags;
	size_t nr_flags;
	char *time;
	char *rest;
};

static char *skip_digits(char *pos)
{
	while (is_digit(*pos))
		pos++;
	return pos;
}

static char *back_over_digits(const char *start, char *pos)
{
	while (pos > start && is_digit(pos[-1]))
		pos--;
	return pos;
}

static char *back_over_blanks(const char *start, char *pos)
{
	while (pos > start && is_blank(pos[-1]))
		pos--;
	return pos;
}

static bool follows(const char *start, const char *pos, char c)
{
	return pos > start && pos[-1] == c;
}

static bool match_ids(const char *start, char *bracket, struct columns *columns)
{
	char *pos = back_over_blanks(start, bracket);

	columns->tgid = NULL;
	if (follows(start, pos, ')')) {
		pos = back_over_digits(start, pos - 1);
		if (is_digit(*pos))
			columns->tgid = pos;
		while (!columns->tgid && follows(start, pos, '-'))
			pos--;
		pos = back_over_blanks(start, pos);
		if (!follows(start, pos, '('))
			return false;
		pos = back_over_blanks(start, pos - 1);
	}
	columns->tid = back_over_digits(start, pos);
	return columns->tid < pos && follows(start, columns->tid, '-');
}

static bool match_cpu_to_time(char *bracket, struct columns *columns)
{
	char *pos = skip_digits(bracket + 1);

	columns->cpu = bracket + 1;
	if (pos == columns->cpu || *pos != ']')
		return false;

	columns->flags = pos = skip_blanks(pos + 1);
	columns->nr_flags = 0;
	if (!is_digit(*pos)) {
		while (*pos == '.' || is_word_char(*pos))
			pos++;
		columns->nr_flags = pos - columns->flags;
		if (columns->nr_flags < MIN_FLAGS || columns->nr_flags > MAX_FLAGS)
			return false;
		pos = skip_blanks(pos);
	}

	columns->time = pos;
	if (!is_digit(*pos))
		return false;
	pos = skip_digits(pos);
	if (*pos == '.') {
		const char *decimals = pos + 1;

		pos = skip_digits(pos + 1);
		if (pos == decimals || pos - decimals > MAX_DECIMALS)
			return false;
	}
	if (*pos != ':' || !is_blank(pos[1]))
		return false;
	columns->rest = skip_blanks(pos + 1);
	return true;
}

/* Match at the first suitable '[' from @from on. The name begins at @name. */
static bool find_columns(const struct scan *scan, char *name, char *from, struct columns *columns)
{
	const char *limit = name + MIN(scan->end - name, MAX_CPU_COLUMN_OFFSET);

	for (char *pos = from; (pos = memchr(pos, '[', limit - pos)); pos++) {
		if (match_cpu_to_time(pos, columns) && match_ids(name, pos, columns))
			return true;
	}
	return false;
}

static bool choose_columns(const struct scan *scan, struct columns *columns)
{
	char *name = skip_blanks(scan->pos);
	struct columns later;

	if (!find_columns(scan, name, name, columns))
		return false;
	/* A name such as "-1 [0] 2: x: " passes for the columns, but the real ones follow it. */
	while (columns->rest - name <= COMM_MAX && find_columns(scan, name, columns->cpu, &later) &&
	       later.tid - 1 - name <= COMM_MAX)
		*columns = later;
	return true;
}

static struct trace_flags decode_flags(const char *text, size_t count)
{
	struct trace_flags flags = { .present = count != 0 };
	size_t at = 2;
	char context;

	if (!count)
		return flags;
	/* PREEMPT_RT puts a column for lazy rescheduling before the context. */
	if (count >= 6 && (text[2] == '.' || text[2] == 'L') && hex_digit(text[3]) < 0)
		at++;
	context = text[at];
	flags.irqs_off = text[0] == 'd' || text[0] == 'D';
	flags.need_resched = (text[1] | 0x20) == 'n' || (text[1] | 0x20) == 'b' || text[1] == 'p';
	flags.hardirq = context == 'h' || context == 'H' || context == 'Z';
	flags.softirq = context == 's' || context == 'H';
	flags.nmi = context == 'z' || context == 'Z';
	flags.preempt_depth = MAX(hex_digit(text[at + 1]), 0);
	return flags;
}

static int64_t decode_time(struct scan *scan, char *text, bool *integer_time)
{
	char *pos = text;
	uint64_t whole = read_digits(&pos);
	uint64_t unit = 1, fraction = 0;
	int64_t time;

	*integer_time = *pos != '.';
	if (!*integer_time) {
		const char *decimals = ++pos;

		unit = NSEC_PER_SEC;
		fraction = read_digits(&pos);
		for (ptrdiff_t i = pos - decimals; i < MAX_DECIMALS; i++)
			fraction *= 10;
	}
	if (!__builtin_mul_overflow(whole, unit, &time) &&
	    !__builtin_add_overflow(time, fraction, &time))
		return time;
	scan_fail(scan, SCAN_OUT_OF_RANGE, "time", text);
	return 0;
}

static int32_t decode_id(struct scan *scan, char *text, const char *key)
{
	scan->pos = text;
	return (int32_t)scan_decimal(scan, key, 0, TRACE_MAX_TID, SCAN_OUT_OF_RANGE);
}

bool ftrace_scan_context(struct scan *scan, struct trace_event *event, bool *integer_time)
{
	struct columns columns;

	if (!choose_columns(scan, &columns))
		return false;
	event->tid = decode_id(scan, columns.tid, "task id");
	event->tgid = columns.tgid ? decode_id(scan, columns.tgid, "TGID") : TRACE_UNKNOWN;
	scan->pos = columns.cpu;
	event->cpu = scan_decimal(scan, "CPU", 0, TRACE_MAX_CPUS - 1, SCAN_TOO_MANY_CPUS);
	event->flags = decode_flags(columns.flags, columns.nr_flags);
	event->time_ns = decode_time(scan, columns.time, integer_time);
	scan->pos = columns.rest;
	return true;
}
