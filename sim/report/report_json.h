/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Builds the one object that --json prints. Each call adds a value to @parent:
 * under @key in an object, or at the end of an array, where @key is NULL. Keys
 * and strings may hold any bytes; see report_utf8().
 */
#ifndef SCHEDLAB_REPORT_JSON_H
#define SCHEDLAB_REPORT_JSON_H

#include <json.h>

#include "report.h"

#ifdef __cplusplus
extern "C" {
#endif

#define REPORT_FORMAT_VERSION 1

/* An object that holds "format_version". Release it with json_object_put(). */
struct json_object *report_json_new(void);

/* Takes over the caller's reference to @value, which is NULL for JSON's null. */
void report_json_add(struct json_object *parent, const char *key, struct json_object *value);

/* These two return the new, empty member. */
struct json_object *report_json_object(struct json_object *parent, const char *key);
struct json_object *report_json_array(struct json_object *parent, const char *key);

void report_json_string(struct json_object *parent, const char *key, const char *bytes);
void report_json_count(struct json_object *parent, const char *key, uint64_t count);
void report_json_bool(struct json_object *parent, const char *key, bool value);

/* To nine digits. JSON has no infinity and no NaN: they become null. */
void report_json_real(struct json_object *parent, const char *key, double value);

/* Print on stdout. report_finish() tells whether that worked. */
void report_json_print(struct json_object *root);

#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_REPORT_JSON_H */
