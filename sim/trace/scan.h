/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A cursor over one line of text. The first fault sticks and later steps are
 * harmless, so a parser lists its fields in order and checks once at the end.
 * The small steps are inline so that the length of each key is a constant.
 */
#ifndef SCHEDLAB_SCAN_H
#define SCHEDLAB_SCAN_H

#include <stdlib.h>
#include <string.h>

#include "trace_reader.h"

/* The longest task name that the kernel keeps. */
#define COMM_MAX 15

/* No number of this many digits overflows 64 bits. */
#define SAFE_DIGITS 19

#define SCAN_INLINE inline __attribute__((always_inline))

#define SCAN_MAX_STRINGS  2
#define SCAN_CPUSET_WORDS (TRACE_MAX_CPUS / 64)

/* The bits of an event's common_flags. */
#define FLAG_IRQS_OFF	       0x01
#define FLAG_NEED_RESCHED_LAZY 0x02 /* no kernel that can trace set it before Linux 6.13 */
#define FLAG_NEED_RESCHED      0x04
#define FLAG_HARDIRQ	       0x08
#define FLAG_SOFTIRQ	       0x10
#define FLAG_PREEMPT_RESCHED   0x20
#define FLAG_NMI	       0x40

/* What the lines so far have shown about who wrote them. Starts zeroed. */
struct dialect {
	bool by_tool; /* trace-cmd or perf, and not the kernel */
	bool reworded; /* by a plugin of theirs */
	bool shifted_states; /* these two are explained in task_state.c */
	bool parks_as_64;
};

enum scan_fault {
	SCAN_OK,
	SCAN_MALFORMED,
	SCAN_OUT_OF_RANGE,
	SCAN_TOO_MANY_CPUS,
};

struct scan {
	char *pos;
	char *end; /* the line's NUL */
	enum scan_fault fault;
	const char *fault_key; /* the field, as its parser spelled it: " pid=" */
	const char *fault_value;
	char *string_ends[SCAN_MAX_STRINGS]; /* for scan_terminate_strings() */
	unsigned int nr_strings;
	struct dialect *dialect;
	uint64_t *cpuset_words; /* room for the line's CPU set */
};

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool is_letter(char c)
{
	return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

/* Names and hex numbers mix kinds of characters, on which branches would be mispredicted. */
#define CHAR_HEX_VALUE	0x0f
#define CHAR_HEX	0x10
#define CHAR_WORD	0x20
#define CHAR_EVENT_NAME 0x40

extern const uint8_t char_kinds[256];

static inline bool is_word_char(char c)
{
	return char_kinds[(uint8_t)c] & CHAR_WORD;
}

static inline bool is_event_name_char(char c)
{
	return char_kinds[(uint8_t)c] & CHAR_EVENT_NAME;
}

/* Returns -1 for any other character. */
static inline int hex_digit(char c)
{
	uint8_t kind = char_kinds[(uint8_t)c];

	return kind & CHAR_HEX ? kind & CHAR_HEX_VALUE : -1;
}

static inline char *skip_blanks(char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

static inline char *skip_digits(char *text)
{
	while (is_digit(*text))
		text++;
	return text;
}

static inline char *skip_event_name(const char *text)
{
	while (is_event_name_char(*text))
		text++;
	return (char *)text;
}

/* Read decimal digits, if any. Past INT64_MAX the result is some larger value: it never wraps. */
static inline uint64_t read_digits(char **text)
{
	uint64_t value = 0;
	char *pos = *text;

	for (unsigned int digit; (digit = (uint8_t)*pos - '0') <= 9; pos++)
		value = value * 10 + digit;
	if (pos - *text > SAFE_DIGITS)
		value = strtoull(*text, NULL, 10);
	*text = pos;
	return value;
}

static inline void scan_fail(struct scan *scan, enum scan_fault fault, const char *key,
			     const char *value)
{
	if (scan->fault)
		return;
	scan->fault = fault;
	scan->fault_key = key;
	scan->fault_value = value;
}

static inline bool scan_has_at(const struct scan *scan, const char *pos, const char *text)
{
	size_t length = strlen(text);

	return (size_t)(scan->end - pos) >= length && memcmp(pos, text, length) == 0;
}

static inline bool scan_peek(const struct scan *scan, const char *text)
{
	return scan_has_at(scan, scan->pos, text);
}

/* Step over @text if it comes next. */
static SCAN_INLINE bool scan_accept(struct scan *scan, const char *text)
{
	if (!scan_peek(scan, text))
		return false;
	scan->pos += strlen(text);
	return true;
}

static SCAN_INLINE void scan_expect(struct scan *scan, const char *key)
{
	if (!scan_accept(scan, key))
		scan_fail(scan, SCAN_MALFORMED, key, scan->pos);
}

/* A decimal value of the field @key. Outside @min..@max it is the fault @beyond. */
static SCAN_INLINE int64_t scan_decimal(struct scan *scan, const char *key, int64_t min,
					int64_t max, enum scan_fault beyond)
{
	const char *text = scan->pos;
	bool negative = *text == '-';
	uint64_t magnitude;

	scan->pos += negative;
	if (!is_digit(*scan->pos)) {
		scan_fail(scan, SCAN_MALFORMED, key, text);
		return 0;
	}
	magnitude = read_digits(&scan->pos);
	if (magnitude <= INT64_MAX) {
		int64_t value = negative ? -(int64_t)magnitude : (int64_t)magnitude;

		if (value >= min && value <= max)
			return value;
	}
	scan_fail(scan, beyond, key, text);
	return 0;
}

/* With or without "0x". */
uint64_t scan_hex_value(struct scan *scan, const char *key, uint64_t max);

/* A pointer or a word of flags. */
uint64_t scan_wide_value(struct scan *scan, const char *key);

int64_t scan_raw_number(struct scan *scan, const char *key, int64_t min, int64_t max,
			enum scan_fault beyond);

/* Like scan_decimal(), but also in hex after "0x", as raw fields may be. */
static SCAN_INLINE int64_t scan_number(struct scan *scan, const char *key, int64_t min, int64_t max,
				       enum scan_fault beyond)
{
	if (scan->pos[0] == '0' && scan->pos[1] == 'x')
		return scan_raw_number(scan, key, min, max, beyond);
	return scan_decimal(scan, key, min, max, beyond);
}

/* These step over @key and then its value. */

static SCAN_INLINE int64_t scan_int(struct scan *scan, const char *key, int64_t min, int64_t max)
{
	scan_expect(scan, key);
	return scan_number(scan, key, min, max, SCAN_OUT_OF_RANGE);
}

static SCAN_INLINE int32_t scan_tid(struct scan *scan, const char *key)
{
	return (int32_t)scan_int(scan, key, 0, TRACE_MAX_TID);
}

static SCAN_INLINE uint32_t scan_cpu(struct scan *scan, const char *key)
{
	scan_expect(scan, key);
	return (uint32_t)scan_number(scan, key, 0, TRACE_MAX_CPUS - 1, SCAN_TOO_MANY_CPUS);
}

static SCAN_INLINE uint64_t scan_hex(struct scan *scan, const char *key)
{
	scan_expect(scan, key);
	return scan_wide_value(scan, key);
}

/* The kernel's option "fields" puts a byte in parentheses. */
static SCAN_INLINE bool scan_bool(struct scan *scan, const char *key)
{
	bool value;

	scan_expect(scan, key);
	scan_accept(scan, "(");
	value = scan_number(scan, key, 0, 1, SCAN_OUT_OF_RANGE);
	scan_accept(scan, ")");
	return value;
}

/* A kernel symbol, without its offset, module or compiler suffix; "" for a null pointer. */
const char *scan_symbol(struct scan *scan, const char *key);

/* Hex digits, most significant first, optionally in groups of eight between commas. */
struct trace_cpuset scan_cpumask(struct scan *scan, const char *key);

/* A mask of eight digits or more, a list such as "1,4-6", or a tool's bytes. May be empty. */
struct trace_cpuset scan_event_cpumask(struct scan *scan, const char *key);

/* An array of 64-bit words, lowest first: "{0xff,0x0}". */
struct trace_cpuset scan_probe_cpumask(struct scan *scan, const char *key);

/* One decimal CPU number. */
struct trace_cpuset scan_cpu_as_set(struct scan *scan, const char *key);

/*
 * Free text up to the field @next_key, which the text may itself contain: take
 * the last @next_key that leaves at most @max bytes. If there is none (some
 * tools write longer names than the kernel), take the first one after that.
 */
static SCAN_INLINE const char *scan_text(struct scan *scan, const char *key, const char *next_key,
					 size_t max)
{
	char *text, *stop;

	scan_expect(scan, key);
	if (scan->fault)
		return "";
	text = scan->pos;
	stop = (size_t)(scan->end - text) > max ? text + max : scan->end;
	while (stop > text && (*stop != ' ' || !scan_has_at(scan, stop, next_key)))
		stop--;
	if (stop == text)
		stop = strstr(text, next_key);
	if (!stop) {
		scan_fail(scan, SCAN_MALFORMED, next_key, text);
		return "";
	}
	scan->pos = stop;
	scan->string_ends[scan->nr_strings++] = stop;
	return text;
}

/* After the last known field, anything may follow a blank, except another event. */
void scan_finish(struct scan *scan);

/* Make the text and symbols that were scanned into C strings. This writes to the line. */
void scan_terminate_strings(struct scan *scan);

/* Say what is wrong with the line, which is a @subject. */
void scan_describe_fault(const struct scan *scan, const char *subject, char *out, size_t size);

#endif /* SCHEDLAB_SCAN_H */
