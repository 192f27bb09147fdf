/* SPDX-License-Identifier: GPL-2.0-only */
/* What the replay knows, as members of @json. Sums, shares and wording are left to the command. */
#ifndef SCHEDLAB_RESULT_H
#define SCHEDLAB_RESULT_H

#include <replay.h>
#include <rtapp_run.h>

#include "message.h"

extern const char *const variant_names[NR_REPLAY_MACHINES];

/* The workloads, the mechanisms, the premises and the limits. */
void describe_engine(struct json_object *json);

void describe_error(struct json_object *json, const struct trace_error *error);
void describe_counts(struct json_object *json, const struct replay_counts *counts);
void describe_result(struct json_object *json, const struct replay_result *result, bool filtered);
void describe_rtapp(struct json_object *json, const struct rtapp *rtapp);
void describe_rtapp_run(struct json_object *json, const struct rtapp_run *run);

#endif /* SCHEDLAB_RESULT_H */
