/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * JSON on stdout. The explorer is also cross-built, so it links with libc alone.
 * @key is NULL inside an array.
 */
#ifndef _CHECK_JSON_H
#define _CHECK_JSON_H

#include <stdbool.h>

void json_open(const char *key, char bracket);
void json_close(char bracket);
void json_string(const char *key, const char *text);
void json_number(const char *key, unsigned long long number);
void json_real(const char *key, double number);
void json_bool(const char *key, bool value);

#endif /* _CHECK_JSON_H */
