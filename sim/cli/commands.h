/* SPDX-License-Identifier: GPL-2.0-only */
/* The built-in commands. Each has its own name in argv[0], and returns an enum report_status. */
#ifndef SCHEDLAB_COMMANDS_H
#define SCHEDLAB_COMMANDS_H

#include <report_table.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

int cmd_record(int argc, char **argv);
int cmd_sim(int argc, char **argv);
int cmd_tour(int argc, char **argv);

static inline void help_add_entry(struct report_table *table, const char *name, const char *summary)
{
	report_table_row(table, STYLE_PLAIN);
	report_table_cell(table, "  %s", name);
	report_table_cell(table, "%s", summary);
}

#endif /* SCHEDLAB_COMMANDS_H */
