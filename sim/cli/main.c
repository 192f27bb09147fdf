// SPDX-License-Identifier: GPL-2.0-only
#include <string.h>

#include "commands.h"
#include "external.h"

static const struct command {
	const char *name;
	const char *summary;
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "tour", "a short check, the bundled traces and a benchmark (the default)", cmd_tour },
	{ "sim", "replay a trace or a workload, Linux 6.12 beside the new code", cmd_sim },
	{ "record", "trace this machine, or a guest, with the events that sim wants", cmd_record },
};

static int print_help(void)
{
	struct report_table *table = report_table_new("ll");

	puts("Example: schedlab sim --workload hackbench --cpus 112\n"
	     "\n"
	     "Usage: schedlab [COMMAND [ARGUMENT...]]\n"
	     "       schedlab --version\n"
	     "\n"
	     "A workbench for Linux's concurrency IDs, hrtick and TLB shootdown.\n"
	     "\n"
	     "Commands:");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		help_add_entry(table, commands[i].name, commands[i].summary);
	external_list(table);
	report_table_print(table, stdout);
	report_table_free(table);
	puts("\n"
	     "Every command takes --help and --json.\n"
	     "Exit codes: 0 success, 1 a violation or a failed test, 2 bad usage or bad input,\n"
	     "3 incomplete.");
	return STATUS_OK;
}

static int run_command(int argc, char **argv)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(argv[0], commands[i].name) == 0)
			return commands[i].run(argc, argv);
	}
	return external_exec(argv);
}

static bool asks_for_help(const char *word)
{
	return !strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h");
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2 || !strcmp(argv[1], "--json"))
		return cmd_tour(argc, argv);
	if (!strcmp(argv[1], "--version")) {
		puts("schedlab " SCHEDLAB_VERSION);
		return STATUS_OK;
	}
	if (asks_for_help(argv[1])) {
		if (argc == 2 || asks_for_help(argv[2]))
			return print_help();
		return run_command(2, (char *[]){ argv[2], "--help", NULL });
	}
	if (argv[1][0] == '-')
		return report_error(
			"Options follow the command. For the commands, run: schedlab --help",
			"unknown option '%s'", argv[1]);
	return run_command(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	return report_finish(dispatch(argc, argv));
}
