// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "json.h"

static bool needs_comma;

static void begin_value(const char *key)
{
	if (needs_comma)
		putchar(',');
	if (key)
		printf("\"%s\":", key);
	needs_comma = true;
}

void json_open(const char *key, char bracket)
{
	begin_value(key);
	putchar(bracket);
	needs_comma = false;
}

void json_close(char bracket)
{
	putchar(bracket);
	needs_comma = true;
}

void json_string(const char *key, const char *text)
{
	begin_value(key);
	putchar('"');
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c < ' ' || *c == '"' || *c == '\\')
			printf("\\u%04x", *c);
		else
			putchar(*c);
	}
	putchar('"');
}

void json_number(const char *key, unsigned long long number)
{
	begin_value(key);
	printf("%llu", number);
}

void json_real(const char *key, double number)
{
	begin_value(key);
	printf("%.3f", number);
}

void json_bool(const char *key, bool value)
{
	begin_value(key);
	fputs(value ? "true" : "false", stdout);
}
