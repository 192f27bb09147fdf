/* SPDX-License-Identifier: GPL-2.0-only */
/* The figures of a replay that are shown to people, and how to get them from its JSON. */
#ifndef SCHEDLAB_FIGURES_H
#define SCHEDLAB_FIGURES_H

#include <report_json.h>

enum figure_flags {
	FIGURE_MAIN = 1, /* in the compact table and in a sweep too */
	FIGURE_NO_RATIO = 2,
	FIGURE_SHARE = 4,
	FIGURE_DETAIL = 8, /* only where a mechanism changes it */
};

struct figure {
	const char *key;
	const char *label;
	unsigned int flags;
};

struct section {
	const char *key;
	const char *title;
	const struct figure *figures; /* they end with a NULL key */
};

/* In the order of enum replay_subsystem, and ending with a NULL key. */
extern const struct section sections[];

/* NULL for a member that is absent or null. */
static inline struct json_object *get(struct json_object *json, const char *key)
{
	return json_object_object_get(json, key);
}

static inline const char *get_text(struct json_object *json, const char *key)
{
	return json_object_get_string(get(json, key));
}

static inline uint64_t get_count(struct json_object *json, const char *key)
{
	return json_object_get_uint64(get(json, key));
}

static inline struct json_object *get_figure(struct json_object *json, const char *variant,
					     const struct section *section, const char *key)
{
	return get(get(get(json, variant), section->key), key);
}

static inline bool is_workload(struct json_object *json)
{
	return get(get(json, "input"), "seed");
}

static inline bool has_events(struct json_object *json, const struct section *section)
{
	return json_object_get_boolean(get_figure(json, "new", section, "has_events"));
}

const char *input_name(struct json_object *json);
const char *notices_title(struct json_object *json);

/* The caller frees these. */
char *figure_text(const struct figure *figure, struct json_object *value);
char *ratio_text(const struct figure *figure, struct json_object *baseline,
		 struct json_object *new);
char *input_size_text(struct json_object *json);

#endif /* SCHEDLAB_FIGURES_H */
