/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An aligned table, filled cell by cell:
 *
 *	table = report_table_new("lr");
 *	report_table_row(table, STYLE_PLAIN);
 *	report_table_cell(table, "switches");
 *	report_table_count(table, 4812);
 *	report_table_print(table, stdout);
 *	report_table_free(table);
 */
#ifndef SCHEDLAB_REPORT_TABLE_H
#define SCHEDLAB_REPORT_TABLE_H

#include "report.h"

#ifdef __cplusplus
extern "C" {
#endif

struct report_table;

/* @alignment has an 'l' or an 'r' for each column, and must outlive the table. */
struct report_table *report_table_new(const char *alignment);
void report_table_free(struct report_table *table);

/* Start a row. It may have fewer cells than there are columns, or none. */
void report_table_row(struct report_table *table, enum report_style style);

/* Add a cell to the row. Its text is made printable. */
void report_table_cell(struct report_table *table, const char *fmt, ...) REPORT_PRINTF(2, 3);
void report_table_count(struct report_table *table, uint64_t count);

/* Add a row of one text that widens no column. */
void report_table_note(struct report_table *table, const char *fmt, ...) REPORT_PRINTF(2, 3);

void report_table_print(const struct report_table *table, FILE *out);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_REPORT_TABLE_H */
