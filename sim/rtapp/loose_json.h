/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * JSON as rt-app's users write it: with comments, trailing commas, keys that have
 * no value or no quotes, and keys that repeat. Every member is kept, in order and
 * with its line, which no JSON library does.
 */
#ifndef SCHEDLAB_LOOSE_JSON_H
#define SCHEDLAB_LOOSE_JSON_H

#include <trace_reader.h>

#define LOOSE_MAX_DEPTH 32

enum loose_type {
	LOOSE_BARE, /* a key without a value */
	LOOSE_NULL,
	LOOSE_BOOL,
	LOOSE_NUMBER,
	LOOSE_STRING,
	LOOSE_ARRAY,
	LOOSE_OBJECT,
};

/* The nodes of a text lie in one array, each followed by its descendants. */
struct loose_node {
	const char *key; /* NULL outside an object */
	union {
		const char *string;
		double number; /* 0 or 1 for LOOSE_BOOL */
	};
	uint32_t line;
	uint32_t size; /* this node and its descendants */
	enum loose_type type;
};

#define loose_for_each(child, parent)                                                          \
	for (const struct loose_node *child = (parent) + 1; child < (parent) + (parent)->size; \
	     child += child->size)

/*
 * Parse @length bytes, after which @text has a NUL. Strings are decoded in place.
 * Returns the root, which the caller frees, or NULL with the reason in @error.
 */
struct loose_node *loose_json_parse(char *text, size_t length, struct trace_error *error);

/* The last member with this key, or NULL. */
const struct loose_node *loose_member(const struct loose_node *object, const char *key);

/* For messages: "a string", "an object" and so on. */
const char *loose_type_name(enum loose_type type);

#endif /* SCHEDLAB_LOOSE_JSON_H */
