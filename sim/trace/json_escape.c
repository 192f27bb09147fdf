// SPDX-License-Identifier: GPL-2.0-only
#include "json_escape.h"

#include <string.h>

#include "scan.h"

/* The value of the "\uXXXX" at @offset, or -1. */
static int32_t code_unit_at(const char *text, size_t size, size_t offset)
{
	int32_t unit = 0;

	if (size < offset + 6 || memcmp(text + offset, "\\u", 2) != 0)
		return -1;
	for (size_t i = offset + 2; i < offset + 6; i++) {
		if (hex_digit(text[i]) < 0)
			return -1;
		unit = unit * 16 + hex_digit(text[i]);
	}
	return unit;
}

size_t json_read_escape(const char *text, size_t size, uint32_t *code)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	const char *letter = size > 1 && text[1] ? strchr(letters, text[1]) : NULL;
	int32_t high, low;

	if (letter) {
		*code = (unsigned char)meanings[letter - letters];
		return 2;
	}
	high = code_unit_at(text, size, 0);
	low = code_unit_at(text, size, 6);
	if (is_high_surrogate(high) && low >= 0xdc00 && low < 0xe000) {
		*code = 0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00);
		return LONGEST_ESCAPE;
	}
	*code = high;
	return high < 0 ? 0 : 6;
}

char *put_utf8(char *out, uint32_t code)
{
	static const unsigned char leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*out++ = leads[tail] | code >> 6 * tail;
	while (tail--)
		*out++ = 0x80 | (code >> 6 * tail & 0x3f);
	return out;
}
