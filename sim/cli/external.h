/* SPDX-License-Identifier: GPL-2.0-only */
/* Commands that are programs of their own: schedlab-NAME, in libexec or else on PATH. */
#ifndef SCHEDLAB_EXTERNAL_H
#define SCHEDLAB_EXTERNAL_H

#include <json.h>

#include <report_table.h>

bool external_exists(const char *name);

/* Become the command that argv[0] names. Returns only after reporting an error. */
int external_exec(char **argv);

/*
 * Run that command and return its status. With @output, what it prints is read
 * as one JSON object, which the caller owns; NULL if it failed to give one.
 */
int external_run(char **argv, struct json_object **output);

/* Add a row, of name and summary, for each command that is present or is the project's. */
void external_list(struct report_table *table);

#endif /* SCHEDLAB_EXTERNAL_H */
