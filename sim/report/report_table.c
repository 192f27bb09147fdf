// SPDX-License-Identifier: GPL-2.0-only
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "report_table.h"
#include "report_text.h"

#define MAX_COLUMNS 12
#define GUTTER	    2

struct row {
	struct row *next;
	enum report_style style;
	bool is_note;
	size_t nr_cells;
	char *cells[MAX_COLUMNS];
};

struct report_table {
	const char *alignment;
	size_t widths[MAX_COLUMNS];
	struct row *first;
	struct row *last;
};

struct report_table *report_table_new(const char *alignment)
{
	struct report_table *table = report_need(calloc(1, sizeof(*table)));

	assert(strlen(alignment) <= MAX_COLUMNS);
	table->alignment = alignment;
	return table;
}

void report_table_free(struct report_table *table)
{
	for (struct row *row = table->first, *next; row; row = next) {
		next = row->next;
		for (size_t i = 0; i < row->nr_cells; i++)
			free(row->cells[i]);
		free(row);
	}
	free(table);
}

void report_table_row(struct report_table *table, enum report_style style)
{
	struct row *row = report_need(calloc(1, sizeof(*row)));

	row->style = style;
	if (table->last)
		table->last->next = row;
	else
		table->first = row;
	table->last = row;
}

static REPORT_PRINTF(2, 0) void add_cell(struct report_table *table, const char *fmt, va_list args)
{
	char *text = report_vformat(fmt, args);
	struct row *row = table->last;
	size_t column = row->nr_cells++;
	size_t width;

	assert(column < strlen(table->alignment));
	row->cells[column] = report_printable(text);
	free(text);

	width = report_width(row->cells[column]);
	if (!row->is_note && width > table->widths[column])
		table->widths[column] = width;
}

void report_table_cell(struct report_table *table, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	add_cell(table, fmt, args);
	va_end(args);
}

void report_table_count(struct report_table *table, uint64_t count)
{
	char *text = report_grouped(count);

	report_table_cell(table, "%s", text);
	free(text);
}

void report_table_note(struct report_table *table, const char *fmt, ...)
{
	va_list args;

	report_table_row(table, STYLE_PLAIN);
	table->last->is_note = true;
	va_start(args, fmt);
	add_cell(table, fmt, args);
	va_end(args);
}

static void print_cells(const struct report_table *table, const struct row *row, FILE *out)
{
	/* Spaces wait for the next text, so that no line ends in them. */
	size_t spaces = 0;

	for (size_t i = 0; i < row->nr_cells; i++) {
		size_t padding = row->is_note ? 0 : table->widths[i] - report_width(row->cells[i]);
		bool right = table->alignment[i] == 'r';

		spaces += right ? padding : 0;
		if (row->cells[i][0]) {
			fprintf(out, "%*s%s", (int)spaces, "", row->cells[i]);
			spaces = 0;
		}
		spaces += GUTTER + (right ? 0 : padding);
	}
}

void report_table_print(const struct report_table *table, FILE *out)
{
	report_progress_end();
	for (const struct row *row = table->first; row; row = row->next) {
		bool styled = row->style != STYLE_PLAIN;

		fputs(styled ? report_style(out, row->style) : "", out);
		print_cells(table, row, out);
		fprintf(out, "%s\n", styled ? report_style(out, STYLE_PLAIN) : "");
	}
}
