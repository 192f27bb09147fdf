/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An engine speaks to the command in JSON objects, one to a line. Texts go out as
 * the bytes that they are, UTF-8 or not; making them printable is the command's job.
 */
#ifndef SCHEDLAB_MESSAGE_H
#define SCHEDLAB_MESSAGE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <json.h>

/* Returns @allocation. If that is NULL, exits with the code ENOMEM. */
void *need(void *allocation) __attribute__((returns_nonnull));

/* For the descriptor with this @number, which no other program will inherit. */
FILE *private_stream(const char *number, const char *mode);

struct json_object *message_new(void);

/* Write @message and free it. Exits if nobody listens any more. */
void message_send(FILE *out, struct json_object *message);

/* These add a member under @key to an object, or with a NULL @key to the end of a list. */
struct json_object *add_object(struct json_object *parent, const char *key);
struct json_object *add_list(struct json_object *parent, const char *key);
void add_text(struct json_object *parent, const char *key, const char *text); /* NULL is null */
void add_flag(struct json_object *parent, const char *key, bool flag);
void add_count(struct json_object *parent, const char *key, uint64_t count);
void add_optional(struct json_object *parent, const char *key, int64_t count); /* < 0 is null */

#endif /* SCHEDLAB_MESSAGE_H */
