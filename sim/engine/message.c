// SPDX-License-Identifier: GPL-2.0-only
#include "message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

void *need(void *allocation)
{
	if (!allocation)
		exit(ENOMEM);
	return allocation;
}

FILE *private_stream(const char *number, const char *mode)
{
	int fd = (int)strtol(number, NULL, 10);

	fcntl(fd, F_SETFD, FD_CLOEXEC);
	return need(fdopen(fd, mode));
}

struct json_object *message_new(void)
{
	return need(json_object_new_object());
}

void message_send(FILE *out, struct json_object *message)
{
	const char *text =
		need((void *)json_object_to_json_string_ext(message, JSON_C_TO_STRING_PLAIN));

	if (fprintf(out, "%s\n", text) < 0 || fflush(out))
		exit(EXIT_FAILURE);
	json_object_put(message);
}

static struct json_object *add(struct json_object *parent, const char *key,
			       struct json_object *value)
{
	if (key ? json_object_object_add(parent, key, value) : json_object_array_add(parent, value))
		need(NULL);
	return value;
}

struct json_object *add_object(struct json_object *parent, const char *key)
{
	return add(parent, key, need(json_object_new_object()));
}

struct json_object *add_list(struct json_object *parent, const char *key)
{
	return add(parent, key, need(json_object_new_array()));
}

void add_text(struct json_object *parent, const char *key, const char *text)
{
	add(parent, key, text ? need(json_object_new_string(text)) : NULL);
}

void add_flag(struct json_object *parent, const char *key, bool flag)
{
	add(parent, key, need(json_object_new_boolean(flag)));
}

void add_count(struct json_object *parent, const char *key, uint64_t count)
{
	add(parent, key, need(json_object_new_uint64(count)));
}

void add_optional(struct json_object *parent, const char *key, int64_t count)
{
	add(parent, key, count < 0 ? NULL : need(json_object_new_int64(count)));
}
