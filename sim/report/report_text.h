/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns bytes of any origin into text. The caller frees what these functions return. */
#ifndef SCHEDLAB_REPORT_TEXT_H
#define SCHEDLAB_REPORT_TEXT_H

#include <stdarg.h>

#include "report.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Valid UTF-8: a byte that is not becomes the four characters \xNN. */
char *report_utf8(const char *bytes);

/* Likewise for control characters, newline included, so that a terminal may show the result. */
char *report_printable(const char *bytes);

/* Write @bytes as printable text in HTML, or in a quoted attribute. */
void report_html(FILE *out, const char *bytes);

/* 1234567 as "1,234,567". */
char *report_grouped(uint64_t count);

char *report_vformat(const char *fmt, va_list args) REPORT_PRINTF(1, 0);

/* The number of characters in valid UTF-8. */
size_t report_width(const char *text);

/* Print @text in lines of up to 80 columns: the first after @prefix, the rest indented to match. */
void report_paragraph(FILE *out, const char *prefix, const char *text);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_REPORT_TEXT_H */
