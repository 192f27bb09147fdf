// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "report_text.h"

#define ESCAPE_LENGTH	4
#define PARAGRAPH_WIDTH 80

static bool is_continuation(unsigned char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* The length of the well-formed character at @s, or 0. */
static size_t decode(const unsigned char *s, uint32_t *code)
{
	static const uint32_t shortest_form[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length;

	*code = s[0];
	if (s[0] < 0x80)
		return 1;
	if (s[0] < 0xc0 || s[0] >= 0xf8)
		return 0;

	length = 2 + (s[0] >= 0xe0) + (s[0] >= 0xf0);
	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if (!is_continuation(s[i]))
			return 0;
		*code = *code << 6 | (s[i] & 0x3f);
	}
	if (*code < shortest_form[length] || *code > 0x10ffff)
		return 0;
	return *code >= 0xd800 && *code <= 0xdfff ? 0 : length;
}

static bool is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

static char *escape(const char *bytes, bool controls)
{
	char *text = report_need(malloc(strlen(bytes) * ESCAPE_LENGTH + 1));
	const unsigned char *in = (const unsigned char *)bytes;
	char *out = text;

	while (*in) {
		uint32_t code;
		size_t length = decode(in, &code);

		if (!length || (controls && is_control(code))) {
			out += snprintf(out, ESCAPE_LENGTH + 1, "\\x%02x", *in++);
			continue;
		}
		out = mempcpy(out, in, length);
		in += length;
	}
	*out = '\0';
	return text;
}

char *report_utf8(const char *bytes)
{
	return escape(bytes, false);
}

char *report_printable(const char *bytes)
{
	return escape(bytes, true);
}

void report_html(FILE *out, const char *bytes)
{
	char *text = report_printable(bytes);

	for (const char *c = text; *c; c++) {
		if (*c == '<')
			fputs("&lt;", out);
		else if (*c == '>')
			fputs("&gt;", out);
		else if (strchr("&\"'", *c))
			fprintf(out, "&#%d;", *c);
		else
			fputc(*c, out);
	}
	free(text);
}

char *report_grouped(uint64_t count)
{
	char text[sizeof("18,446,744,073,709,551,615")];
	char *start = &text[sizeof(text) - 1];
	int digits = 0;

	*start = '\0';
	do {
		if (digits && digits % 3 == 0)
			*--start = ',';
		*--start = '0' + count % 10;
		digits++;
		count /= 10;
	} while (count);
	return report_need(strdup(start));
}

char *report_vformat(const char *fmt, va_list args)
{
	char *text;

	return report_need(vasprintf(&text, fmt, args) < 0 ? NULL : text);
}

size_t report_width(const char *text)
{
	size_t width = 0;

	for (; *text; text++)
		width += !is_continuation(*text);
	return width;
}

void report_paragraph(FILE *out, const char *prefix, const char *text)
{
	size_t indent = report_width(prefix), column = indent;
	char *printable = report_printable(text);
	char *rest = printable;
	const char *word;

	fputs(prefix, out);
	while ((word = strsep(&rest, " "))) {
		size_t width = report_width(word);

		if (column > indent && column + 1 + width > PARAGRAPH_WIDTH) {
			fprintf(out, "\n%*s", (int)indent, "");
			column = indent;
		} else if (column > indent) {
			fputc(' ', out);
			column++;
		}
		fputs(word, out);
		column += width;
	}
	fputc('\n', out);
	free(printable);
}
