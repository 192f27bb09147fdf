/* SPDX-License-Identifier: GPL-2.0-only */
/* What the parts of the rt-app reader share. A failure leaves its reason in @error. */
#ifndef SCHEDLAB_RTAPP_READER_H
#define SCHEDLAB_RTAPP_READER_H

#include <trace_fail.h>

#include "loose_json.h"
#include "rtapp.h"

#define HINT_RTAPP "docs/workloads.md lists the keys of a workload and their values."

#define MAX_STEPS_PER_EVENT 4
#define NS_PER_US	    1000

struct reader {
	struct rtapp *rtapp;
	struct trace_error *error;
	void *objects, *cpu_sets; /* for tsearch() */
	uint32_t nr_names;
	struct rtapp_task *task; /* being read */
	struct rtapp_task **next_task;
	struct rtapp_remark **next_remark;
};

#define reader_fail(reader, node, ...) \
	trace_fail((reader)->error, (node)->line, HINT_RTAPP, __VA_ARGS__)

/* rtapp_reader.c */
void *reader_alloc(struct reader *reader, size_t size); /* zeroed; lasts as the workload does */
struct rtapp_object *reader_object(struct reader *reader, const struct loose_node *where,
				   enum rtapp_kind kind, const char *name);
const struct rtapp_cpus *reader_cpus(struct reader *reader, const struct rtapp_cpus *cpus);
bool reader_remark(struct reader *reader, const struct loose_node *where, const char *key,
		   const char *reason);
bool reader_unknown_key(struct reader *reader, const struct loose_node *node);
bool reader_expect(struct reader *reader, const struct loose_node *node, enum loose_type type);
bool reader_integer(struct reader *reader, const struct loose_node *node, int64_t min, int64_t max,
		    int64_t *value);
bool reader_microseconds(struct reader *reader, const struct loose_node *node, int64_t *ns);

/* The member of @object that decides @key, unless it is null. Any other is remarked upon. */
const struct loose_node *reader_setting(struct reader *reader, const struct loose_node *object,
					const char *key);

/* These leave the value alone if @object does not set it. */
bool reader_string(struct reader *reader, const struct loose_node *object, const char *key,
		   const char **string);
bool reader_time(struct reader *reader, const struct loose_node *object, const char *key,
		 int64_t *ns);

bool key_is_among(const struct loose_node *node, const char *const *keys); /* NULL ends them */

/* rtapp_tasks.c */
bool read_tasks(struct reader *reader, const struct loose_node *tasks);
bool read_policy(struct reader *reader, const struct loose_node *policy);

/* rtapp_events.c */
bool is_event(const struct loose_node *node);
bool note_signals(struct reader *reader, const struct loose_node *root);
bool read_event(struct reader *reader, const struct loose_node *node, struct rtapp_phase *phase);
bool skip_event(struct reader *reader, const struct loose_node *node); /* beside phases */

#endif /* SCHEDLAB_RTAPP_READER_H */
