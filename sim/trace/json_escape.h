/* SPDX-License-Identifier: GPL-2.0-only */
/* The escapes in JSON's strings. */
#ifndef SCHEDLAB_JSON_ESCAPE_H
#define SCHEDLAB_JSON_ESCAPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LONGEST_ESCAPE 12 /* a surrogate pair */
#define LONGEST_UTF8   4

/* Read the escape whose backslash is at @text. Returns its length, or 0 if it is invalid. */
size_t json_read_escape(const char *text, size_t size, uint32_t *code);

/* Returns the end of what it stored, at most four bytes. */
char *put_utf8(char *out, uint32_t code);

static inline bool is_high_surrogate(uint32_t code)
{
	return code >= 0xd800 && code < 0xdc00;
}

#endif /* SCHEDLAB_JSON_ESCAPE_H */
