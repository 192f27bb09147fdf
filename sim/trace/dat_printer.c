// SPDX-License-Identifier: GPL-2.0-only
#include "dat_printer.h"

#include <event-parse.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "byte_source.h"
#include "ftrace_fields.h"

#define NSEC_PER_SEC 1000000000
#define BUFFER_SIZE  65536
#define NR_EVENT_IDS 65536
#define NR_SYMBOLS   251 /* cached; a prime, since functions are aligned */
#define MAX_DIGITS   20

enum field_kind {
	FIELD_SIGNED,
	FIELD_UNSIGNED,
	FIELD_HEX,
	FIELD_SYMBOL,
	FIELD_STRING,
	FIELD_CPUMASK,
};

struct field {
	const struct tep_format_field *layout;
	enum field_kind kind;
};

struct event {
	const char *name;
	const struct tep_format_field *pid, *flags, *preempt_count;
	size_t nr_fields;
	struct field fields[];
};

struct dat_printer {
	struct tep_handle *tep;
	int out;
	bool clock_has_unit;
	struct event *events[NR_EVENT_IDS];
	struct {
		uint64_t address;
		const char *name;
	} symbols[NR_SYMBOLS];
	size_t used;
	char buffer[BUFFER_SIZE];
};

void dat_fail(const char *cause)
{
	fflush(stdout);
	fprintf(stderr, "\n%s\n", cause);
	_exit(EXIT_FAILURE);
}

void *dat_need(void *memory)
{
	if (!memory)
		dat_fail("out of memory");
	return memory;
}

void dat_printer_flush(struct dat_printer *printer)
{
	if (!write_whole(printer->out, printer->buffer, printer->used))
		dat_fail("cannot pass the events on");
	printer->used = 0;
}

/* Returns room for @size bytes, which is at most the buffer's. */
static inline char *take_room(struct dat_printer *printer, size_t size)
{
	if (size > BUFFER_SIZE - printer->used)
		dat_printer_flush(printer);
	printer->used += size;
	return printer->buffer + printer->used - size;
}

static inline void put_char(struct dat_printer *printer, char c)
{
	*take_room(printer, 1) = c;
}

/* Up to a NUL or @size bytes. What would end the line becomes a blank. */
static void put_bytes(struct dat_printer *printer, const char *text, size_t size)
{
	size_t length = strnlen(text, MIN(size, BUFFER_SIZE));
	char *out = take_room(printer, length);

	for (size_t i = 0; i < length; i++)
		out[i] = (char)(text[i] == '\n' ? ' ' : text[i]);
}

/* For names that the library has parsed, which hold no newline. */
static inline void put_text(struct dat_printer *printer, const char *text)
{
	size_t length = MIN(strlen(text), BUFFER_SIZE);

	memcpy(take_room(printer, length), text, length);
}

/* Inline, so that @base is a constant. */
static inline __attribute__((always_inline)) void put_digits(struct dat_printer *printer,
							     uint64_t value, unsigned int base,
							     int width)
{
	char digits[MAX_DIGITS], *end = digits + MAX_DIGITS, *first = end;

	do {
		*--first = "0123456789abcdef"[value % base];
		value /= base;
	} while (value || end - first < width);
	memcpy(take_room(printer, end - first), first, end - first);
}

static void put_decimal(struct dat_printer *printer, uint64_t value, int width)
{
	put_digits(printer, value, 10, width);
}

static void put_signed(struct dat_printer *printer, uint64_t bits, int size)
{
	int unused = 64 - 8 * size;
	int64_t value = (int64_t)(bits << unused) >> unused;

	if (value < 0)
		put_char(printer, '-');
	put_decimal(printer, value < 0 ? -(uint64_t)value : (uint64_t)value, 1);
}

static void put_hex(struct dat_printer *printer, uint64_t value)
{
	put_text(printer, "0x");
	put_digits(printer, value, 16, 1);
}

static void put_symbol(struct dat_printer *printer, uint64_t address)
{
	typeof(printer->symbols[0]) *cached = &printer->symbols[address % NR_SYMBOLS];

	if (cached->address != address) {
		cached->address = address;
		cached->name = address ? tep_find_function(printer->tep, address) : NULL;
	}
	if (cached->name)
		put_text(printer, cached->name);
	else
		put_hex(printer, address);
}

/* As the kernel prints it. The mask is an array of the traced machine's longs. */
static void put_cpumask(struct dat_printer *printer, const char *data, size_t size)
{
	size_t word_size = tep_get_long_size(printer->tep) == 4 ? 4 : 8;

	for (size_t word = size / word_size; word--;) {
		uint64_t bits = tep_read_number(printer->tep, data + word * word_size,
						(int)word_size);

		for (size_t group = word_size / 4; group--;) {
			put_digits(printer, (uint32_t)(bits >> (32 * group)), 16, 8);
			if (word || group)
				put_char(printer, ',');
		}
	}
}

static bool is_number_size(int size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static const char *bytes_at(const struct tep_record *record, int64_t offset, int64_t size)
{
	if (offset < 0 || size < 0 || offset + size > record->size)
		dat_fail("a field lies outside its record");
	return (const char *)record->data + offset;
}

static uint64_t read_number(const struct dat_printer *printer, const struct tep_record *record,
			    const struct tep_format_field *layout)
{
	if (!layout)
		return 0;
	if (!is_number_size(layout->size))
		dat_fail("a number has an impossible size");
	return tep_read_number(printer->tep, bytes_at(record, layout->offset, layout->size),
			       layout->size);
}

/* An array is in place, or runs to the end of the record, or is where a word in place says. */
static const char *read_array(const struct dat_printer *printer, const struct tep_record *record,
			      const struct tep_format_field *layout, size_t *size)
{
	int64_t offset = layout->offset, length = layout->size ?: record->size - offset;

	if (layout->flags & TEP_FIELD_IS_DYNAMIC) {
		uint32_t place = read_number(printer, record, layout);

		offset = layout->flags & TEP_FIELD_IS_RELATIVE ? offset + layout->size : 0;
		offset += place & UINT16_MAX;
		length = place >> 16;
	}
	*size = length;
	return bytes_at(record, offset, length);
}

static void put_field(struct dat_printer *printer, const struct tep_record *record,
		      const struct field *field)
{
	const struct tep_format_field *layout = field->layout;
	const char *array;
	size_t size;

	put_char(printer, ' ');
	put_text(printer, layout->name);
	put_char(printer, '=');
	switch (field->kind) {
	case FIELD_SIGNED:
		put_signed(printer, read_number(printer, record, layout), layout->size);
		break;
	case FIELD_UNSIGNED:
		put_decimal(printer, read_number(printer, record, layout), 1);
		break;
	case FIELD_HEX:
		put_hex(printer, read_number(printer, record, layout));
		break;
	case FIELD_SYMBOL:
		put_symbol(printer, read_number(printer, record, layout));
		break;
	case FIELD_STRING:
		array = read_array(printer, record, layout, &size);
		put_bytes(printer, array, size);
		break;
	case FIELD_CPUMASK:
		array = read_array(printer, record, layout, &size);
		put_cpumask(printer, array, size);
		break;
	}
}

/* The type in a format does not tell code from data, nor a count from a set of flags. */
static enum field_kind kind_of(const struct tep_format_field *layout)
{
	static const struct {
		const char *name;
		enum field_kind kind;
	} by_name[] = {
		{ "function", FIELD_SYMBOL }, { "func", FIELD_SYMBOL },
		{ "callsite", FIELD_SYMBOL }, { "callback", FIELD_SYMBOL },
		{ "cpumask", FIELD_CPUMASK }, { "clone_flags", FIELD_HEX },
		{ "pages", FIELD_SIGNED },    { "buf", FIELD_STRING },
	};

	for (size_t i = 0; i < sizeof(by_name) / sizeof(by_name[0]); i++) {
		if (strcmp(layout->name, by_name[i].name) == 0)
			return by_name[i].kind;
	}
	if (layout->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC))
		return FIELD_STRING;
	if (layout->flags & TEP_FIELD_IS_POINTER)
		return FIELD_HEX;
	return layout->flags & TEP_FIELD_IS_SIGNED ? FIELD_SIGNED : FIELD_UNSIGNED;
}

static struct event *describe_event(struct tep_handle *tep, int id)
{
	struct tep_event *format = tep_find_event(tep, id);
	const struct tep_format_field *first = NULL;
	struct event *event;
	size_t count = 0;

	if (!format)
		return dat_need(calloc(1, sizeof(*event)));
	if (ftrace_find_decoder(format->name, strlen(format->name)))
		first = format->format.fields;
	for (const struct tep_format_field *layout = first; layout; layout = layout->next)
		count++;

	event = dat_need(calloc(1, sizeof(*event) + count * sizeof(event->fields[0])));
	event->name = format->name;
	event->pid = tep_find_common_field(format, "common_pid");
	event->flags = tep_find_common_field(format, "common_flags");
	event->preempt_count = tep_find_common_field(format, "common_preempt_count");
	for (const struct tep_format_field *layout = first; layout; layout = layout->next)
		event->fields[event->nr_fields++] = (struct field){ layout, kind_of(layout) };
	return event;
}

static void put_flags(struct dat_printer *printer, uint64_t flags, uint64_t preempt_count)
{
	bool hardirq = flags & FLAG_HARDIRQ;
	bool lazy = flags & FLAG_NEED_RESCHED_LAZY;
	const char *resched = flags & (FLAG_NEED_RESCHED | FLAG_PREEMPT_RESCHED) ? "NB" : ".l";
	const char *context = flags & FLAG_NMI ? "zZ" : flags & FLAG_SOFTIRQ ? "sH" : ".h";

	put_char(printer, flags & FLAG_IRQS_OFF ? 'd' : '.');
	put_char(printer, resched[lazy]);
	put_char(printer, context[hardirq]);
	put_digits(printer, preempt_count & 0xf, 16, 1);
}

static void put_columns(struct dat_printer *printer, const struct tep_record *record,
			const struct event *event)
{
	int32_t pid = (int32_t)read_number(printer, record, event->pid);

	put_text(printer, "<...>-");
	put_decimal(printer, MAX(pid, 0), 1);
	put_text(printer, " [");
	put_decimal(printer, record->cpu, 3);
	put_text(printer, "] ");
	put_flags(printer, read_number(printer, record, event->flags),
		  read_number(printer, record, event->preempt_count));
	put_char(printer, ' ');
	if (printer->clock_has_unit) {
		put_decimal(printer, record->ts / NSEC_PER_SEC, 1);
		put_char(printer, '.');
		put_decimal(printer, record->ts % NSEC_PER_SEC, 9);
	} else {
		put_decimal(printer, record->ts, 1);
	}
	put_text(printer, ": ");
}

static void put_loss(struct dat_printer *printer, const struct tep_record *record)
{
	put_text(printer, "CPU:");
	put_decimal(printer, record->cpu, 1);
	put_text(printer, " [");
	if (record->missed_events > 0) {
		put_decimal(printer, record->missed_events, 1);
		put_char(printer, ' ');
	}
	put_text(printer, "EVENTS DROPPED]");
	put_char(printer, '\n');
}

void dat_print_record(struct dat_printer *printer, const struct tep_record *record)
{
	uint16_t id = tep_read_number(printer->tep, bytes_at(record, 0, sizeof(id)), sizeof(id));
	const struct event *event = printer->events[id];

	if (!event)
		event = printer->events[id] = describe_event(printer->tep, id);
	if (record->missed_events)
		put_loss(printer, record);
	put_columns(printer, record, event);
	if (event->name) {
		put_text(printer, event->name);
		put_char(printer, ':');
	} else {
		put_text(printer, "(the file has no format for this record)");
	}
	for (size_t i = 0; i < event->nr_fields; i++)
		put_field(printer, record, &event->fields[i]);
	put_char(printer, '\n');
}

struct dat_printer *dat_printer_start(struct tep_handle *tep, int out, bool clock_has_unit)
{
	struct dat_printer *printer = dat_need(calloc(1, sizeof(*printer)));

	printer->tep = tep;
	printer->out = out;
	printer->clock_has_unit = clock_has_unit;
	put_text(printer, "cpus=");
	put_decimal(printer, (unsigned int)tep_get_cpus(tep), 1);
	put_char(printer, '\n');
	return printer;
}
