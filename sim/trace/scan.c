// SPDX-License-Identifier: GPL-2.0-only
#include "scan.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define DIGITS_PER_GROUP 8
#define DIGITS_PER_WORD	 16
#define HEX_DIGITS	 "0123456789abcdef"
#define MAX_CPU_DIGITS	 4
#define MAX_VALUE_SHOWN	 32

#define WORD	   (CHAR_WORD | CHAR_EVENT_NAME)
#define HEX(value) (WORD | CHAR_HEX | (value))
#define TEN_TO_15  HEX(10), HEX(11), HEX(12), HEX(13), HEX(14), HEX(15)

/* clang-format off */
const uint8_t char_kinds[256] = {
	['0'] = HEX(0), HEX(1), HEX(2), HEX(3), HEX(4), HEX(5), HEX(6), HEX(7), HEX(8), HEX(9),
	['A'] = TEN_TO_15, ['G' ... 'Z'] = WORD,
	['a'] = TEN_TO_15, ['g' ... 'z'] = WORD,
	['_'] = WORD, ['.'] = CHAR_EVENT_NAME, ['-'] = CHAR_EVENT_NAME,
};
/* clang-format on */

uint64_t scan_hex_value(struct scan *scan, const char *key, uint64_t max)
{
	const char *text = scan->pos;
	uint64_t value = 0, all_values = 0;
	char *pos;

	scan_accept(scan, "0x");
	if (hex_digit(*scan->pos) < 0)
		scan_fail(scan, SCAN_MALFORMED, key, text);
	for (pos = scan->pos; hex_digit(*pos) >= 0; pos++) {
		all_values |= value;
		value = value << 4 | hex_digit(*pos);
	}
	scan->pos = pos;
	/* A top digit that was followed by another has been shifted out. */
	if (all_values >> 60 || value > max)
		scan_fail(scan, SCAN_OUT_OF_RANGE, key, text);
	return value;
}

/*
 * The kernel's option "fields" repeats a value in decimal: "0x1f (31)". Linux 7.3
 * also prints that way what a persistent buffer kept from the last boot.
 */
static bool is_decimal_repeat(const char *text)
{
	return text[0] == ' ' && text[1] == '(' && (is_digit(text[2]) || text[2] == '-');
}

static void skip_decimal_repeat(struct scan *scan)
{
	if (!is_decimal_repeat(scan->pos))
		return;
	scan->pos = skip_digits(scan->pos + 3);
	scan_expect(scan, ")");
}

uint64_t scan_wide_value(struct scan *scan, const char *key)
{
	char *end = strchrnul(scan->pos, ' ');

	if (!is_decimal_repeat(end))
		return scan_hex_value(scan, key, UINT64_MAX);
	/* What comes first may be a symbol. */
	scan->pos = end;
	skip_decimal_repeat(scan);
	return strtoull(end + strlen(" ("), NULL, 10);
}

int64_t scan_raw_number(struct scan *scan, const char *key, int64_t min, int64_t max,
			enum scan_fault beyond)
{
	const char *text = scan->pos;
	int64_t value = (int64_t)scan_hex_value(scan, key, UINT64_MAX);

	skip_decimal_repeat(scan);
	/* Hex does not show the width of a negative number. */
	if (min < 0 && value <= UINT32_MAX && value > INT32_MAX)
		value = (int32_t)value;
	if (value >= min && value <= max)
		return value;
	scan_fail(scan, beyond, key, text);
	return 0;
}

const char *scan_symbol(struct scan *scan, const char *key)
{
	char *name, *name_end;

	scan_expect(scan, key);
	if (scan_accept(scan, "(null)") || scan_accept(scan, "(nil)"))
		return "";
	name = scan->pos;
	/* Some ABIs put a dot before the name of a function's code. */
	name += *name == '.';
	for (name_end = name; is_word_char(*name_end);)
		name_end++;
	if (name_end == name)
		scan_fail(scan, SCAN_MALFORMED, key, name);

	for (scan->pos = name_end; *scan->pos && *scan->pos != ' ' && *scan->pos != ',';)
		scan->pos++;
	if (scan_accept(scan, " [")) {
		scan->pos += strcspn(scan->pos, "]");
		scan_expect(scan, "]");
	}
	skip_decimal_repeat(scan);
	if (name_end - name == 3 && scan_has_at(scan, name, "0x0"))
		return "";
	scan->string_ends[scan->nr_strings++] = name_end;
	return name;
}

/* Store the nonzero hex @digit that is @place digits from the right. */
static void set_digit(struct scan *scan, struct trace_cpuset *set, size_t place, uint64_t digit)
{
	size_t word = place / DIGITS_PER_WORD;

	while (set->nr_words <= word)
		scan->cpuset_words[set->nr_words++] = 0;
	scan->cpuset_words[word] |= digit << (place % DIGITS_PER_WORD * 4);
}

struct trace_cpuset scan_cpumask(struct scan *scan, const char *key)
{
	struct trace_cpuset set = { .words = scan->cpuset_words };
	size_t place = 0, group_start = 0;
	const char *text;

	scan_expect(scan, key);
	text = scan->pos;
	if (hex_digit(*text) < 0)
		scan_fail(scan, SCAN_MALFORMED, key, text);
	while (hex_digit(*scan->pos) >= 0 || *scan->pos == ',')
		scan->pos++;

	for (const char *pos = scan->pos; pos > text && !scan->fault;) {
		int digit = hex_digit(*--pos);

		if (digit < 0) {
			/* A short group is a list of CPUs, "1,3", and no mask. */
			if (place - group_start != DIGITS_PER_GROUP)
				scan_fail(scan, SCAN_MALFORMED, key, text);
			group_start = place;
			continue;
		}
		if (digit && place >= TRACE_MAX_CPUS / 4)
			scan_fail(scan, SCAN_TOO_MANY_CPUS, key, text);
		else if (digit)
			set_digit(scan, &set, place, digit);
		place++;
	}
	return set;
}

struct trace_cpuset scan_probe_cpumask(struct scan *scan, const char *key)
{
	struct trace_cpuset set = { .words = scan->cpuset_words };
	unsigned int count = 0;

	scan_expect(scan, key);
	scan_expect(scan, "{");
	do {
		if (count == SCAN_CPUSET_WORDS) {
			scan_fail(scan, SCAN_TOO_MANY_CPUS, key, scan->pos);
			break;
		}
		scan->cpuset_words[count] = scan_hex_value(scan, key, UINT64_MAX);
		if (scan->cpuset_words[count++])
			set.nr_words = count;
	} while (scan_accept(scan, ","));
	scan_expect(scan, "}");
	return set;
}

static void set_cpu(struct scan *scan, struct trace_cpuset *set, uint32_t cpu)
{
	set_digit(scan, set, cpu / 4, 1U << (cpu % 4));
}

/* The rest of "ARRAY[0a, 00]", from a little-endian machine. */
static void scan_cpu_bytes(struct scan *scan, const char *key, struct trace_cpuset *set)
{
	size_t first = 0;

	do {
		uint64_t byte = scan_hex_value(scan, key, UINT8_MAX) & UINT8_MAX;

		if (byte && first >= TRACE_MAX_CPUS)
			scan_fail(scan, SCAN_TOO_MANY_CPUS, key, scan->pos);
		for (; byte && !scan->fault; byte &= byte - 1)
			set_cpu(scan, set, first + __builtin_ctzll(byte));
		first += 8;
	} while (scan_accept(scan, ", "));
	scan_expect(scan, "]");
}

static void scan_cpu_list(struct scan *scan, const char *key, struct trace_cpuset *set)
{
	uint32_t last = 0;

	/* Numbers only rise, which bounds the work for a line. */
	do {
		uint32_t cpu;

		/* "00,02" is the bytes of a mask. */
		if (scan->pos[0] == '0' && is_digit(scan->pos[1]))
			scan_fail(scan, SCAN_MALFORMED, key, scan->pos);
		cpu = scan_decimal(scan, key, last, TRACE_MAX_CPUS - 1, SCAN_TOO_MANY_CPUS);
		last = cpu;
		if (scan_accept(scan, "-"))
			last = scan_decimal(scan, key, cpu, TRACE_MAX_CPUS - 1, SCAN_TOO_MANY_CPUS);
		for (; cpu <= last; cpu++)
			set_cpu(scan, set, cpu);
	} while (!scan->fault && scan_accept(scan, ","));
}

struct trace_cpuset scan_event_cpumask(struct scan *scan, const char *key)
{
	struct trace_cpuset set = { .words = scan->cpuset_words };
	size_t digits = scan_peek(scan, key) ? strspn(scan->pos + strlen(key), HEX_DIGITS) : 0;

	if (digits >= DIGITS_PER_GROUP)
		return scan_cpumask(scan, key);
	scan_expect(scan, key);
	/* Raw reports show only where the mask lay in its record, in six or seven digits. */
	if (digits > MAX_CPU_DIGITS)
		scan->pos += digits;
	else if (scan_accept(scan, "ARRAY["))
		scan_cpu_bytes(scan, key, &set);
	else if (*scan->pos != ' ' && !scan_accept(scan, "<INVALID-TYPE>"))
		scan_cpu_list(scan, key, &set);
	return set;
}

struct trace_cpuset scan_cpu_as_set(struct scan *scan, const char *key)
{
	struct trace_cpuset set = { .words = scan->cpuset_words };

	set_cpu(scan, &set, scan_cpu(scan, key));
	return set;
}

void scan_finish(struct scan *scan)
{
	const char *next = scan->pos;

	if (!*next)
		return;
	/* The next line may have run into one that was cut inside a number. It has a "TIME: ". */
	if (!is_blank(*next) || (next[1 + strcspn(next + 1, " =")] != '=' && strstr(next, ": ")))
		scan_fail(scan, SCAN_MALFORMED, "last", next);
}

void scan_terminate_strings(struct scan *scan)
{
	for (unsigned int i = 0; i < scan->nr_strings; i++)
		*scan->string_ends[i] = '\0';
}

void scan_describe_fault(const struct scan *scan, const char *subject, char *out, size_t size)
{
	const char *key = scan->fault_key + strspn(scan->fault_key, " ,=>");
	size_t value_length = strspn(scan->fault_value, "0123456789abcdefABCDEFx.,-");
	const char *ellipsis = value_length > MAX_VALUE_SHOWN ? "..." : "";
	int shown = (int)MIN(value_length, MAX_VALUE_SHOWN);
	int key_length = (int)strcspn(key, "=:");

	if (scan->fault == SCAN_MALFORMED)
		snprintf(out, size, "%s has no valid %.*s field", subject, key_length, key);
	else if (scan->fault == SCAN_OUT_OF_RANGE)
		snprintf(out, size, "%s has %.*s %.*s%s, which is out of range", subject,
			 key_length, key, shown, scan->fault_value, ellipsis);
	else
		snprintf(out, size, "%s has %.*s %.*s%s, outside the limit of %d CPUs", subject,
			 key_length, key, shown, scan->fault_value, ellipsis, TRACE_MAX_CPUS);
}
