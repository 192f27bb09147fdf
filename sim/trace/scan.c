// SPDX-License-Identifier: GPL-2.0-only
#include "scan.h"

#include <stdio.h>
#include <sys/param.h>

#define DIGITS_PER_GROUP 8
#define DIGITS_PER_WORD	 16
#define MAX_VALUE_SHOWN	 32

uint64_t scan_hex(struct scan *scan, const char *key, uint64_t max)
{
	bool overflow = false;
	uint64_t value = 0;
	const char *text;

	scan_expect(scan, key);
	text = scan->pos;
	scan_accept(scan, "0x");
	if (hex_digit(*scan->pos) < 0)
		scan_fail(scan, SCAN_MALFORMED, key, text);
	for (int digit; (digit = hex_digit(*scan->pos)) >= 0; scan->pos++) {
		overflow |= value >> 60 != 0;
		value = value << 4 | digit;
	}
	if (overflow || value > max)
		scan_fail(scan, SCAN_OUT_OF_RANGE, key, text);
	return value;
}

const char *scan_symbol(struct scan *scan, const char *key)
{
	char *name, *name_end;

	scan_expect(scan, key);
	if (scan_accept(scan, "(null)"))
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
	if (name_end - name == 3 && scan_has_at(scan, name, "0x0"))
		return "";
	scan->string_ends[scan->nr_strings++] = name_end;
	return name;
}

/* Store the nonzero hex @digit that is @place digits from the right. Places only rise. */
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

struct trace_cpuset scan_cpu_as_set(struct scan *scan, const char *key)
{
	struct trace_cpuset set = { .words = scan->cpuset_words };
	uint32_t cpu = scan_cpu(scan, key);

	set_digit(scan, &set, cpu / 4, 1U << (cpu % 4));
	return set;
}

void scan_finish(struct scan *scan)
{
	const char *next = scan->pos;

	if (!*next)
		return;
	/* Anything else may be the next line, run into one that was cut inside a number. */
	if (*next != ' ' || next[1 + strcspn(next + 1, " =")] != '=')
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
