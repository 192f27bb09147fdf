// SPDX-License-Identifier: GPL-2.0-only
/* A log has several lines for each event of a trace, which is too many for fprintf(). */
#include "span_log.h"

static void put_text(FILE *log, const char *text)
{
	while (*text)
		putc_unlocked(*text++, log);
}

static void put_digits(FILE *log, uint64_t number, int at_least)
{
	char digits[20];
	int count = 0;

	do {
		digits[count++] = (char)('0' + number % 10);
		number /= 10;
	} while (number || count < at_least);
	while (count)
		putc_unlocked(digits[--count], log);
}

static void put_number(FILE *log, const char *prefix, uint64_t number)
{
	put_text(log, prefix);
	put_digits(log, number, 1);
}

static void put_time(FILE *log, int64_t ns)
{
	put_number(log, " ", ns / 1000);
	putc_unlocked('.', log);
	put_digits(log, ns % 1000, 3);
}

/* This ends the line. */
static void put_who(FILE *log, const struct who *who)
{
	if (!who) {
		put_text(log, " -\n");
		return;
	}
	put_number(log, who->is_cpu ? " c" : " t", who->id);
	if (!who->is_cpu)
		putc_unlocked(' ', log);
	for (const char *c = who->name; *c; c++) {
		if (*c == '\n')
			put_text(log, "\\x0a");
		else
			putc_unlocked(*c, log);
	}
	putc_unlocked('\n', log);
}

void span_log_cpus(FILE *log, uint32_t nr_cpus)
{
	put_number(log, "boot:", nr_cpus);
	put_text(log, " - - -\n");
}

void span_log_span(FILE *log, const struct span *span)
{
	if (span->kind == SPAN_RUN) {
		put_text(log, "cpu");
	} else {
		put_number(log, span->kind == SPAN_ID ? "id:" : "mode:", span->process->serial);
		put_number(log, ":", span->variant);
	}
	if (span->kind != SPAN_CPU_MODE)
		put_number(log, ":", span->row);
	put_time(log, span->start);
	put_time(log, span->end - span->start);
	put_who(log, span->kind == SPAN_CPU_MODE ? NULL : span->who);
}

void span_log_armed(FILE *log, enum replay_variant variant, uint32_t cpu, int64_t time,
		    int64_t ahead_ns)
{
	put_number(log, "armed:", variant);
	put_number(log, ":", cpu);
	put_time(log, time);
	put_time(log, ahead_ns);
	put_who(log, NULL);
}

void span_log_process_ends(FILE *log, const struct timeline_process *process)
{
	put_number(log, "end:", process->serial);
	put_text(log, " - -");
	put_who(log, &process->leader);
}
