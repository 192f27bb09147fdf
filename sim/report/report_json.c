// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>
#include <stdlib.h>

#include "report_json.h"
#include "report_text.h"

#define PRINT_FLAGS \
	(JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE)

struct json_object *report_json_new(void)
{
	struct json_object *root = report_need(json_object_new_object());

	report_json_count(root, "format_version", REPORT_FORMAT_VERSION);
	return root;
}

void report_json_add(struct json_object *parent, const char *key, struct json_object *value)
{
	char *text = key ? report_utf8(key) : NULL;
	int err = text ? json_object_object_add(parent, text, value) :
			 json_object_array_add(parent, value);

	free(text);
	if (err)
		report_need(NULL);
}

static struct json_object *add_new(struct json_object *parent, const char *key,
				   struct json_object *value)
{
	report_json_add(parent, key, report_need(value));
	return value;
}

struct json_object *report_json_object(struct json_object *parent, const char *key)
{
	return add_new(parent, key, json_object_new_object());
}

struct json_object *report_json_array(struct json_object *parent, const char *key)
{
	return add_new(parent, key, json_object_new_array());
}

void report_json_string(struct json_object *parent, const char *key, const char *bytes)
{
	char *text = report_utf8(bytes);

	add_new(parent, key, json_object_new_string(text));
	free(text);
}

void report_json_count(struct json_object *parent, const char *key, uint64_t count)
{
	add_new(parent, key, json_object_new_uint64(count));
}

void report_json_bool(struct json_object *parent, const char *key, bool value)
{
	add_new(parent, key, json_object_new_boolean(value));
}

void report_json_real(struct json_object *parent, const char *key, double value)
{
	char text[32];

	if (!isfinite(value)) {
		report_json_add(parent, key, NULL);
		return;
	}
	snprintf(text, sizeof(text), "%.9g", value);
	add_new(parent, key, json_object_new_double_s(value, text));
}

void report_json_print(struct json_object *root)
{
	const unsigned char *text =
		report_need((void *)json_object_to_json_string_ext(root, PRINT_FLAGS));

	report_progress_end();
	/* json-c leaves DEL and the C1 controls as they are, and a terminal acts on those too. */
	for (; *text; text++) {
		if (text[0] == 0xc2 && text[1] < 0xa0)
			printf("\\u%04x", *++text);
		else if (text[0] == 0x7f)
			printf("\\u%04x", *text);
		else
			putchar(*text);
	}
	putchar('\n');
}
