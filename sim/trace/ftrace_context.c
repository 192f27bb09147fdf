// SPDX-License-Identifier: GPL-2.0-only
/*
 * A task name is arbitrary bytes and padding varies, so nothing is read from
 * the left edge or by column. Each '[' is tried as the start of the CPU column:
 * the time must follow it, and the ids are read leftwards from it. That also
 * passes over the name of a buffer, which trace-cmd puts first.
 */
#include "ftrace_context.h"

#include <sys/param.h>

#include "perf_text.h"

#define NSEC_PER_SEC	      1000000000
#define NSEC_PER_USEC	      1000
#define MAX_DECIMALS	      9
#define MIN_FLAGS	      4
#define MAX_FLAGS	      8
#define MAX_CPU_COLUMN_OFFSET 512 /* leaves room for Android's long names */

/* Where each column starts. Values are judged only once the right '[' is known. */
struct columns {
	enum column_style style;
	char *name_end;
	char *tid; /* NULL if absent or unknown, as is the next */
	char *tgid;
	char *cpu;
	char *flag_bits; /* from "trace-cmd report -R", or NULL */
	char *flags;
	size_t nr_flags;
	char *time;
	uint64_t whole, fraction_ns, unit_ns; /* of the time */
	char *colon;
	char *rest;
};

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

static bool match_kernel_ids(const char *start, char *bracket, struct columns *columns)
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
	if (columns->tid == pos || !follows(start, columns->tid, '-'))
		return false;
	columns->name_end = columns->tid - 1;
	return !columns->nr_flags || columns->nr_flags >= MIN_FLAGS;
}

/* Step *@pos back over an id. Returns NULL for none, and for the -1 of a task that is gone. */
static char *back_over_perf_id(const char *start, char **pos)
{
	char *id = back_over_digits(start, *pos);

	if (id == *pos)
		return NULL;
	*pos = id - follows(start, id, '-');
	return *pos == id ? id : NULL;
}

/* "perf script -F" can leave any of these out, so they always match. */
static void match_perf_ids(const char *start, char *bracket, struct columns *columns)
{
	char *end = back_over_blanks(start, bracket), *pos = end;

	columns->tid = back_over_perf_id(start, &pos);
	columns->tgid = NULL;
	if (pos < end && follows(start, pos, '/')) {
		pos--;
		columns->tgid = back_over_perf_id(start, &pos);
	}
	if (pos > start && !is_blank(pos[-1])) {
		columns->tid = columns->tgid = NULL;
		pos = end;
	}
	columns->name_end = back_over_blanks(start, pos);
	columns->nr_flags = 0;
}

/* Only the event tells perf's id -1 from init under a name that ends in a blank. */
static bool match_ids(const char *start, char *bracket, enum column_style last,
		      struct columns *columns)
{
	bool is_kernel = match_kernel_ids(start, bracket, columns);

	columns->style = COLUMNS_KERNEL;
	if (is_kernel && last == COLUMNS_KERNEL)
		return true;
	if (last != COLUMNS_PERF && !is_perf_event(columns->rest))
		return is_kernel;
	if (is_kernel && (columns->tid[0] != '1' || is_digit(columns->tid[1])))
		return true;
	columns->style = COLUMNS_PERF;
	match_perf_ids(start, bracket, columns);
	return true;
}

static bool match_time(char *pos, struct columns *columns)
{
	static const uint32_t last_decimal_ns[MAX_DECIMALS + 1] = {
		NSEC_PER_SEC, 100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1,
	};

	columns->time = pos;
	if (!is_digit(*pos))
		return false;
	columns->whole = read_digits(&pos);
	columns->fraction_ns = 0;
	columns->unit_ns = 1;
	if (*pos == '.') {
		const char *decimals = ++pos;
		uint64_t fraction = read_digits(&pos);

		if (pos == decimals || pos - decimals > MAX_DECIMALS)
			return false;
		columns->fraction_ns = fraction * last_decimal_ns[pos - decimals];
		columns->unit_ns = NSEC_PER_SEC;
	} else if (pos[0] == 'u' && pos[1] == 's') {
		columns->unit_ns = NSEC_PER_USEC;
		/* The latency format marks a long delay before the next line. */
		pos += pos[2] && strchr(" +!#*@$", pos[2]) ? 3 : 2;
	}
	if (*pos != ':' || !is_blank(pos[1]))
		return false;
	columns->colon = pos;
	columns->rest = skip_blanks(pos + 1);
	return true;
}

static bool match_flags_to_time(char *pos, struct columns *columns)
{
	columns->flags = pos;
	if (!is_digit(*pos)) {
		while (*pos == '.' || is_word_char(*pos))
			pos++;
	}
	columns->nr_flags = pos - columns->flags;
	return columns->nr_flags <= MAX_FLAGS && match_time(skip_blanks(pos), columns);
}

static bool match_cpu_to_time(char *bracket, struct columns *columns)
{
	char *pos = skip_digits(bracket + 1);

	columns->cpu = bracket + 1;
	if (pos == columns->cpu || *pos++ != ']')
		return false;
	columns->flag_bits = NULL;
	if (pos[0] == '-' && pos[1] == '0' && pos[2] == 'x') {
		columns->flag_bits = ++pos;
		for (pos += 2; hex_digit(*pos) >= 0;)
			pos++;
	}
	return match_flags_to_time(skip_blanks(pos), columns);
}

/* Match at the first suitable '[' from @from on. The name begins at @name. */
static bool find_bracketed(char *name, char *from, const char *limit, enum column_style last,
			   struct columns *columns)
{
	for (char *pos = from; (pos = memchr(pos, '[', limit - pos)); pos++) {
		if (match_cpu_to_time(pos, columns) && match_ids(name, pos, last, columns))
			return true;
	}
	return false;
}

static bool choose_bracketed(char *name, const char *limit, enum column_style last,
			     struct columns *columns)
{
	struct columns later;

	if (!find_bracketed(name, name, limit, last, columns))
		return false;
	/* A name such as "-1 [0] 2: x: " passes for the columns, but the real ones follow it. */
	while (columns->colon - name < COMM_MAX &&
	       find_bracketed(name, columns->cpu, limit, last, &later) &&
	       later.name_end - name <= COMM_MAX)
		*columns = later;
	return true;
}

/* This form cuts a name to eight bytes, too few to pass for the columns. */
static bool find_latency(char *name, const char *limit, struct columns *columns)
{
	*columns = (struct columns){ .style = COLUMNS_LATENCY };
	for (char *dash = name; (dash = memchr(dash, '-', limit - dash)); dash++) {
		char *tid_end = skip_digits(dash + 1);

		columns->tid = dash + 1;
		columns->cpu = skip_blanks(tid_end);
		if (tid_end > columns->tid && is_digit(*columns->cpu) &&
		    match_flags_to_time(skip_digits(columns->cpu), columns) &&
		    columns->nr_flags >= MIN_FLAGS)
			return true;
	}
	return false;
}

static bool choose_columns(char *start, const char *end, enum column_style last,
			   struct columns *columns)
{
	char *name = skip_blanks(start);
	const char *limit = name + MIN(end - name, MAX_CPU_COLUMN_OFFSET);
	struct columns latency;

	if (last == COLUMNS_LATENCY && find_latency(name, limit, columns))
		return true;
	if (!choose_bracketed(name, limit, last, columns))
		return last != COLUMNS_PERF && find_latency(name, limit, columns);
	/* What matched may be the text of a marker, after columns of the other kind. */
	if (last == COLUMNS_UNKNOWN && find_latency(name, columns->name_end, &latency) &&
	    latency.colon - name >= COMM_MAX)
		*columns = latency;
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
		flags.need_resched_lazy = text[at++] == 'L';
	context = text[at];
	flags.irqs_off = text[0] == 'd' || text[0] == 'D';
	/* n, l or b (both), in capitals with the preempt count's bit, which alone is p. */
	if (text[1] != '.') {
		flags.need_resched = strchr("nNbBLp", text[1]);
		flags.need_resched_lazy |= strchr("lLbB", text[1]) != NULL;
	}
	flags.hardirq = context == 'h' || context == 'H' || context == 'Z';
	flags.softirq = context == 's' || context == 'H';
	flags.nmi = context == 'z' || context == 'Z';
	flags.preempt_depth = MAX(hex_digit(text[at + 1]), 0);
	return flags;
}

static struct trace_flags decode_flag_bits(struct scan *scan, char *text)
{
	uint64_t bits;

	scan->pos = text;
	bits = scan_hex_value(scan, "flags", UINT64_MAX);
	return (struct trace_flags){
		.present = true,
		.irqs_off = bits & FLAG_IRQS_OFF,
		.need_resched = bits & (FLAG_NEED_RESCHED | FLAG_PREEMPT_RESCHED),
		.need_resched_lazy = bits & FLAG_NEED_RESCHED_LAZY,
		.hardirq = bits & FLAG_HARDIRQ,
		.softirq = bits & FLAG_SOFTIRQ,
		.nmi = bits & FLAG_NMI,
	};
}

static int64_t decode_time(struct scan *scan, const struct columns *columns)
{
	int64_t time;

	if (!__builtin_mul_overflow(columns->whole, columns->unit_ns, &time) &&
	    !__builtin_add_overflow(time, columns->fraction_ns, &time))
		return time;
	scan_fail(scan, SCAN_OUT_OF_RANGE, "time", columns->time);
	return 0;
}

static SCAN_INLINE int32_t decode_id(struct scan *scan, char *text, const char *key)
{
	if (!text)
		return TRACE_UNKNOWN;
	scan->pos = text;
	return (int32_t)scan_decimal(scan, key, 0, TRACE_MAX_TID, SCAN_OUT_OF_RANGE);
}

/* "trace-cmd report --ts-diff" adds the time since the last line. */
static char *skip_delta(char *pos)
{
	char *end;

	if (pos[0] != '(' || pos[1] != '+')
		return pos;
	end = skip_digits(pos + 2);
	return *end == ')' ? skip_blanks(end + 1) : pos;
}

bool ftrace_scan_context(struct scan *scan, struct trace_event *event, struct column_form *form)
{
	struct columns columns;

	/* A name may begin with '#', but not with "# ". */
	if (scan_peek(scan, "# ") || !choose_columns(scan->pos, scan->end, form->style, &columns))
		return false;
	form->style = columns.style;
	form->name_end = columns.name_end;
	event->tid = decode_id(scan, columns.tid, "task id");
	event->tgid = decode_id(scan, columns.tgid, "TGID");
	scan->pos = columns.cpu;
	event->cpu = scan_decimal(scan, "CPU", 0, TRACE_MAX_CPUS - 1, SCAN_TOO_MANY_CPUS);
	event->flags = columns.flag_bits ? decode_flag_bits(scan, columns.flag_bits) :
					   decode_flags(columns.flags, columns.nr_flags);
	event->time_ns = decode_time(scan, &columns);
	form->integer_time = columns.unit_ns == 1;
	scan->pos = skip_delta(columns.rest);
	return true;
}

bool ftrace_has_columns(char *start, char *end)
{
	struct columns columns;

	return choose_columns(start, end, COLUMNS_UNKNOWN, &columns);
}
