/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Prints the records of a trace.dat much as "trace-cmd report -t -R" does, so
 * that the text reader alone decodes events and judges their values. Layouts
 * come from the file. An event without a decoder is printed without its fields.
 */
#ifndef SCHEDLAB_DAT_PRINTER_H
#define SCHEDLAB_DAT_PRINTER_H

#include <stdbool.h>

struct dat_printer;
struct tep_handle;
struct tep_record;

/* Made for a process that exits when it is done, or when memory or the reader of @out is gone. */
struct dat_printer *dat_printer_start(struct tep_handle *tep, int out, bool clock_has_unit);
void dat_print_record(struct dat_printer *printer, const struct tep_record *record);
void dat_printer_flush(struct dat_printer *printer);

/* Say why, and exit. */
void dat_fail(const char *cause) __attribute__((noreturn));

/* Returns @memory, unless it is NULL. */
void *dat_need(void *memory) __attribute__((returns_nonnull));

#endif /* SCHEDLAB_DAT_PRINTER_H */
